"""Text on screen. Qt reads any string that looks like HTML as HTML, so users' text goes through here."""

import html
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

Role = Literal["", "title", "heading", "muted", "good", "warning", "danger", "badge", "key"]


def label(text: str = "", role: Role = "", *, wrap: bool = False) -> QLabel:
    """A label that shows its text literally, now and after any `setText`."""
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setProperty("role", role)
    widget.setWordWrap(wrap)
    return widget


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
