"""The Project screen: the corpus at a glance, and everything that it holds."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QLineEdit, QStackedWidget, QTabWidget

from sorilab.corpus.status import Status, disk_bytes, status
from sorilab.gui.project.details import Details
from sorilab.gui.project.pages import Page, ProductsPage, SessionsPage, TrashPage
from sorilab.gui.project.recordings_page import RecordingsPage
from sorilab.gui.project.subjects_page import SubjectsPage
from sorilab.gui.project.tiles import Tiles
from sorilab.gui.project.transfers import Transfers
from sorilab.gui.screen import Screen
from sorilab.gui.widgets.buttons import Button, shortcut
from sorilab.gui.widgets.empty_state import EmptyState
from sorilab.gui.widgets.layout import column, fill, pane, row
from sorilab.gui.workspace import Reader, Workspace


class ProjectScreen(Screen):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Project")
        self.setAcceptDrops(True)
        self.subtitle.setText(f"{self.project.root}{'' if self.project.writable else '  (read-only)'}")
        self.state: Status | None = None
        self._reader = Reader(workspace)
        self.transfers = transfers = Transfers(self, workspace)
        fill(self.header, transfers.more_button(), *transfers.import_buttons(keys=True))

        self.tiles = Tiles()
        # Measuring every file competes with painting the table, so it waits for that.
        self._measurer = QTimer(self, interval=300, singleShot=True)
        self._measurer.timeout.connect(self._measure_disk)
        self.search = QLineEdit(
            placeholderText="Search names, subjects, text and flags", clearButtonEnabled=True
        )
        self.search.setFixedWidth(320)
        self.search.textChanged.connect(self._filter)
        shortcut(self.search, "Ctrl+F", "Search", self.search.setFocus)
        self.details = Details(workspace)
        self.recordings = RecordingsPage(workspace, transfers, self.details.toggle_playing)
        self.subjects = SubjectsPage(workspace, transfers)
        self.products = ProductsPage(workspace)
        self.trash = TrashPage(workspace)
        self.tabs = QTabWidget()
        self.tabs.setCornerWidget(pane(row(self.search)))
        for page in (self.recordings, self.subjects, SessionsPage(workspace), self.products, self.trash):
            self.tabs.addTab(page, page.table.accessibleName())
            page.table.selection_changed.connect(self._describe)
        self.tabs.currentChanged.connect(self._turn_page)

        self.empty = EmptyState(
            "folder-music-outline",
            "This project has no recordings yet",
            "Import speech or noise, or drop files and folders here. Each folder's name becomes the "
            "speaker of the files in it. Or record a subject.",
            *transfers.import_buttons(keys=False),
            Button("Record a subject", lambda: workspace.go_to("record"), icon="microphone-outline"),
        )
        self._stack = QStackedWidget()
        self._stack.addWidget(pane(column(self.tiles, (row((self.tabs, 1), self.details), 1))))
        self._stack.addWidget(self.empty)
        self.body.addWidget(self._stack, 1)

    @property
    def page(self) -> Page[Any]:
        page = self.tabs.currentWidget()
        assert isinstance(page, Page)
        return page

    def refresh(self) -> None:
        self._reader.ask(partial(status, self.project), self._show)

    def reveal(self, key: str) -> None:
        self.tabs.setCurrentWidget(self.recordings)
        self.search.clear()
        self.recordings.table.select_keys([key])

    def leave(self) -> None:
        self.details.stop()

    def release(self) -> None:
        self._measurer.stop()
        self.details.stop()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        event.acceptProposedAction()
        self.transfers.ask_to_import(
            [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        )

    def _show(self, state: Status) -> None:
        first, self.state = self.state is None, state
        anything = state.recordings or state.subjects or self.project.trashed() or self.products.things(state)
        self._stack.setCurrentIndex(0 if anything else 1)
        self.tiles.show_state(state)
        self._turn_page()
        if first and self.isVisible():
            self.page.table.setFocus()
        if first and (damage := self.project.damaged()):
            self.workspace.notify("\n".join(damage), "warning")
        self._measurer.start()

    def _measure_disk(self) -> None:
        self.workspace.background(lambda: disk_bytes(self.project), self.tiles.show_disk_use)

    def _turn_page(self) -> None:
        if self.state is not None:
            self.page.show_state(self.state)
            self._filter()
            self._describe()

    def _filter(self) -> None:
        self.page.set_filter(self.search.text())

    def _describe(self) -> None:
        if self.state is not None:
            chosen = self.page.table.selected_row()
            self.details.show_record(chosen and self.page.whole(chosen), self.state)
