"""The menu bar."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QUrl
from PySide6.QtGui import QAction, QActionGroup, QDesktopServices

from sorilab.gui.help_sheets import KeySheet, MessageSheet
from sorilab.gui.preferences import preference, recent_projects, set_preference
from sorilab.gui.theme import apply_theme
from sorilab.gui.widgets.buttons import shortcut
from sorilab.gui.widgets.dialogs import choose_folder, choose_new_path
from sorilab.gui.widgets.text import as_caption
from sorilab.home import user_folder

if TYPE_CHECKING:
    from sorilab.gui.window import Window

THEME_CHOICES = {"": "&System theme", "light": "&Light theme", "dark": "&Dark theme"}


class Menus:
    def __init__(self, window: "Window") -> None:
        self.window = window
        file = window.menuBar().addMenu("&File")
        shortcut(file, "Ctrl+N", "&New project…", self.new_project)
        shortcut(file, "Ctrl+O", "&Open project…", self.open_project)
        self.recent = file.addMenu("Open &recent")
        self.recent.aboutToShow.connect(self._list_recent)
        file.addSeparator()
        shortcut(file, "Ctrl+Q", "&Quit", window.close)

        view = window.menuBar().addMenu("&View")
        group = QActionGroup(view)
        self.themes: dict[str, QAction] = {}
        for name, caption in THEME_CHOICES.items():
            action = self.themes[name] = shortcut(view, "", caption, partial(_choose_theme, name))
            action.setCheckable(True)
            action.setChecked(name == preference("theme"))
            group.addAction(action)

        assistance = window.menuBar().addMenu("&Help")
        shortcut(assistance, "?; F1", "&Keys", lambda: KeySheet(window).show())
        shortcut(assistance, "", "&Messages", lambda: MessageSheet(window, window.notices.history).show())
        shortcut(assistance, "", "Show the &log's folder", _show_user_folder)

    def new_project(self) -> None:
        if folder := choose_new_path(self.window, "Name the new project's folder", "New project"):
            self.window.open_folder(folder, new=True)

    def open_project(self) -> None:
        if folder := choose_folder(self.window, "Open a project's folder"):
            self.window.open_folder(folder)

    def _list_recent(self) -> None:
        self.recent.clear()
        for folder in recent_projects():
            shortcut(self.recent, "", as_caption(str(folder)), partial(self.window.open_folder, folder))
        if self.recent.isEmpty():
            self.recent.addAction("None yet").setEnabled(False)


def _choose_theme(name: str) -> None:
    set_preference("theme", name)
    apply_theme(name)


def _show_user_folder() -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(user_folder()))
