from tests.gui.driving import PATIENCE_MS, click, click_row, type_into, wait_for_work
from tests.gui.listen.driving import build
from tests.gui.train.test_screen import drawn, open_tab, show, states


def test_an_extender_is_trained_explained_and_sent_to_a_listening_test(qtbot, window, trained):
    screen = show(qtbot, window, trained, "bandwidth-extension")
    qtbot.keyClicks(screen.setup.presets, "p")
    for name, value in {"states": "4", "mixtures": "2", "iterations": "3"}.items():
        type_into(screen.setup.settings.editors[name], value)
    screen.setup.options.editors["name"].setText("hmm")
    qtbot.waitUntil(screen.train.isEnabled, timeout=PATIENCE_MS)
    click(screen, "Train")
    qtbot.waitUntil(lambda: states(screen).get("hmm") == "trained", timeout=PATIENCE_MS)
    click_row(screen.list.table, 0)
    titles = [plot.figure.title.removesuffix(" (simulated)") for plot in drawn(qtbot, screen.curves)]
    assert titles == ["Likelihood", "Distortion", "State occupancy"]

    open_tab(screen, 1)
    wait_for_work(qtbot, window)
    assert [sound.rate_hz for sound in screen.example.shown.sounds.values()] == [16_000, 8000, 16_000]
    assert len(drawn(qtbot, screen.example.figures)) == 3

    click(screen, "Listening test…")
    test = build(qtbot, window.screens["listen"])
    assert [system.name for system in test.systems] == ["clean", "narrow-band", "hmm"]
