import gc

import pytest
from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtWidgets import QFileDialog, QMessageBox

from sorilab.gui.garbage import collect_garbage_here
from sorilab.gui.window import Window


@pytest.fixture
def window(qtbot, project, monkeypatch):
    """The real window on the empty `project`. An unexpected error in a slot or a job fails the test."""
    window = Window()
    collect_garbage_here(window)
    window.show_project(project)
    with qtbot.waitExposed(window):
        window.show()
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    yield window
    monkeypatch.setattr(QMessageBox, "question", lambda *_: QMessageBox.StandardButton.Yes)
    for screen in window.screens.values():
        monkeypatch.setattr(screen, "busy", lambda: "")
    window.close()
    history = window.notices.history
    window.deleteLater()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(1)
    gc.enable()
    assert not [message for message, _ in history if "unexpected error" in message]


@pytest.fixture
def answer_dialog(monkeypatch):
    """`answer_dialog(path, ...)` is what the user picks in the file dialogs that follow."""

    def answer(*paths):
        names = list(map(str, paths))
        monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: (names, ""))
        monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (names[0], ""))
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (names[0], ""))
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: names[0])

    return answer
