import numpy as np
import pytest
import soundfile
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest

from sorilab.gui.theme import theme
from sorilab.gui.train.figures import FigurePlot, live_figures
from sorilab.gui.widgets.text import as_html
from sorilab.training.contract import Curve, Figure
from sorilab.training.discovery import list_methods
from sorilab_projects import Project
from sorilab_projects.records.models import Model
from tests.gui.driving import (
    PATIENCE_MS,
    choose_from_menu,
    click,
    click_row,
    dialog,
    find_button,
    messages,
    open_screen,
    type_into,
    wait_for_work,
)
from tests.plugins.doppler_speech.takes import import_takes
from tests.training.corpus import VOICES, add_takes
from tests.training.outside_plugin import install_outside_plugins
from tests.training.test_runs import stop_after_a_checkpoint


def show(qtbot, window, project, method="soft-decision"):
    window.show_project(project)
    screen = open_screen(window, "train")
    screen.setup.methods.setCurrentIndex(screen.setup.methods.findData(method))
    wait_for_work(qtbot, window)
    return screen


def open_tab(screen, place):
    bar = screen.tabs.tabBar()
    QTest.mouseClick(bar, Qt.MouseButton.LeftButton, pos=bar.tabRect(place).center())


def drawn(qtbot, figures):
    qtbot.waitUntil(lambda: figures.complete)
    return figures.plots


def states(screen):
    return {entry.record.name: entry.state.partition(",")[0] for entry in screen.list.table.rows}


