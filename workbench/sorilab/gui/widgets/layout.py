"""Rows, columns and cards with the window's spacing."""

from typing import TypeVar

from PySide6.QtWidgets import QBoxLayout, QFrame, QHBoxLayout, QLayout, QVBoxLayout, QWidget

from sorilab.gui.widgets.text import label

Box = TypeVar("Box", bound=QBoxLayout)
# None is empty space that stretches. A pair gives its part a share of the spare room.
Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None

SPACING = 8


def row(*parts: Part) -> QHBoxLayout:
    return fill(QHBoxLayout(), *parts)


def column(*parts: Part) -> QVBoxLayout:
    return fill(QVBoxLayout(), *parts)


def fill(box: Box, *parts: Part) -> Box:
    box.setSpacing(SPACING)
    for part in parts:
        item, share = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item, share)
        else:
            box.addWidget(item, share)
    return box


def pane(layout: QLayout, widget: QWidget | None = None, *, top: int = 0) -> QWidget:
    """A layout with no margin, for a splitter, a stack or hiding. It goes into `widget`, or a new one."""
    widget = widget or QWidget()
    layout.setContentsMargins(0, top, 0, 0)
    widget.setLayout(layout)
    return widget


def page(layout: QLayout, widget: QWidget | None = None) -> QWidget:
    """A pane under a bar of tabs."""
    return pane(layout, widget, top=SPACING)


class Card(QFrame):
    """A panel with a heading. Add more to `body`."""

    def __init__(self, heading: str = "", *parts: Part) -> None:
        super().__init__()
        self.setObjectName("card")
        self.body = QVBoxLayout(self)
        self.body.setContentsMargins(12, 10, 12, 12)
        fill(self.body, *([label(heading, "heading")] if heading else []), *parts)
