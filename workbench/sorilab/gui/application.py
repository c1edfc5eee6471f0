"""Starting the window, and keeping it alive whatever goes wrong in it."""

import gc
import sys
import threading
from types import TracebackType

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QApplication

from sorilab.gui.theme import icon, theme
from sorilab.gui.window import Window
from sorilab_projects import Project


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


def collect_garbage_here(owner: QObject) -> None:
    """Python collects in any thread it likes, and a widget destroyed off the GUI thread crashes Qt."""
    gc.disable()
    timer = QTimer(owner, interval=500)
    timer.timeout.connect(_collect_when_due)
    timer.start()


def _collect_when_due() -> None:
    due = [count > limit for count, limit in zip(gc.get_count(), (700, 10, 100), strict=True)]
    if any(due):
        gc.collect(max(generation for generation, is_due in enumerate(due) if is_due))


def run_window(project: Project | None) -> int:
    """Runs until the window closes."""
    application = QApplication(["sorilab"])
    application.setApplicationName("Sorilab")
    collect_garbage_here(application)
    window = Window()
    application.setWindowIcon(icon("waveform", theme().accent))
    ErrorHandler(window)
    if project is not None:
        window.show_project(project)
    window.showMaximized()
    return application.exec()
