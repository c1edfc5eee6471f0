from sorilab.gui.widgets.text import as_html
from sorilab_projects.records.models import Model
from tests.gui.driving import choose_from_menu, click, dialog, press, type_into, wait_for_work
from tests.gui.train.test_screen import open_tab, show
from tests.plugins.doppler_speech.takes import import_takes


def test_a_doppler_model_is_trained_drawn_and_heard(qtbot, window, project, tmp_path, monkeypatch):
    import_takes(project, tmp_path / "takes", count=4)
    screen = show(qtbot, window, project, "doppler-speech")
    editors = screen.setup.settings.editors
    editors["network"].setCurrentText("both")
    for name, text in {"channels": "1, 3", "units": "8", "epochs": "1"}.items():
        type_into(editors[name], text)
    qtbot.waitUntil(screen.train.isEnabled)
    click(screen, "Train")
    wait_for_work(qtbot, window)
    [model] = project.current(Model)
    assert model.settings["channels"] == [1, 3]

    open_tab(screen, 1)
    wait_for_work(qtbot, window)
    example, played = screen.example, []
    titles = [plot.titleLabel.text for plot in example.spectrograms.plots]
    assert titles == list(map(as_html, ["Doppler shift, receiver 1", "Clean", "LSTM", "MLP"]))
    monkeypatch.setattr(window.workspace.player, "play", lambda samples, rate_hz: played.append(samples))
    press(window, "3")
    assert played[0] is example.shown.sounds["MLP"].samples

    choose_from_menu(screen.studies, "Full: the paper's grid")
    wait_for_work(qtbot, window)
    assert "on this computer" in dialog().text.text()
    click(dialog(), "Cancel")
    assert window.workspace.idle
    assert project.current(Model) == [model]
