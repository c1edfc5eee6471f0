import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest

from sorilab.gui.results.import_dialog import ImportDialog
from sorilab.gui.theme import theme
from sorilab.listening.building import new_test
from sorilab.listening.simulation import simulate_listeners
from tests.gui.driving import click, find_button, messages, open_screen, press, wait_for_work
from tests.listening.analysis.tables import crossed_rows, import_rows, write_rows
from tests.listening.analysis.test_screening import mushra_rows
from tests.listening.sitting.material import add_speech


@pytest.fixture
def results(qtbot, window):
    def show():
        screen = open_screen(window, "results")
        wait_for_work(qtbot, window)
        return screen

    return show


def means(screen):
    return {row[0]: row[1] for row in screen.page.table.rows}


def test_a_fault_in_an_import_is_mended_in_its_dialog_and_the_results_export(
    qtbot, window, results, answer_dialog, tmp_path
):
    screen = results()
    assert screen.empty.isVisible()
    scores = np.random.default_rng(0).integers(1, 8, (2, 4, 3))
    answer_dialog(write_rows(tmp_path / "설문.csv", crossed_rows(scores)))
    click(screen, "Import a table of votes…")
    dialog = screen.findChild(ImportDialog)
    click(dialog, "Import")
    wait_for_work(qtbot, window)
    assert "row 2: the score 6 is outside the scale of 1 to 5" in dialog.problem.text()
    QTest.keyClicks(dialog.form.editors["scale"], "1, 7")
    click(dialog, "Import")
    wait_for_work(qtbot, window)
    assert means(screen) == pytest.approx(dict(zip("AB", scores.mean((1, 2)), strict=True)))
    assert not screen.badge.isVisible()
    answer_dialog(tmp_path)
    click(screen, "Export…")
    wait_for_work(qtbot, window)
    assert str(tmp_path / "설문 results" / "report.html") in messages(window)
    assert (tmp_path / "설문 results" / "means.pdf").exists()


def test_each_mean_is_drawn_where_it_lies_and_exclusions_can_be_lifted(qtbot, window, project, results):
    changes = {(0, item, system): 30 for item in range(20) for system in ("reference", "codec")}
    import_rows(project, mushra_rows(changes))
    screen = results()
    assert means(screen) == {"reference": 100, "codec": 70, "anchor70": 60}
    view = screen.page.view
    picture = view.grab().toImage()
    for x, y in zip(view.chart.series[0].x, view.chart.series[0].y, strict=True):
        place = view.mapFromScene(view.plots[0].vb.mapViewToScene(QPointF(x, y)))
        assert picture.pixelColor(place) == QColor(theme().series[0])
    QTest.mouseClick(
        screen.exclusions, Qt.MouseButton.LeftButton, pos=QPoint(8, screen.exclusions.height() // 2)
    )
    wait_for_work(qtbot, window)
    assert means(screen)["codec"] == 65
    assert "Nobody is excluded" in screen.page.caption.text()


def test_results_follow_the_votes_and_every_tab_is_marked_as_simulated(
    qtbot, window, project, results, tmp_path
):
    add_speech(project)
    test = new_test(project, "noise", method="p835", snrs_db=(0, 10), practice=0)
    screen = results()
    assert screen.empty.title.text() == "No votes yet"
    assert not find_button(screen, "Export…").isEnabled()
    simulate_listeners(project, test, 3, {"clean": 1, "noisy": 0.2})
    qtbot.waitUntil(lambda: screen.shown.results.votes == 36, timeout=60_000)
    assert screen.badge.isVisible()
    QTest.keyClick(screen.question_choice, Qt.Key.Key_Down)
    wait_for_work(qtbot, window)
    assert screen.page.view.chart.x.label == "SIG"
    for listing in screen.shown.listings:
        assert screen.tabs.tabText(screen.tabs.currentIndex()) == listing.title
        screen.page.view.export(tmp_path / "plot.svg")
        screen.page.table.export_csv(tmp_path / "table.csv")
        assert "Simulated data" in (tmp_path / "plot.svg").read_text(encoding="utf-8")
        assert ",simulated" in (tmp_path / "table.csv").read_text(encoding="utf-8")
        press(window, "]")
    assert screen.methods.isVisible()
    assert "P.835" in screen.methods.text()
