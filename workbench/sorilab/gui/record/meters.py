"""Bars for live levels: each channel's peak, and each receiver's distance from its reference."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from sorilab.gui.theme import theme
from sorilab.recording.monitor import SILENCE_DB, Monitor

RANGE_DB = 60.0
HOT_DB = -6.0
FALL_DB_PER_S = 20.0
OFFSET_RANGE_DB = 12.0
ROW_HEIGHT, BAR_HEIGHT, GAP = 28, 10, 8


class Bars(QWidget):
    """A row for each name: the name, a bar, and a reading."""

    def __init__(self, names: Sequence[str], widest_reading: str) -> None:
        super().__init__()
        self.names = names
        metrics = self.fontMetrics()
        self._left = max(map(metrics.horizontalAdvance, ["", *names])) + GAP
        self._right = metrics.horizontalAdvance(widest_reading) + GAP
        self.setMinimumSize(self._left + self._right + 70, min(len(names), 5) * ROW_HEIGHT)

    def reading(self, row: int) -> tuple[str, str]:
        """The row's text and its colour."""
        raise NotImplementedError

    def parts(self, row: int) -> list[tuple[float, float, str]]:
        """The coloured stretches of the row's bar, from 0 to 1."""
        raise NotImplementedError

    def paintEvent(self, event: QPaintEvent) -> None:
        height = min(ROW_HEIGHT, self.height() / max(len(self.names), 1))
        length = self.width() - self._left - self._right
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for row, name in enumerate(self.names):
                line = QRectF(0, row * height, self.width(), height)
                text, colour = self.reading(row)
                painter.setPen(QColor(theme().muted))
                painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, name)
                painter.setPen(QColor(colour))
                painter.drawText(line, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, text)
                painter.setPen(Qt.PenStyle.NoPen)
                top = line.center().y() - BAR_HEIGHT / 2
                for start, stop, colour in [(0.0, 1.0, theme().line), *self.parts(row)]:
                    start, stop = np.clip([start, stop], 0, 1).tolist()
                    painter.setBrush(QColor(colour))
                    part = QRectF(self._left + start * length, top, (stop - start) * length, BAR_HEIGHT)
                    painter.drawRoundedRect(part, 2, 2)


class Meters(Bars):
    """Peak levels in dBFS. CLIP stays until the next take starts, or until a click."""

    def __init__(self, names: Sequence[str]) -> None:
        super().__init__([name.capitalize() for name in names], "−120 dB")
        self.setToolTip("Peak levels in dB of full scale. CLIP stays until the next take, or a click.")
        self.peaks_db = np.full(len(names), SILENCE_DB)
        self._clipped = np.zeros(len(names), bool)
        self._time_s = 0.0

    def follow(self, monitor: Monitor, *, alive: bool) -> None:
        fallen_db = self.peaks_db - FALL_DB_PER_S * abs(monitor.time_s - self._time_s)
        self._time_s = monitor.time_s
        self.peaks_db = (
            np.maximum(monitor.peaks_db, fallen_db) if alive else np.full_like(fallen_db, SILENCE_DB)
        )
        self._clipped = monitor.clipped
        self.update()

    def reading(self, row: int) -> tuple[str, str]:
        if self._clipped[row]:
            return "CLIP", theme().danger
        level_db = self.peaks_db[row]
        return "none" if level_db <= SILENCE_DB else signed(f"{level_db:.0f} dB"), theme().muted

    def parts(self, row: int) -> list[tuple[float, float, str]]:
        level_db = self.peaks_db[row]
        colour = (
            theme().danger if self._clipped[row] else theme().warning if level_db > HOT_DB else theme().good
        )
        return [(0, 1 + level_db / RANGE_DB, colour)]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._clipped[:] = False


class ReferenceBars(Bars):
    """A mark for each receiver, which stands inside the band when the head is in place."""

    def __init__(self, names: Sequence[str], within_db: float) -> None:
        super().__init__([name.capitalize() for name in names], "−100.0 dB  too high")
        self._within_db = within_db
        self._levels_db: Sequence[float] = ()
        self._offsets_db: Sequence[float] = ()

    @property
    def in_place(self) -> bool:
        return bool(self._offsets_db) and max(map(abs, self._offsets_db)) <= self._within_db

    def show_levels(self, levels_db: Sequence[float], offsets_db: Sequence[float]) -> None:
        self._levels_db, self._offsets_db = levels_db, offsets_db
        self.update()

    def reading(self, row: int) -> tuple[str, str]:
        if not self._offsets_db:
            return signed(f"{self._levels_db[row]:.1f} dBFS") if self._levels_db else "", theme().muted
        offset_db = self._offsets_db[row]
        if abs(offset_db) <= self._within_db:
            return signed(f"{offset_db:+z.1f} dB  in place"), theme().good
        return signed(f"{offset_db:+.1f} dB  too {'high' if offset_db > 0 else 'low'}"), theme().warning

    def parts(self, row: int) -> list[tuple[float, float, str]]:
        if not self._offsets_db:
            return [(0, 1 + self._levels_db[row] / RANGE_DB, theme().accent)] if self._levels_db else []
        span_db = 2 * max(OFFSET_RANGE_DB, 2 * self._within_db)
        band, mark = self._within_db / span_db, min(max(0.5 + self._offsets_db[row] / span_db, 0.02), 0.98)
        return [(0.5 - band, 0.5 + band, theme().faint), (mark - 0.02, mark + 0.02, self.reading(row)[1])]


def signed(text: str) -> str:
    return text.replace("-", "−")
