"""Buttons and keys. Every key made here shows in its tooltip and on the `?` sheet."""

from collections.abc import Callable

from PySide6.QtCore import QSize
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from sorilab.gui.theme import icon as themed_icon
from sorilab.gui.theme import theme, themes
from sorilab.gui.widgets.text import as_caption, as_html

ICON_PX = 16
# Qt sets a button's text right against its icon, so the icon brings its own gap.
BESIDE_TEXT = 1.25


def shortcut(owner: QWidget, key: str, description: str, slot: Callable[[], object]) -> QAction:
    """A key that works anywhere in the window while `owner` is shown and enabled.

    Several keys stand apart by `; `. A text field keeps the plain keys that are typed into it.
    """
    action = QAction(description, owner)
    action.setShortcuts(QKeySequence.listFromString(key) if key else [])
    action.triggered.connect(lambda: slot())
    owner.addAction(action)
    return action


def key_names(action: QAction) -> list[str]:
    return [key.toString(QKeySequence.SequenceFormat.NativeText) for key in action.shortcuts()]


class Button(QPushButton):
    """A push button. `primary` marks the screen's one obvious next action."""

    def __init__(
        self,
        text: str,
        slot: Callable[[], object] | None = None,
        *,
        key: str = "",
        icon: str = "",
        tip: str = "",
        primary: bool = False,
    ) -> None:
        super().__init__(as_caption(text))
        self.setAutoDefault(False)
        self.setProperty("primary", primary)
        self.setAccessibleName(text or tip)
        if slot is not None:
            self.clicked.connect(lambda: slot())
        if key:
            action = shortcut(self, key, tip or text.rstrip("…"), self.click)
            action.setAutoRepeat(False)
            tip = f"{action.text()} ({' or '.join(key_names(action))})"
        self.setToolTip(as_html(tip))
        self.set_icon(icon)
        themes().changed.connect(self._paint_icon)

    def setText(self, text: str) -> None:
        super().setText(text)
        self._paint_icon()

    def set_icon(self, name: str) -> None:
        self._icon = name
        self._paint_icon()

    def add_menu(self) -> QMenu:
        """Makes the button open a menu, and returns that to be filled."""
        menu = QMenu(self)
        self.setMenu(menu)
        self.setProperty("menu", True)
        return menu

    def _paint_icon(self) -> None:
        if self._icon:
            aspect = BESIDE_TEXT if self.text() else 1
            self.setIconSize(QSize(round(ICON_PX * aspect), ICON_PX))
            self.setIcon(
                themed_icon(self._icon, theme().on_accent if self.property("primary") else None, aspect)
            )
