def test_opens(window):
    window.notices.post("hello", "error")
    assert window.current == "project"
