"""Painting tiers. The work grows with the pixels of a lane and not with its labels."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPen

from sorilab.gui.label.lanes import Lane, paint_columns, tint
from sorilab.gui.theme import theme
from sorilab.labelling.tiers import NON_SPEECH, SPEECH, Label, Tier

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
            paint_coverage(painter, lane, tier, tier.named, fills[NON_SPEECH])
            paint_coverage(painter, lane, tier, tier.spoken, fills[SPEECH])
        else:
            paint_coverage(painter, lane, tier, tier.named, tint(colours.muted, 0.6))
        return
    boxes = label_boxes(lane, tier, shown)
    labels = [tier.labels[index] for index in shown.tolist()]
    if tier.kind == "point":
        _paint_points(painter, lane, labels, boxes)
        return
    plain = tint(colours.muted, 0.14)
    for label, box in zip(labels, boxes, strict=True):
        if label.text:
            painter.fillRect(box, fills[label.text] if tier.kind == "speech" else plain)
    painter.setPen(QPen(QColor(colours.text if tier.kind == "speech" else colours.muted), 0))
    painter.drawLines(
        [QLineF(x, box.top(), x, box.bottom()) for box in boxes for x in (box.left(), box.right())]
    )
    for label, box in zip(labels, boxes, strict=True):
        room = box.intersected(lane.area).adjusted(2, 0, -2, 0)
        if tier.kind != "speech":
            _paint_text(painter, room, label.text, colours.text, Qt.AlignmentFlag.AlignCenter)
        elif room.width() >= painter.fontMetrics().horizontalAdvance(label.text) + 4:
            colour = colours.on_accent if label.text == SPEECH else colours.muted
            _paint_text(painter, room, label.text, colour, Qt.AlignmentFlag.AlignCenter)


def boundary_places(lane: Lane, tier: Tier) -> list[float]:
    """Where a tier's boundaries cross a lane, or nowhere if there are too many to tell apart."""
    shown = visible(lane, tier)
    if _crowded(lane, shown.repeat(2)):
        return []
    places = lane.x(np.r_[tier.starts[shown], tier.stops[shown]] * lane.unit(tier)).tolist()
    return [x for x in set(places) if lane.area.left() + 1 < x < lane.area.right() - 2]


def paint_coverage(
    painter: QPainter, lane: Lane, tier: Tier, chosen: NDArray[np.bool_], colour: QColor
) -> None:
    """Shades each pixel column by the share of it that the chosen labels cover."""
    area = lane.area
    edges = lane.sample(area.left() + np.arange(int(area.width()) + 1.0)) / lane.unit(tier)
    shown = visible(lane, tier)
    shown = shown[chosen[shown]]
    starts, stops = tier.starts[shown], np.sort(tier.stops[shown])
    if tier.kind == "point":
        share = np.diff(np.searchsorted(starts, edges)).astype(np.float64)
    else:
        share = np.diff(_time_past(starts, edges) - _time_past(stops, edges)) / np.diff(edges)
    paint_columns(painter, area, share, colour)


def visible(lane: Lane, tier: Tier) -> NDArray[np.intp]:
    """The rows of the labels that are at least partly in view."""
    first, last = lane.view.start / lane.unit(tier), lane.view.stop / lane.unit(tier)
    return np.flatnonzero((tier.starts <= last) & (first <= tier.stops))


def label_boxes(lane: Lane, tier: Tier, shown: NDArray[np.intp]) -> list[QRectF]:
    """Where these labels are drawn. Qt cannot draw far outside the widget, so long ones are cut."""
    area, height = lane.area, lane.area.height() / tier.row_count
    times = np.column_stack([tier.starts[shown], tier.stops[shown]]) * lane.unit(tier)
    edges = np.clip(lane.x(times), area.left() - 5, area.right() + 5).tolist()
    tops = (area.top() + tier.rows[shown] * height).tolist()
    return [QRectF(left, top, right - left, height) for (left, right), top in zip(edges, tops, strict=True)]


def _crowded(lane: Lane, shown: NDArray[np.intp]) -> bool:
    return len(shown) * PIXELS_A_LABEL > lane.area.width()


def _time_past(marks: NDArray[np.int64], times: NDArray[np.floating]) -> NDArray[np.float64]:
    """For each time, the sum of how far it lies past each of the sorted marks before it."""
    passed = np.searchsorted(marks, times)
    total: NDArray[np.float64] = passed * times - np.r_[0, np.cumsum(marks)][passed]
    return total


def _paint_points(painter: QPainter, lane: Lane, points: list[Label], boxes: list[QRectF]) -> None:
    """Each point's text runs on towards the next."""
    limits = [box.left() for box in boxes[1:]] + [lane.area.right()]
    for point, box, limit in zip(points, boxes, limits, strict=False):
        painter.fillRect(box.adjusted(-1, 0, 1, 0), QColor(theme().text))
        room = QRectF(box.left() + 5, box.top(), limit - box.left() - 7, box.height())
        _paint_text(painter, room, point.text, theme().text, Qt.AlignmentFlag.AlignVCenter)


def _paint_text(painter: QPainter, room: QRectF, text: str, colour: str, align: Qt.AlignmentFlag) -> None:
    if text and room.width() >= PIXELS_FOR_TEXT:
        fitting = painter.fontMetrics().elidedText(
            " ".join(text[:300].split()), Qt.TextElideMode.ElideRight, int(room.width())
        )
        painter.setPen(QColor(colour))
        painter.drawText(room, align, fitting)
