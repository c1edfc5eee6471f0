"""The six screens, and the rail that leads to them."""

from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QFrame, QToolButton, QVBoxLayout

from sorilab.gui.screen import Screen
from sorilab.gui.theme import icon, themes
from sorilab.gui.widgets.buttons import key_names, shortcut
from sorilab.gui.workspace import ScreenName, Workspace

ICONS: dict[ScreenName, str] = {
    "project": "folder-outline",
    "record": "microphone-outline",
    "label": "tag-outline",
    "train": "chart-bell-curve-cumulative",
    "listen": "headphones",
    "results": "poll",
}


def build_screen(name: ScreenName, workspace: Workspace) -> Screen:
    """A screen is imported only when it is first wanted, which keeps the start quick."""
    match name:
        case "project":
            from sorilab.gui.project.screen import ProjectScreen

            return ProjectScreen(workspace)
        case "record":
            from sorilab.gui.record.screen import RecordScreen

            return RecordScreen(workspace)
        case "label":
            from sorilab.gui.label.screen import LabelScreen

            return LabelScreen(workspace)
        case "train":
            from sorilab.gui.train.screen import TrainScreen

            return TrainScreen(workspace)
        case "listen":
            from sorilab.gui.listen.screen import ListenScreen

            return ListenScreen(workspace)
        case "results":
            from sorilab.gui.results.screen import ResultsScreen

            return ResultsScreen(workspace)


class Rail(QFrame):
    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("rail")
        self.buttons: dict[ScreenName, QToolButton] = {}
        column = QVBoxLayout(self)
        column.setContentsMargins(6, 8, 6, 8)
        column.setSpacing(4)
        for number, name in enumerate(ICONS, 1):
            button = self.buttons[name] = QToolButton()
            button.setCheckable(True)
            button.setText(name.title())
            button.setIconSize(QSize(24, 24))
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            button.setFixedWidth(66)
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            button.clicked.connect(partial(self._choose, name))
            action = shortcut(self, f"Ctrl+{number}", f"Go to {name.title()}", button.click)
            button.setToolTip(f"{name.title()} ({key_names(action)[0]})")
            column.addWidget(button)
        column.addStretch()
        self._paint_icons()
        themes().changed.connect(self._paint_icons)

    def mark(self, current: ScreenName | None) -> None:
        for name, button in self.buttons.items():
            button.setChecked(name == current)
            button.setEnabled(current is not None)

    def _choose(self, name: ScreenName, _checked: bool = False) -> None:
        self.chosen.emit(name)

    def _paint_icons(self) -> None:
        for name, button in self.buttons.items():
            button.setIcon(icon(ICONS[name]))
