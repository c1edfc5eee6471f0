import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import sorilab
from sorilab_projects import Project
from sorilab_projects.records.recordings import Recording
from sorilab_projects.records.subjects import Consent, Subject
from tests.corpus.sounds import write_noise
from tests.corpus.test_copies import add_speaker, clone
from tests.gui.driving import (
    PATIENCE_MS,
    choose_from_menu,
    click,
    click_row,
    dialog,
    find_button,
    messages,
    press,
    type_into,
    wait_for_work,
)


@pytest.fixture
def screen(qtbot, window, project, tmp_path):
    for seed, name in enumerate(["S1/take 10", "S1/take 2", "S2/other"]):
        write_noise(tmp_path / "in" / f"{name}.wav", seed, samples=48000 - 1000 * seed)
    sorilab.import_sounds(project, tmp_path / "in")
    window.workspace.look_for_changes()
    wait_for_work(qtbot, window)
    return window.screens["project"]


def names(screen):
    return [record.name for record in screen.page.table.rows]


def drop(widget, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    how = (Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    QApplication.sendEvent(widget, QDragEnterEvent(QPointF(9, 9), *how))
    QApplication.sendEvent(widget, QDropEvent(QPointF(9, 9), *how))


def test_dropped_files_are_imported_and_a_bad_one_is_named(qtbot, window, tmp_path):
    screen = window.screens["project"]
    wait_for_work(qtbot, window)
    assert screen.empty.isVisible()
    write_noise(tmp_path / "car/hum.wav")
    (tmp_path / "bad.wav").write_text("no sound")
    drop(screen, tmp_path / "bad.wav", tmp_path / "car")
    dialog().form.editors["kind"].setCurrentText("noise")
    click(dialog(), "Import")
    wait_for_work(qtbot, window)
    assert [(one.name, one.kind, one.category) for one in screen.page.table.rows] == [("hum", "noise", "car")]
    assert "bad.wav is not a sound file" in messages(window)
    assert screen.tiles.noise.note.text() == "1 recording"


def test_the_table_sorts_and_filters_and_keeps_its_selection(screen):
    table = screen.page.table
    click_row(table, 0)
    header = table.horizontalHeader()
    QTest.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(20, 8))
    assert names(screen) == ["other", "take 2", "take 10"]
    assert table.selected_row().name == "take 10"
    type_into(screen.search, "s1 TAKE")
    assert names(screen) == ["take 2", "take 10"]
    assert screen.page.count.text() == "2 shown, 1 selected"


def test_space_plays_and_stops_the_selected_recording(qtbot, window, screen, virtual_card):
    click_row(screen.page.table, 0)
    press(window, "Space")
    qtbot.waitUntil(lambda: window.workspace.player.position > 0, timeout=PATIENCE_MS)
    qtbot.waitUntil(lambda: screen.details.outline.peaks is not None, timeout=PATIENCE_MS)
    screen.details.stop()
    qtbot.waitUntil(lambda: not window.workspace.player.playing, timeout=PATIENCE_MS)
    assert screen.details.play.text() == "Play"


def test_a_bulk_edit_moves_recordings_to_another_subject(qtbot, window, screen, project):
    click_row(screen.page.table, 0)
    click_row(screen.page.table, 2, Qt.KeyboardModifier.ControlModifier)
    choose_from_menu(screen.recordings.edit, "Subject…")
    type_into(dialog().form.editors["value"], "S9")
    click(dialog(), "Set")
    wait_for_work(qtbot, window)
    assert [row["subject"] for row in sorilab.list_records(project)] == ["S9", "S1", "S9"]


def test_deleting_goes_to_the_trash_and_comes_back(qtbot, window, screen):
    click_row(screen.page.table, 2)
    press(window, "Del")
    wait_for_work(qtbot, window)
    assert names(screen) == ["take 10", "take 2"]
    screen.tabs.setCurrentWidget(screen.trash)
    click_row(screen.page.table, 0)
    click(screen, "Restore")
    wait_for_work(qtbot, window)
    screen.tabs.setCurrentWidget(screen.recordings)
    assert len(names(screen)) == 3


def test_consent_is_edited_and_a_withdrawal_lists_before_it_erases(qtbot, window, screen, project):
    screen.tabs.setCurrentWidget(screen.subjects)
    click_row(screen.page.table, 0)
    click(screen, "Edit…")
    dialog().form.editors["publishing"].setCurrentText("granted")
    sorilab.edit_subject(Project.open(project.root), "S1", training="refused")
    click(dialog(), "Set")
    wait_for_work(qtbot, window)
    assert project.current(Subject)[0].consent == Consent(training="refused", publishing="granted")
    click(screen, "Withdraw…")
    wait_for_work(qtbot, window)
    assert "2 recordings" in dialog().text.text()
    assert len(project.current(Recording)) == 3
    click(dialog(), "Erase for good")
    wait_for_work(qtbot, window)
    assert names(screen) == ["S2"]
    assert [recording.name for recording in project.versions(Recording)] == ["other"]


def test_merge_back_up_export_and_check_from_the_window(
    qtbot, window, screen, project, tmp_path, answer_dialog
):
    add_speaker(other := clone(project), "s1")
    menu = find_button(screen, "Whole project")
    answer_dialog(other.root)
    choose_from_menu(menu, "Merge a project or kit…")
    wait_for_work(qtbot, window)
    click(dialog(), "The same person")
    wait_for_work(qtbot, window)
    assert [subject.name for subject in project.current(Subject)] == ["S1", "S2"]

    answer_dialog(tmp_path / "safe")
    choose_from_menu(menu, "Back up")
    wait_for_work(qtbot, window)
    assert len(Project.open(tmp_path / "safe").current(Recording)) == 4
    assert screen.tiles.backup.note.text() == "0 recordings not in it"

    answer_dialog(tmp_path / "out")
    choose_from_menu(menu, "Export all recordings…")
    dialog().form.editors["labels"].setCurrentText("textgrid")
    click(dialog(), "Export…")
    choose_from_menu(menu, "Check every file")
    wait_for_work(qtbot, window)
    assert len(list((tmp_path / "out").glob("*.wav"))) == 4
    assert (tmp_path / "out/s1_1.TextGrid").exists()
    assert "the project is whole" in messages(window)
