"""One take's signals and tiers on one time axis, painted as a single widget."""

import operator
from pathlib import Path

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QPixmap, QPolygonF, QResizeEvent
from PySide6.QtWidgets import QWidget

from sorilab.gui.label import signal_painting as signals_on
from sorilab.gui.label import tier_painting as tiers_on
from sorilab.gui.label.lanes import GUTTER, MARGIN, SIGNAL_SHARES, Lane, lay_out, tint
from sorilab.gui.label.options import Options
from sorilab.gui.label.pictures import Outline, Pictures, Request, Shading
from sorilab.gui.label.viewport import Viewport
from sorilab.gui.theme import theme, themes
from sorilab.gui.widgets.picture_export import export_picture
from sorilab.labelling.desk import Desk, Places
from sorilab.labelling.signals import Signals
from sorilab.labelling.tiers import Tier

FIRST_VIEW_S, WHOLE_UP_TO_S = 12, 20
PATIENCE_MS = 25


class Canvas(QWidget):
    """What changes rarely is kept as a pixmap, and the selection and playhead are drawn over it.

    Attributes:
        preview: The active tier as it would be if the drag under way ended now.
    """

    moved = Signal()

    def __init__(self, options: Options) -> None:
        super().__init__()
        self.setAccessibleName("Signals and tiers")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMouseTracking(True)
        self.options = options
        self.desk: Desk | None = None
        self.signals: Signals | None = None
        self.view = Viewport(1, 1, 0, 1)
        self.doppler_column: int | None = None
        self.preview: Tier | None = None
        self.playhead: float | None = None
        self.lanes: list[Lane] = []
        self.pictures = Pictures(self)
        self._backdrop, self._stale = QPixmap(), True
        self._overview_of: tuple[object, ...] = (None,)
        self._patience = QTimer(self, singleShot=True, interval=PATIENCE_MS)
        self._patience.timeout.connect(self._repaint)
        self.pictures.arrived.connect(self._repaint_soon)
        themes().changed.connect(self.redraw)

    def show_take(self, desk: Desk, signals: Signals) -> None:
        """Keeps the view if the recording is the one shown already."""
        if signals is not self.signals:
            samples, rate_hz = signals.recording.samples, signals.recording.rate_hz
            shown = samples if samples <= WHOLE_UP_TO_S * rate_hz else FIRST_VIEW_S * rate_hz
            self.view = Viewport(samples, rate_hz, 0, 1).showing(0, shown)
            if self.doppler_column not in signals.dopplers:
                self.doppler_column = next(iter(signals.dopplers), None)
        self.desk, self.signals, self.preview = desk, signals, None
        self.redraw()

    def show_view(self, view: Viewport) -> None:
        if view != self.view:
            self.view = view
            self.redraw()
            self.moved.emit()

    def show_playhead(self, sample: float | None) -> None:
        """Turns the page when the sound runs out of view, unless the labeller is looking elsewhere."""
        before, self.playhead = self.playhead, sample
        following = before is None or self.view.start <= before <= self.view.stop
        if sample is not None and following and not self.view.start <= sample <= self.view.stop:
            self.show_view(self.view.panned(sample - self.view.start - self.view.span / 20))
        self.update()

    def redraw(self) -> None:
        """Call it after anything but the selection or the playhead has changed."""
        if self.desk is None or self.signals is None:
            return
        column, take = self.doppler_column, self.desk.take
        doppler_title = "" if column is None else take.recording.channels[column].name
        self.lanes, least_height = lay_out(take, self.view, doppler_title, self.width(), self.height())
        self.setMinimumHeight(least_height)
        columns = max(round(self.lanes[0].area.width() * self.devicePixelRatioF()), 2)
        self.pictures.ask(Request(self.signals, self.view, columns, self.options, column, theme().name))
        self._repaint_soon()

    def lane_at(self, point: QPointF) -> Lane | None:
        return next((lane for lane in self.lanes if point.y() < lane.area.bottom() + 2), None)

    def tier_lane(self, name: str) -> Lane:
        return next(lane for lane in self.lanes if lane.kind == "tier" and lane.title == name)

    def export(self, path: Path) -> None:
        export_picture(path, self, self._paint_lanes)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.redraw()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._backdrop.size() != self.size() * self.devicePixelRatioF():
            self._backdrop, self._stale = QPixmap(self.size() * self.devicePixelRatioF()), True
            self._backdrop.setDevicePixelRatio(self.devicePixelRatioF())
        if self._stale:
            self._stale = False
            with QPainter(self._backdrop) as painter:
                self._paint_lanes(painter, with_overview=self._overview_changed())
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._backdrop)
            if self.desk is not None:
                self._paint_marks(painter, self.desk)

    def _repaint_soon(self) -> None:
        """Pictures usually arrive within a moment, and painting them together saves a flicker."""
        if not self.pictures.waiting:
            self._repaint()
        elif not self._patience.isActive():
            self._patience.start()

    def _repaint(self) -> None:
        self._patience.stop()
        self._stale = True
        self.update()

    def _overview_changed(self) -> bool:
        """The overview holds all of a take's labels, and does not move with the view."""
        speech = self.desk and self._previewed(self.desk.take.tier())
        before, self._overview_of = (
            self._overview_of,
            (self._backdrop, theme(), speech, self.pictures.ready.get("overview")),
        )
        return speech is None or not all(map(operator.is_, before, self._overview_of))

    def _paint_lanes(self, painter: QPainter, *, with_overview: bool = True) -> None:
        top = 0 if with_overview else int(self.lanes[0].area.bottom()) + 1
        painter.fillRect(self.rect().adjusted(0, top, 0, 0), QColor(theme().panel))
        painter.setFont(self.font())
        if self.desk is None:
            return
        disputes = self.desk.open_disputes()
        boundaries = tiers_on.boundary_places(self.lanes[1], self._previewed(self.desk.tier))
        for lane in self.lanes if with_overview else self.lanes[1:]:
            self._paint_gutter(painter, lane, self.desk)
            if lane.kind == "axis":
                signals_on.paint_time_axis(painter, lane)
                continue
            painter.setClipRect(lane.area)
            self._paint_lane(painter, lane, self.desk, disputes)
            if lane.kind in SIGNAL_SHARES or lane.kind == "probability":
                painter.setPen(QPen(QColor(theme().accent), 0))
                painter.drawLines([QLineF(x, lane.area.top(), x, lane.area.bottom()) for x in boundaries])
            painter.setClipping(False)
            painter.setPen(QPen(QColor(theme().line), 0))
            painter.drawRect(lane.area.adjusted(0, 0, 0, -1))

    def _paint_lane(self, painter: QPainter, lane: Lane, desk: Desk, disputes: Places) -> None:
        colours, picture = theme(), self.pictures.ready.get(lane.kind)
        speech = self._previewed(desk.take.tier())
        if lane.kind in ("overview", "waveform"):
            tiers_on.paint_coverage(painter, lane, speech, speech.spoken, tint(colours.accent, 0.16))
        if isinstance(picture, Outline):
            signals_on.paint_outline(
                painter, lane, picture, colours.faint if lane.kind == "overview" else colours.text
            )
        elif isinstance(picture, Shading):
            signals_on.paint_shading(painter, lane, picture, *self._band_hz(lane))
        elif picture:
            signals_on.paint_message(painter, lane, picture)
        if lane.tier is not None:
            tiers_on.paint_tier(
                painter, lane, self._previewed(lane.tier) if lane.kind == "tier" else lane.tier
            )
        if lane.kind == "probability" and desk.take.probability is not None:
            if not desk.take.opinions:
                signals_on.paint_places(painter, lane, desk.places)
            signals_on.paint_probability(painter, lane, desk.take.probability)
        if len(disputes) and (lane.kind in ("overview", "opinion") or lane.tier is desk.take.tier()):
            signals_on.paint_places(painter, lane, disputes)

    def _paint_gutter(self, painter: QPainter, lane: Lane, desk: Desk) -> None:
        colours, area, picture = theme(), lane.area, self.pictures.ready.get(lane.kind)
        active = lane.kind == "tier" and lane.title == desk.tier.name
        tall = lane.kind in SIGNAL_SHARES
        box = QRectF(
            MARGIN, area.top(), GUTTER - MARGIN - 4, painter.fontMetrics().height() if tall else area.height()
        )
        if active:
            painter.fillRect(QRectF(0, area.top(), GUTTER, area.height()), QColor(colours.selection))
            painter.fillRect(QRectF(0, area.top(), 3, area.height()), QColor(colours.accent))
        title = lane.title + (
            " (conflict)" if lane.kind == "tier" and desk.take.in_conflict(lane.title) else ""
        )
        painter.setPen(QColor(colours.text if lane.tier else colours.muted))
        fitting = painter.fontMetrics().elidedText(title, Qt.TextElideMode.ElideMiddle, int(box.width()))
        painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, fitting)
        if lane.kind == "waveform" and isinstance(picture, Outline):
            signals_on.paint_scale(painter, lane, -picture.full_scale, picture.full_scale, "")
        elif lane.kind == "spectrogram":
            signals_on.paint_scale(painter, lane, 0, self._band_hz(lane)[1] / 1000, "kHz")
        elif lane.kind == "doppler":
            signals_on.paint_scale(painter, lane, *self._band_hz(lane), "Hz")
        elif lane.kind == "probability":
            for text, side in (("1", Qt.AlignmentFlag.AlignTop), ("0", Qt.AlignmentFlag.AlignBottom)):
                painter.drawText(box.adjusted(0, 0, -2, 0), side | Qt.AlignmentFlag.AlignRight, text)

    def _paint_marks(self, painter: QPainter, desk: Desk) -> None:
        colours, selection = theme(), desk.selection
        overview, first, last = self.lanes[0], self.lanes[1], self.lanes[-2]
        window = overview.between(self.view.start, self.view.stop)
        window.setWidth(max(window.width(), 3))
        painter.setPen(QPen(QColor(colours.text), 2))
        painter.drawRect(window)
        column = QRectF(first.area.topLeft(), last.area.bottomRight())
        painter.setClipRect(column.adjusted(-5, -7, 5, 0))
        band = first.between(selection.start, selection.stop)
        band.setBottom(column.bottom())
        band = band.intersected(column) if selection.is_span else QRectF()
        painter.fillRect(band, tint(colours.series[1], 0.2))
        marks = [(selection.anchor, colours.series[1], False), (selection.cursor, colours.series[1], True)]
        for sample, colour, pointed in marks + (
            [] if self.playhead is None else [(self.playhead, colours.good, True)]
        ):
            if self.view.start <= sample <= self.view.stop:
                x, top = first.x(float(sample)), column.top()
                painter.setPen(QPen(QColor(colour), 2 if pointed else 1))
                painter.drawLine(QLineF(x, top, x, column.bottom()))
                painter.setBrush(QColor(colour))
                if pointed:
                    painter.drawPolygon(
                        QPolygonF([QPointF(x - 4, top - 6), QPointF(x + 4, top - 6), QPointF(x, top)])
                    )

    def _previewed(self, tier: Tier) -> Tier:
        return self.preview if self.preview is not None and self.preview.name == tier.name else tier

    def _band_hz(self, lane: Lane) -> tuple[float, float]:
        if lane.kind == "doppler":
            return -self.options.doppler_hz, self.options.doppler_hz
        return 0, min(self.options.top_hz, self.view.rate_hz / 2)
