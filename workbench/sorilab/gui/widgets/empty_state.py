"""What a screen shows when it has nothing yet: what to do, and the buttons for it."""

from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

from sorilab.gui.theme import icon, theme, themes
from sorilab.gui.widgets.layout import column, row
from sorilab.gui.widgets.text import label


class EmptyState(QWidget):
    def __init__(self, icon_name: str, title: str, advice: str, *buttons: QWidget) -> None:
        super().__init__()
        self._icon = icon_name, "faint"
        self._picture = QLabel()
        self.title = label(title, "title")
        self.advice = label(advice, "muted", wrap=True)
        self.advice.setFixedWidth(520)
        for part in (self._picture, self.title, self.advice):
            part.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.body = column(self._picture, self.title, row(None, self.advice, None), row(None, *buttons, None))
        self.body.setSpacing(14)
        self.setLayout(column(None, self.body, None))
        self._paint()
        themes().changed.connect(self._paint)

    def set_icon(self, name: str, colour: Literal["faint", "good", "warning", "danger"] = "faint") -> None:
        self._icon = name, colour
        self._paint()

    def _paint(self) -> None:
        name, colour = self._icon
        self._picture.setPixmap(icon(name, getattr(theme(), colour)).pixmap(64, 64))
