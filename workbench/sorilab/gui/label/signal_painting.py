"""Painting the lanes that show signals, and the time axis."""

import math

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from sorilab.gui.label.lanes import GUTTER, MARGIN, Lane, paint_columns, tint
from sorilab.gui.label.pictures import Outline, Shading
from sorilab.gui.label.viewport import round_step
from sorilab.gui.theme import theme
from sorilab.labelling.tiers import FRAMES_PER_S

Align = Qt.AlignmentFlag
TICK_SPACING = 110
DOTS_FROM_PIXELS = 6


def paint_outline(painter: QPainter, lane: Lane, outline: Outline, colour: str) -> None:
    starts, lows, highs = outline.envelope
    x = lane.x(starts.astype(np.float64))
    inside = slice(
        max(np.searchsorted(x, lane.area.left()) - 1, 0), np.searchsorted(x, lane.area.right()) + 1
    )
    x = np.clip(x[inside], -GUTTER, lane.area.right() + GUTTER)
    values = np.column_stack([lows[inside], highs[inside]])
    y = lane.area.center().y() - np.clip(values / outline.full_scale, -1, 1) * (lane.area.height() / 2 - 2)
    single_samples = bool((lows == highs).all())
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, single_samples)
    painter.strokePath(pg.arrayToQPath(x.repeat(2), y.ravel(), finiteCheck=False), QPen(QColor(colour), 0))
    if single_samples and lane.view.span * DOTS_FROM_PIXELS < lane.area.width():
        painter.setPen(QPen(QColor(colour), 4, c=Qt.PenCapStyle.RoundCap))
        painter.drawPoints([QPointF(*point) for point in zip(x, y[:, 0], strict=True)])
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)


def paint_shading(painter: QPainter, lane: Lane, shading: Shading, low_hz: float, high_hz: float) -> None:
    """Draws the part of the image that the lane's times and frequencies cover."""
    start, stop = max(shading.start, lane.view.start), min(shading.stop, lane.view.stop)
    if start >= stop:
        return
    across = shading.image.width() / (shading.stop - shading.start)
    down = shading.image.height() / (shading.high_hz - shading.low_hz)
    left, top = (start - shading.start) * across, (shading.high_hz - high_hz) * down
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    source = QRectF(left, top, (stop - start) * across, (high_hz - low_hz) * down)
    painter.drawImage(lane.between(start, stop), shading.image, source)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)


def paint_probability(painter: QPainter, lane: Lane, probability: NDArray[np.float32]) -> None:
    """A curve through the frames' centres; where many share a pixel, their mean."""
    frame = lane.view.rate_hz / FRAMES_PER_S
    first, last = max(int(lane.view.start / frame) - 1, 0), int(lane.view.stop / frame) + 2
    step = max((last - first) // int(lane.area.width()), 1)
    first -= first % step
    shown = probability[first:last]
    if not shown.size:
        return
    starts = np.arange(0, len(shown), step)
    counts = np.diff(starts, append=len(shown))
    centres = (first + starts + counts / 2) * frame
    means = np.add.reduceat(shown, starts) / counts
    ends = np.clip([lane.view.start, lane.view.stop], centres[0], centres[-1])
    times = np.r_[ends[0], centres[(ends[0] < centres) & (centres < ends[1])], ends[1]]
    y = lane.area.bottom() - 3 - np.interp(times, centres, means) * (lane.area.height() - 6)
    middle = lane.area.center().y()
    painter.setPen(QPen(QColor(theme().line), 0, Qt.PenStyle.DashLine))
    painter.drawLine(QLineF(lane.area.left(), middle, lane.area.right(), middle))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.strokePath(pg.arrayToQPath(lane.x(times), y, finiteCheck=False), QPen(QColor(theme().good), 0))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)


def paint_places(painter: QPainter, lane: Lane, places: NDArray[np.int64]) -> None:
    """Marks (start, stop) stretches of frames that want a look, with a band and a bar along its top."""
    area = lane.area
    edges = lane.x(places * (lane.view.rate_hz / FRAMES_PER_S)) - area.left()
    # Each gets a whole pixel at least, so that none is lost in a view of hours.
    lefts, rights = np.clip([np.floor(edges[:, 0]), np.ceil(edges[:, 1])], 0, area.width()).astype(int)
    steps = np.bincount(lefts, minlength=int(area.width()) + 1) - np.bincount(
        rights, minlength=int(area.width()) + 1
    )
    marked = (np.cumsum(steps)[:-1] > 0).astype(np.float64)
    paint_columns(painter, area, marked, tint(theme().warning, 0.25))
    paint_columns(painter, QRectF(area.left(), area.top(), area.width(), 3), marked, QColor(theme().warning))


def paint_message(painter: QPainter, lane: Lane, message: str) -> None:
    painter.setPen(QColor(theme().muted))
    painter.drawText(lane.area.adjusted(20, 0, -20, 0), Align.AlignCenter | Qt.TextFlag.TextWordWrap, message)


def paint_time_axis(painter: QPainter, lane: Lane) -> None:
    top = lane.area.top()
    for sample, text in lane.view.ticks(int(lane.area.width() / TICK_SPACING)):
        x, width = lane.x(sample), painter.fontMetrics().horizontalAdvance(text)
        painter.setPen(QColor(theme().faint))
        painter.drawLine(QLineF(x, top - 2, x, top + 3))
        painter.setPen(QColor(theme().muted))
        left = min(max(x - width / 2, GUTTER - 4), lane.area.right() + MARGIN - width - 2)
        painter.drawText(QRectF(left, top + 3, width + 2, lane.area.height() - 3), Align.AlignVCenter, text)


def paint_scale(painter: QPainter, lane: Lane, low: float, high: float, unit: str) -> None:
    """Round values in the gutter, with the unit on the highest. They leave the first line to the title."""
    area, line = lane.area, painter.fontMetrics().height()
    step = round_step((high - low) / min(max(area.height() / (1.2 * line), 1), 7))
    values = [number * step for number in range(math.floor(high / step), math.ceil(low / step) - 1, -1)]
    marks = [(area.bottom() - (value - low) / (high - low) * area.height(), value) for value in values]
    lowest = area.bottom() - (line / 2 if low else -1)
    for place, (y, value) in enumerate(mark for mark in marks if area.top() + 1.4 * line < mark[0] < lowest):
        painter.setPen(QColor(theme().faint))
        painter.drawLine(QLineF(GUTTER - 3, min(y, area.bottom() - 1), GUTTER, min(y, area.bottom() - 1)))
        painter.setPen(QColor(theme().muted))
        box = QRectF(0, min(y - line / 2, area.bottom() - line), GUTTER - 6, line)
        text = f"{value:g}".replace("-", "−") + ("" if place or not unit else f" {unit}")
        painter.drawText(box, Align.AlignRight | Align.AlignVCenter, text)
