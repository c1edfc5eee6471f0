import subprocess
import sys
import threading
from functools import partial
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from sorilab.gui.application import ErrorHandler
from sorilab.gui.help_sheets import KeySheet
from sorilab.gui.preferences import preference, recent_projects
from sorilab.gui.theme import apply_theme, theme
from sorilab.gui.widgets.buttons import Button
from sorilab.gui.workspace import Reader
from tests.gui.driving import PATIENCE_MS, click, messages, press, wait_for_work
from tests.training.test_jobs import endless


def wait_until_open(qtbot, window):
    qtbot.waitUntil(window.isEnabled, timeout=PATIENCE_MS)


def test_new_open_and_recent_projects(qtbot, window, project, tmp_path, answer_dialog):
    answer_dialog(tmp_path / "second")
    press(window, "Ctrl+N")
    wait_until_open(qtbot, window)
    assert window.workspace.project.root == tmp_path / "second"
    assert recent_projects() == [tmp_path / "second", project.root]
    window.menus.recent.aboutToShow.emit()
    window.menus.recent.actions()[1].trigger()
    wait_until_open(qtbot, window)
    assert window.windowTitle().startswith("소리 project")


def test_a_folder_that_is_no_project_gets_a_message_and_the_open_one_stays(
    qtbot, window, project, tmp_path, answer_dialog
):
    answer_dialog(tmp_path)
    press(window, "Ctrl+O")
    wait_until_open(qtbot, window)
    assert "is not a Sorilab project" in messages(window)
    assert window.workspace.project is project


def test_the_theme_changes_at_once_and_is_remembered(window):
    window.menus.themes["dark"].trigger()
    dark = window.grab().toImage().pixelColor(600, 700).lightness()
    assert (theme().name, preference("theme")) == ("dark", "dark")
    apply_theme("light")
    assert dark < 60 < 200 < window.grab().toImage().pixelColor(600, 700).lightness()


def test_the_tray_shows_a_job_and_cancels_it(qtbot, window):
    job = window.workspace.run("Counting", partial(endless))
    [line] = window.tray.lines
    qtbot.waitUntil(lambda: line.message.text() == "Going", timeout=PATIENCE_MS)
    assert line.bar.value() == line.bar.maximum() / 2
    click(window.tray, "Cancel")
    wait_for_work(qtbot, window)
    assert job.done()
    assert "Counting was cancelled" in messages(window)
    qtbot.waitUntil(window.tray.isHidden)


@pytest.mark.qt_no_exception_capture
def test_an_error_in_a_slot_is_shown_as_text_and_logged_and_the_window_lives(
    qtbot, window, user_folder, monkeypatch
):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)
    ErrorHandler(window)
    window.screens["project"].header.addWidget(button := Button("Break", lambda: {}["<b>bold</b>"]))
    qtbot.waitUntil(button.isVisible)
    click(window, "Break")
    [shown] = [one for one in window.notices.findChildren(QLabel) if "<b>bold</b>" in one.text()]
    assert shown.textFormat() == Qt.TextFormat.PlainText
    assert Path(__file__).name in (user_folder / "sorilab.log").read_text()
    assert window.isVisible()
    window.notices.history.clear()


def test_the_key_sheet_lists_the_keys_in_view(window):
    press(window, "?")
    sheet = window.findChild(KeySheet)
    assert sheet.keys["Go to Label"] == ["Ctrl+3"]
    assert sheet.keys["Import a folder"] == ["Ctrl+I"]
    sheet.close()


def test_a_busy_screen_keeps_the_user_and_the_project(window, monkeypatch):
    monkeypatch.setattr(window.screens["project"], "busy", lambda: "A take is running.")
    press(window, "Ctrl+3")
    assert not window.close()
    assert window.current == "project"
    assert [name for name, button in window.rail.buttons.items() if button.isChecked()] == ["project"]
    assert "A take is running." in messages(window)


def test_turning_to_another_screen_clears_the_news_but_no_warning(window):
    window.notices.post("Imported 3 recordings.")
    window.notices.post("The disk is nearly full.", "warning")
    click(window.rail, "Label")
    shown = [one.text() for one in window.notices.findChildren(QLabel) if one.isVisible() and one.text()]
    assert shown == ["The disk is nearly full."]


def test_a_reader_skips_the_readings_between_and_shows_none_that_is_forgotten(qtbot, window):
    reader, gate, read, shown = Reader(window.workspace), threading.Event(), [], []

    def reading(number):
        gate.wait()
        read.append(number)
        return number

    for number in range(3):
        reader.ask(partial(reading, number), shown.append)
    gate.set()
    wait_for_work(qtbot, window)
    reader.ask(partial(reading, 3), shown.append)
    reader.forget()
    reader.ask(partial(reading, 4), shown.append)
    wait_for_work(qtbot, window)
    assert (read, shown) == ([0, 2, 3, 4], [0, 2, 4])


def test_screens_that_were_imported_in_the_background_open(project):
    script = """
import sys
import sorilab
from PySide6.QtTest import QTest
from sorilab.gui.application import start_window

window = start_window(sorilab.open(sys.argv[1]))
while "sorilab.gui.results.screen" not in sys.modules:
    window.repaint()
    QTest.qWait(1)
for name in window.rail.buttons:
    window.go_to(name)
print(len(window.screens), window.notices.history, "torch" in sys.modules)
window.close()
"""
    printed = subprocess.check_output([sys.executable, "-c", script, project.root], text=True)
    assert printed.split() == ["6", "[]", "False"]
