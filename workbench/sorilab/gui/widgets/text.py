"""Text on screen. Qt reads any string that looks like HTML as HTML, so users' text goes through here."""

import html
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

Role = Literal["", "title", "heading", "muted", "good", "warning", "danger", "badge", "key"]


def label(text: str = "", role: Role = "", *, wrap: bool = False) -> QLabel:
    """A label that shows its text literally, now and after any `setText`."""
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setProperty("role", role)
    widget.setWordWrap(wrap)
    return widget


class ElidedLabel(QLabel):
    """One literal line that never widens the window, and ends in “…” where it does not fit."""

    def __init__(self, role: Role = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        fitting = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), fitting)


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Changes a property that the style sheet selects on, such as a label's `role`."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def as_html(text: str) -> str:
    """For tooltips and plot labels, which take only HTML."""
    return f'<span style="white-space: pre-wrap">{html.escape(text)}</span>' if text else ""


def as_caption(text: str) -> str:
    """For buttons, tabs and menus, where `&` would mark a shortcut."""
    return text.replace("&", "&&")
