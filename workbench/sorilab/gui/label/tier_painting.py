"""Painting tiers. The work grows with the pixels of a lane and not with its labels."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QPen

from sorilab.gui.label.lanes import Lane, tint
from sorilab.gui.theme import theme
from sorilab.labelling.tiers import NON_SPEECH, SPEECH, Tier

# With less room than this for each label, a tier is drawn as how much of each pixel it covers.
PIXELS_A_LABEL = 4
PIXELS_FOR_TEXT = 7


def paint_tier(painter: QPainter, lane: Lane, tier: Tier) -> None:
    """Speech is a solid block, non-speech is blank and what is not labelled is hatched."""
    colours = theme()
    if tier.kind == "speech":
        painter.fillRect(lane.area, QBrush(QColor(colours.faint), Qt.BrushStyle.BDiagPattern))
        fills = {NON_SPEECH: QColor(colours.panel), SPEECH: QColor(colours.accent)}
    shown = visible(lane, tier)
    if _crowded(lane, shown):
        if tier.kind == "speech":
            paint_coverage(painter, lane, tier, tier.texts != "", fills[NON_SPEECH])
            paint_coverage(painter, lane, tier, tier.texts == SPEECH, fills[SPEECH])
        else:
            paint_coverage(painter, lane, tier, tier.texts != "", tint(colours.muted, 0.6))
        return
    for index in shown:
        text, box = tier.labels[index].text, label_box(lane, tier, index)
        if tier.kind == "point":
            _paint_point(painter, lane, tier, index, box)
            continue
        if text:
            painter.fillRect(box, fills[text] if tier.kind == "speech" else tint(colours.muted, 0.14))
        painter.setPen(QPen(QColor(colours.text if tier.kind == "speech" else colours.muted), 0))
        painter.drawLines([QLineF(x, box.top(), x, box.bottom()) for x in (box.left(), box.right())])
        room = box.intersected(lane.area).adjusted(2, 0, -2, 0)
        if tier.kind != "speech":
            _paint_text(painter, room, text, colours.text, Qt.AlignmentFlag.AlignCenter)
        elif room.width() >= painter.fontMetrics().horizontalAdvance(text) + 4:
            colour = colours.on_accent if text == SPEECH else colours.muted
            _paint_text(painter, room, text, colour, Qt.AlignmentFlag.AlignCenter)


def paint_boundaries(painter: QPainter, lane: Lane, tier: Tier, colour: QColor) -> None:
    """A tier's boundaries across a signal's lane, unless there are too many to tell apart."""
    shown = visible(lane, tier)
    if not _crowded(lane, shown.repeat(2)):
        places = lane.x(np.union1d(tier.starts[shown], tier.stops[shown]) * lane.unit(tier))
        inside = places[(lane.area.left() + 1 < places) & (places < lane.area.right() - 2)]
        painter.setPen(QPen(colour, 0))
        painter.drawLines([QLineF(x, lane.area.top(), x, lane.area.bottom()) for x in inside])


def paint_coverage(
    painter: QPainter, lane: Lane, tier: Tier, chosen: NDArray[np.bool_], colour: QColor
) -> None:
    """Shades each pixel column by the share of it that the chosen labels cover."""
    area = lane.area
    edges = lane.sample(area.left() + np.arange(int(area.width()) + 1.0)) / lane.unit(tier)
    starts, stops = tier.starts[chosen], np.sort(tier.stops[chosen])
    if tier.kind == "point":
        share = np.diff(np.searchsorted(starts, edges)).astype(np.float64)
    else:
        share = np.diff(_time_past(starts, edges) - _time_past(stops, edges)) / np.diff(edges)
    pixels = np.empty((len(share), 4), np.uint8)
    pixels[:, :3] = colour.red(), colour.green(), colour.blue()
    pixels[:, 3] = np.rint(np.clip(share, 0, 1) * colour.alpha())
    painter.drawImage(area, QImage(pixels.data, len(share), 1, QImage.Format.Format_RGBA8888).copy())


def visible(lane: Lane, tier: Tier) -> NDArray[np.intp]:
    """The rows of the labels that are at least partly in view."""
    first, last = lane.view.start / lane.unit(tier), lane.view.stop / lane.unit(tier)
    return np.flatnonzero((tier.starts <= last) & (first <= tier.stops))


def label_box(lane: Lane, tier: Tier, index: int | np.intp) -> QRectF:
    start, stop, _ = tier.labels[index]
    box = lane.between(start * lane.unit(tier), stop * lane.unit(tier))
    height = box.height() / tier.row_count
    return QRectF(box.left(), box.top() + int(tier.rows[index]) * height, box.width(), height)


def _crowded(lane: Lane, shown: NDArray[np.intp]) -> bool:
    return len(shown) * PIXELS_A_LABEL > lane.area.width()


def _time_past(marks: NDArray[np.int64], times: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each time, the sum of how far it lies past each of the sorted marks before it."""
    passed = np.searchsorted(marks, times)
    total: NDArray[np.float64] = passed * times - np.r_[0, np.cumsum(marks)][passed]
    return total


def _paint_point(painter: QPainter, lane: Lane, tier: Tier, index: np.intp, box: QRectF) -> None:
    painter.fillRect(QRectF(box.left() - 1, box.top(), 2, box.height()), QColor(theme().text))
    following = tier.boundary_after(tier.labels[index].start)
    right = lane.area.right() if following is None else min(lane.x(following * 1.0), lane.area.right())
    room = QRectF(box.left() + 5, box.top(), right - box.left() - 7, box.height())
    _paint_text(painter, room, tier.labels[index].text, theme().text, Qt.AlignmentFlag.AlignVCenter)


def _paint_text(painter: QPainter, room: QRectF, text: str, colour: str, align: Qt.AlignmentFlag) -> None:
    if text and room.width() >= PIXELS_FOR_TEXT:
        fitting = painter.fontMetrics().elidedText(
            " ".join(text[:300].split()), Qt.TextElideMode.ElideRight, int(room.width())
        )
        painter.setPen(QColor(colour))
        painter.drawText(room, align, fitting)
