"""Starting the window, and keeping it alive whatever goes wrong in it."""

import sys
import threading
from types import TracebackType

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QApplication

from sorilab.gui.garbage import collect_garbage_here
from sorilab.gui.preloading import Preloader
from sorilab.gui.theme import icon, theme
from sorilab.gui.window import Window
from sorilab_projects import Project

# Painting calls into Python hundreds of times, and each call waits this long for a thread that is at work.
SWITCH_AFTER_S = 0.0001


class ErrorHandler(QObject):
    """Shows what escapes any slot or thread as a message in the window. `explain` logs it."""

    _caught = Signal(object)

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window
        self._caught.connect(self._show)
        sys.excepthook = self._catch
        threading.excepthook = lambda failure: self._caught.emit(failure.exc_value)

    def _catch(self, _kind: type[BaseException], error: BaseException, _trace: TracebackType | None) -> None:
        self._caught.emit(error)

    def _show(self, error: BaseException) -> None:
        if isinstance(error, KeyboardInterrupt):
            self._window.close()
        else:
            self._window.report(error)


def start_window(project: Project | None) -> Window:
    application = QApplication(["sorilab"])
    application.setApplicationName("Sorilab")
    collect_garbage_here(application)
    sys.setswitchinterval(SWITCH_AFTER_S)
    window = Window()
    application.setWindowIcon(icon("waveform", theme().accent))
    ErrorHandler(window)
    Preloader(window)
    if project is not None:
        window.show_project(project)
    window.showMaximized()
    return window


def run_window(project: Project | None) -> int:
    """Runs until the window closes."""
    _window = start_window(project)
    return QApplication.exec()
