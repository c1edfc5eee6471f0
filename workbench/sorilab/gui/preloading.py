"""Importing the other screens while the user reads the first, so that neither the start nor a click waits."""

import importlib
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import get_args

from PySide6 import QtCore, QtGui, QtWidgets

from sorilab.gui.workspace import ScreenName

BEGIN_AFTER_MS = 500
CLASSES_A_TURN = 40


class Preloader(QtCore.QObject):
    """PySide makes each class on first use, which two threads must not do at once, so this one goes first."""

    def __init__(self, parent: QtCore.QObject) -> None:
        super().__init__(parent)
        self._classes = (getattr(one, name) for one in (QtCore, QtGui, QtWidgets) for name in dir(one))
        QtCore.QTimer.singleShot(BEGIN_AFTER_MS, self, self._go_on)

    def _go_on(self) -> None:
        if list(islice(self._classes, CLASSES_A_TURN)):
            QtCore.QTimer.singleShot(0, self, self._go_on)
        else:
            # A failure is met again, and shown, when the screen is wanted.
            ThreadPoolExecutor(1, "preloader").submit(_import_screens)


def _import_screens() -> None:
    from sorilab.training.discovery import list_methods

    for name in get_args(ScreenName):
        importlib.import_module(f"sorilab.gui.{name}.screen")
    list_methods()
