"""Typing a label's text in place, on its tier."""

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QGuiApplication, QKeyEvent
from PySide6.QtWidgets import QLineEdit

from sorilab.gui.label.canvas import Canvas
from sorilab.labelling.desk import Desk

LEAST_WIDTH = 220


class TypingBox(QLineEdit):
    """Enter or leaving it stores the text, Tab goes on to the next label, and Esc drops it.

    Signals:
        entered: A function that changes the desk, for the editor to run.
    """

    entered = Signal(object)

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.setAccessibleName("Label")
        self._canvas = canvas
        self._desk: Desk | None = None
        self._shown = ""
        self.hide()
        canvas.moved.connect(self._place)

    def begin(self, desk: Desk) -> None:
        target = desk.text_target()
        desk.select_span(target.start, target.stop)
        self._desk = desk
        self.setText(target.text)
        self._shown = self.text()
        self.selectAll()
        self._place()
        self.show()
        self.setFocus()

    def finish(self) -> None:
        # A Korean syllable is not part of the text until its input method commits it.
        QGuiApplication.inputMethod().commit()
        desk, text = self._desk, self.text()
        self._drop()
        if desk is not None and text != self._shown:
            self.entered.emit(lambda: desk.write(text))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._drop()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.finish()
        else:
            super().keyPressEvent(event)
        # A key that the box has no use for must not reach the canvas as a command.
        event.accept()

    def focusNextPrevChild(self, forward: bool) -> bool:
        desk = self._desk
        self.finish()
        if desk is not None:
            self.entered.emit(lambda: desk.step_label(1 if forward else -1))
            self.begin(desk)
        return True

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self.finish()

    def _drop(self) -> None:
        if self._desk is not None:
            self._desk = None
            self._canvas.setFocus()
            self.hide()

    def _place(self) -> None:
        if self._desk is not None:
            lane = self._canvas.tier_lane(self._desk.tier.name)
            box = lane.between(*sorted(self._desk.selection)).intersected(lane.area.adjusted(-1, 0, 1, 0))
            width = max(box.width(), LEAST_WIDTH)
            left = min(
                max(lane.x(float(self._desk.selection.start)), lane.area.left()), lane.area.right() - width
            )
            self.setGeometry(QRectF(left, lane.area.top(), width, lane.area.height()).toRect())
