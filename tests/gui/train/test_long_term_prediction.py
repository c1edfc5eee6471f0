from tests.gui.driving import PATIENCE_MS, click, click_row, type_into, wait_for_work
from tests.gui.listen.driving import build
from tests.gui.train.test_screen import drawn, open_tab, show, states
from tests.training.corpus import add_takes


def test_a_coder_is_trained_explained_and_sent_to_a_listening_test(qtbot, window, project):
    add_takes(project)
    screen = show(qtbot, window, project, "long-term-prediction")
    qtbot.keyClicks(screen.setup.presets, "p")
    for name, value in {"codebook_bits": "3", "rounds": "3"}.items():
        type_into(screen.setup.settings.editors[name], value)
    screen.setup.options.editors["name"].setText("ltp")
    qtbot.waitUntil(screen.train.isEnabled, timeout=PATIENCE_MS)
    click(screen, "Train")
    qtbot.waitUntil(lambda: states(screen).get("ltp") == "trained", timeout=PATIENCE_MS)
    click_row(screen.list.table, 0)
    titles = [plot.figure.title.removesuffix(" (simulated)") for plot in drawn(qtbot, screen.curves)]
    assert titles == ["Learning", "Sensitivities", "Closed loop"]

    open_tab(screen, 1)
    wait_for_work(qtbot, window)
    curves = drawn(qtbot, screen.example.figures)[0].figure.curves
    assert [curve.name for curve in curves] == ["Speech", "LPC residual", "Final residual"]

    click(screen, "Listening test…")
    test = build(qtbot, window.screens["listen"])
    assert [system.name for system in test.systems] == ["narrow-band", "ltp"]
