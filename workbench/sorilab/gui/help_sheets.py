"""The Help menu's two sheets: the keys that work now, and the messages so far."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDialog, QGridLayout, QMenu, QPlainTextEdit, QWidget

from sorilab.gui.widgets.buttons import key_names
from sorilab.gui.widgets.layout import column, row
from sorilab.gui.widgets.text import label

KEYS_A_COLUMN = 21


class KeySheet(QDialog):
    """Made from the actions themselves, so it cannot fall out of date."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setWindowTitle("Keys")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.keys = {
            action.text().replace("&", "").rstrip("…"): key_names(action)
            for action in window.findChildren(QAction)
            if action.shortcuts() and any(map(_is_in_view, action.associatedObjects()))
        }
        grid = QGridLayout()
        grid.setHorizontalSpacing(14)
        for place, (description, keys) in enumerate(self.keys.items()):
            group, line = divmod(place, KEYS_A_COLUMN)
            grid.addLayout(row(None, *(label(key, "key") for key in keys)), line, 2 * group)
            grid.addWidget(label(description), line, 2 * group + 1)
        self.setLayout(column(grid, None))


def _is_in_view(owner: object) -> bool:
    return isinstance(owner, QMenu) or (isinstance(owner, QWidget) and owner.isVisible())


class MessageSheet(QDialog):
    def __init__(self, window: QWidget, history: Sequence[tuple[str, str]]) -> None:
        super().__init__(window)
        self.setWindowTitle("Messages, the newest first")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        text = QPlainTextEdit(readOnly=True)
        text.setPlainText("\n\n".join(message for message, _ in reversed(history)) or "No messages so far.")
        self.setLayout(column(text))
        self.resize(820, 480)
