"""A thumbnail of a waveform. It is painted by hand so that the first screen needs no plotting library."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from sorilab.gui.theme import theme
from sorilab_projects import Project
from sorilab_projects.records.recordings import Recording

BINS = 200


def read_outline(project: Project, recording: Recording) -> NDArray[np.float32]:
    """The largest magnitude in each stretch of the first microphone, with the loudest at 1."""
    with project.sound(recording) as sound:
        _, lows, highs = sound.envelope((recording.columns("microphone") or [0])[0], 0, sound.samples, BINS)
    peaks: NDArray[np.float32] = np.maximum(-lows, highs)
    return peaks / max(peaks.max(initial=0), np.float32(1e-9))


class Outline(QWidget):
    pointed_at = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(48)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setToolTip("Click to play from here")
        self.peaks: NDArray[np.float32] | None = None
        self._cursor: float | None = None

    def set_peaks(self, peaks: NDArray[np.float32] | None) -> None:
        self.peaks = peaks
        self.update()

    def set_cursor(self, fraction: float | None) -> None:
        self._cursor = fraction
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.pointed_at.emit(event.position().x() / self.width())

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.peaks is None:
            return
        middle = self.height() / 2
        places = np.linspace(0, self.width() - 1, len(self.peaks))
        with QPainter(self) as painter:
            painter.setPen(QColor(theme().series[0]))
            painter.drawLines(
                [
                    QLineF(x, middle - y, x, middle + y)
                    for x, y in zip(places, self.peaks * middle, strict=True)
                ]
            )
            if self._cursor is not None:
                painter.setPen(QColor(theme().text))
                painter.drawLine(
                    QLineF(self._cursor * self.width(), 0, self._cursor * self.width(), self.height())
                )
