"""What the mouse does on the canvas."""

from collections.abc import Callable
from typing import Literal

from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication

from sorilab.gui.label.canvas import Canvas
from sorilab.gui.label.lanes import Lane
from sorilab.gui.label.tier_painting import boundary_places, label_boxes, visible
from sorilab.labelling import edits
from sorilab.labelling.desk import Desk
from sorilab.labelling.tiers import NON_SPEECH, SPEECH, Tier

Drag = Literal["overview", "pan", "select", "boundary", "paint"]

GRAB_PIXELS = 5
ZOOM_A_NOTCH = 1.35
NOTCH = 120


class Pointer(QObject):
    """A drag only previews its edit, which is stored, as one, when the button is let go.

    Signals:
        gestured: A function that changes the desk, for the editor to run as it runs a key's.
        wants_text: A free-text label was double-clicked.
    """

    gestured = Signal(object)
    wants_text = Signal()

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self._drag: Drag | None = None
        self._pressed_at = QPointF()
        self._anchor = 0.0
        self._boundary = 0
        self._brush = SPEECH
        self._dragged = False
        canvas.installEventFilter(self)

    def cancel(self) -> None:
        """Drops a drag under way, whose preview would be out of date after any other change."""
        self._drag, self._canvas.preview = None, None

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        handlers: dict[QEvent.Type, Callable[[QMouseEvent, Desk, Lane], None]] = {
            QEvent.Type.MouseButtonPress: self._press,
            QEvent.Type.MouseMove: self._move,
            QEvent.Type.MouseButtonRelease: self._release,
            QEvent.Type.MouseButtonDblClick: self._double_click,
        }
        if not isinstance(event, QMouseEvent | QWheelEvent) or (desk := self._canvas.desk) is None:
            return False
        lane = (
            self._canvas.lane_at(self._pressed_at if self._drag else event.position())
            or self._canvas.lanes[-1]
        )
        if isinstance(event, QWheelEvent):
            self._wheel(event)
        elif event.type() in handlers:
            handlers[event.type()](event, desk, lane)
        return True

    def _press(self, event: QMouseEvent, desk: Desk, lane: Lane) -> None:
        self._canvas.setFocus()
        point, button = event.position(), event.button()
        self._pressed_at, self._dragged, self._anchor = point, False, lane.sample(point.x())
        if lane.kind == "tier" or lane.kind == "opinion":
            assert lane.tier is not None
            name = lane.tier.name
            self.gestured.emit(lambda: desk.activate(name))
        on_speech = lane.kind == "tier" and desk.tier.kind == "speech"
        if point.x() < lane.area.left() - GRAB_PIXELS:
            self._drag = None
        elif lane.kind == "overview":
            self._drag = "overview"
            self._move(event, desk, lane)
        elif button == Qt.MouseButton.MiddleButton or lane.kind == "axis":
            self._drag = "pan"
        elif button == Qt.MouseButton.RightButton:
            self._drag, self._brush = "paint" if on_speech else None, NON_SPEECH
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._drag, self._anchor, self._dragged = "select", desk.selection.anchor, True
            self._move(event, desk, lane)
        elif (boundary := self._boundary_near(point, desk, lane)) is not None:
            self._drag, self._boundary = "boundary", boundary
        else:
            self._drag, self._brush = "paint" if on_speech else "select", SPEECH

    def _move(self, event: QMouseEvent, desk: Desk, lane: Lane) -> None:
        canvas, point = self._canvas, event.position()
        if self._drag is None:
            near = self._boundary_near(point, desk, lane) is not None
            canvas.setCursor(Qt.CursorShape.SizeHorCursor if near else Qt.CursorShape.ArrowCursor)
            return
        sample = lane.sample(point.x())
        # A hand that shakes during a click must not paint or move a boundary.
        slack = 2 if self._drag == "boundary" else QApplication.startDragDistance() / 2
        self._dragged |= abs(point.x() - self._pressed_at.x()) >= slack
        if self._drag == "overview":
            canvas.show_view(canvas.view.panned(sample - canvas.view.start - canvas.view.span / 2))
        elif self._drag == "pan":
            canvas.show_view(canvas.view.panned(self._anchor - sample))
        elif self._dragged:
            canvas.show_view(canvas.view.panned(_beyond(sample, lane) / 4))
            sample = min(max(sample, canvas.view.start), canvas.view.stop)
            canvas.preview = self._dragged_tier(desk, sample)
            canvas.redraw()
            canvas.moved.emit()

    def _dragged_tier(self, desk: Desk, sample: float) -> Tier | None:
        tier, length = desk.tier, desk.take.length(desk.tier)
        if self._drag == "boundary":
            moved = desk.to_sample(self._boundary, tier) + sample - self._anchor
            target = edits.reachable(tier, self._boundary, desk.to_units(moved, tier), length)
            desk.select(desk.to_sample(target, tier))
            return edits.move_boundary(tier, self._boundary, target, length)
        desk.select(self._anchor, sample)
        start, stop = (desk.to_units(end, tier) for end in sorted(desk.selection))
        return edits.paint(tier, start, stop, self._brush, length) if self._drag == "paint" else None

    def _release(self, event: QMouseEvent, desk: Desk, lane: Lane) -> None:
        drag, edited = self._drag, self._canvas.preview
        self.cancel()
        if edited is not None:
            self.gestured.emit(lambda: desk.take.apply(edited))
        elif drag == "boundary" and not self._dragged:
            self.gestured.emit(lambda: desk.select(desk.to_sample(self._boundary, desk.tier)))
        elif drag in ("select", "paint") and not self._dragged:
            self.gestured.emit(lambda: self._click(event.position(), desk, lane))

    def _click(self, point: QPointF, desk: Desk, lane: Lane) -> None:
        """Selects the label or disagreement under the pointer, or else places the cursor."""
        tier, sample = lane.tier, lane.sample(point.x())
        if tier is None or tier.kind == "point":
            desk.select(sample)
            return
        frame = sample / lane.unit(tier)
        disputes = desk.places.tolist() if lane.kind == "opinion" else []
        spans = [(start, stop) for start, stop in disputes if start <= frame < stop]
        shown = visible(lane, tier)
        boxes = zip(shown, label_boxes(lane, tier, shown), strict=True)
        spans += [tier.labels[index][:2] for index, box in boxes if box.contains(point)]
        desk.select_span(*(spans[0] if spans else desk.label_at(sample)[:2]))

    def _double_click(self, event: QMouseEvent, desk: Desk, lane: Lane) -> None:
        if event.position().x() < lane.area.left() or lane.tier is None:
            self._press(event, desk, lane)
        elif lane.kind == "opinion":
            opinions = [each for each in self._canvas.lanes if each.kind == "opinion"]
            self.gestured.emit(lambda: desk.adopt(opinions.index(lane)))
        elif lane.tier.kind != "speech":
            self.wants_text.emit()
        elif desk.selection.is_span:
            self.gestured.emit(desk.flip)

    def _wheel(self, event: QWheelEvent) -> None:
        """The wheel zooms about the pointer. Sideways, or with Shift, it pans."""
        canvas, turn = self._canvas, event.angleDelta()
        sideways = abs(turn.x()) > abs(turn.y())
        if sideways or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            notches = (turn.x() if sideways else turn.y()) / NOTCH
            canvas.show_view(canvas.view.panned(-notches * canvas.view.span / 8))
        else:
            about = min(
                max(canvas.lanes[1].sample(event.position().x()), canvas.view.start), canvas.view.stop
            )
            canvas.show_view(canvas.view.zoomed(ZOOM_A_NOTCH ** (turn.y() / NOTCH), about))

    def _boundary_near(self, point: QPointF, desk: Desk, lane: Lane) -> int | None:
        """The boundary within reach: of the lane's own tier, or over a signal of the active one."""
        tier = lane.tier or desk.tier
        if lane.kind in ("overview", "opinion", "axis") or not boundary_places(lane, tier):
            return None
        time = desk.to_units(lane.sample(point.x()), tier)
        ends = (0, desk.take.length(tier)) if tier.kind == "speech" else ()
        reach = {
            boundary: abs(lane.x(boundary * lane.unit(tier)) - point.x())
            for boundary in (tier.boundary_before(time), tier.boundary_after(time - 1))
            if boundary is not None and boundary not in ends
        }
        nearest = min(reach, key=reach.__getitem__, default=None)
        return nearest if nearest is not None and reach[nearest] <= GRAB_PIXELS else None


def _beyond(sample: float, lane: Lane) -> float:
    """How far a sample lies outside the view: a drag past the edge scrolls."""
    return min(sample - lane.view.start, 0) + max(sample - lane.view.stop, 0)