@pytest.fixture
def outside_plugins(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(install_outside_plugins(tmp_path))
    list_methods.cache_clear()
    yield
    list_methods.cache_clear()


def test_the_screen_says_what_is_missing_and_where_to_get_it(qtbot, window, project):
    screen = show(qtbot, window, project)
    assert find_button(screen, "Import speech")
    add_takes(project, labelled=False)
    screen.workspace.look_for_changes()
    qtbot.waitUntil(lambda: "needs speech labels" in screen.setup.readiness.text())
    assert find_button(screen, "Go to Label")
    assert not screen.train.isEnabled()
    screen.setup.settings.editors["decision"].setCurrentText("gaussian")
    qtbot.waitUntil(screen.train.isEnabled)
    assert "2 speakers" in screen.setup.readiness.text()
    type_into(screen.setup.settings.editors["floor_db"], "loud")
    qtbot.waitUntil(lambda: "Gain floor" in screen.setup.readiness.text())
    assert not screen.train.isEnabled()


def test_it_opens_on_a_method_that_suits_the_project(qtbot, window, trained, tmp_path):
    def suggested(project):
        window.show_project(project)
        screen = open_screen(window, "train")
        wait_for_work(qtbot, window)
        return screen.setup.method.name

    assert suggested(trained) == "soft-decision"
    speech = Project.create(tmp_path / "speech")
    add_takes(speech, VOICES[:1], labelled=False)
    assert suggested(speech) == "unet-denoise"
    import_takes(echoes := Project.create(tmp_path / "echoes"), tmp_path / "takes", count=1)
    assert suggested(echoes) == "doppler-speech"


def test_runs_queue_and_a_model_is_drawn_heard_measured_and_compared(qtbot, window, trained):
    screen = show(qtbot, window, trained)
    type_into(screen.setup.settings.editors["rows"], "8000")
    for name in ("<b>소리</b>", "second", "dropped"):
        screen.setup.options.editors["name"].setText(name)
        click(screen, "Train")
        qtbot.waitUntil(lambda name=name: name in states(screen))
    job = screen.queue.runs[0].job
    assert states(screen)["dropped"] == "queued"
    click(screen, "Stop")
    wait_for_work(qtbot, window)
    assert [model.name for model in trained.current(Model)] == ["svm", "baseline", "<b>소리</b>", "second"]
    assert [curve.name for curve in live_figures(job.points)[0].curves] == ["SVM", "Gaussian model"]

    click_row(screen.list.table, 0)
    assert [plot.figure.title for plot in drawn(qtbot, screen.curves)] == [
        "Learning curve (simulated)",
        "Calibration (simulated)",
        "ROC (simulated)",
    ]

    def curve_is_painted():
        image, colour = drawn(qtbot, screen.curves)[2].grab().toImage(), QColor(theme().series[0]).rgb()
        return (np.frombuffer(image.constBits(), np.uint32) == colour).sum() > 50

    qtbot.waitUntil(curve_is_painted)
    open_tab(screen, 1)
    wait_for_work(qtbot, window)
    assert list(screen.example.shown.sounds) == ["Clean", "Input", "Output"]
    assert drawn(qtbot, screen.example.figures)[0].figure.title == "Speech absence (simulated)"

    open_tab(screen, 3)
    click_row(screen.list.table, 3, Qt.KeyboardModifier.ControlModifier)
    assert {"": "Training frames, as set", "second": "8000", "svm": "4000"} in screen.details.rows
    click(screen, "Evaluate…")
    for field, text in {"snrs_db": "5", "sentences": "2", "measures": "si_sdr_db"}.items():
        type_into(dialog().form.editors[field], text)
    click(dialog(), "Evaluate")
    wait_for_work(qtbot, window)
    assert screen.results.isVisible()
    assert [line["System"] for line in screen.results.table.rows] == ["unprocessed", "second", "svm"]


def test_a_stopped_run_resumes_and_its_model_is_applied_and_exported(
    qtbot, window, trained, monkeypatch, answer_dialog, tmp_path
):
    stop_after_a_checkpoint(trained, monkeypatch)
    screen = show(qtbot, window, trained)
    assert states(screen)["stopped"] == "stopped"
    click(screen, "Resume")
    qtbot.waitUntil(lambda: states(screen)["stopped"] == "trained", timeout=PATIENCE_MS)

    (folder := tmp_path / "sounds").mkdir()
    soundfile.write(folder / "a.flac", np.sin(np.arange(8000)) / 2, 16000)
    answer_dialog(folder)
    choose_from_menu(screen.list.more, "Apply to a folder of sounds…")
    answer_dialog(tmp_path / "model.h5")
    choose_from_menu(screen.list.more, "Export as a file…")
    wait_for_work(qtbot, window)
    assert soundfile.info(folder / "a.wav").frames == 8000
    choose_from_menu(screen.list.more, "Move to the trash")
    assert "stopped" not in states(screen)
    click(screen, "Import a model…")
    wait_for_work(qtbot, window)
    assert states(screen)["stopped"] == "imported"

    choose_from_menu(screen.list.more, "Fine-tune")
    qtbot.waitUntil(lambda: screen.setup.settings.values().rows == 8000)
    assert screen.setup.start_from.currentText() == "stopped"


def test_a_study_shows_its_verdicts_and_figures(qtbot, window, trained):
    screen = show(qtbot, window, trained)
    choose_from_menu(screen.studies, "Quick: minutes")
    wait_for_work(qtbot, window)
    assert [line["Verdict"] for line in screen.results.table.rows][1:] == ["not tested"] * 2
    screen.results.parts.setCurrentText("Figures")
    assert len(drawn(qtbot, screen.results.figures)) == 3
    assert find_button(screen, "Build its MOS test")


def test_the_scheduler_field_is_used_and_remembered(qtbot, window, trained):
    screen = show(qtbot, window, trained)
    type_into(screen.setup.cluster.editors["scheduler"], "pigeon://127.0.0.1")
    choose_from_menu(screen.studies, "Quick: minutes")
    wait_for_work(qtbot, window)
    assert "No Dask scheduler answers at pigeon://127.0.0.1" in messages(window)
    click(screen, "Evaluate…")
    assert dialog().form.values().scheduler == "pigeon://127.0.0.1"
    click(dialog(), "Cancel")


def test_an_outside_plugin_gets_its_panel_and_trains(qtbot, window, trained, outside_plugins):
    screen = show(qtbot, window, trained, "fixed-wiener")
    assert "'broken' did not load" in messages(window)
    type_into(screen.setup.settings.editors["mixtures"], "3")
    click(screen, "Train")
    qtbot.waitUntil(lambda: states(screen).get("fixed-wiener") == "trained", timeout=PATIENCE_MS)
    assert [plot.figure.title for plot in drawn(qtbot, screen.curves)] == ["The filter (simulated)"]


def test_a_long_title_leaves_the_curves_inside_a_narrow_plot(qtbot):
    [figure] = live_figures([("The error of the frames that were held back by the number of rows", 1, 2)])
    qtbot.addWidget(plot := FigurePlot(figure))
    plot.resize(280, 300)
    with qtbot.waitExposed(plot):
        plot.show()
    qtbot.waitUntil(lambda: 150 < plot.plot.vb.sceneBoundingRect().right() <= 280)


def test_a_plot_cuts_a_long_label_to_its_unit_and_marks_only_whole_layers(qtbot):
    title = "Segmental SNR of the coder (dB)"
    qtbot.addWidget(
        plot := FigurePlot(Figure(title, "Layers", title, [Curve("", np.array([2, 3, 5]), np.ones(3))]))
    )
    assert plot.plot.getAxis("left").labelText == as_html("dB")
    assert [text for _, text in plot.plot.getAxis("bottom")._tickLevels[0]] == ["2", "3", "5"]
