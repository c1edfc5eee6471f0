"""The Listen screen: tests and their builder, and the quick A/B player."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QTabWidget, QWidget

from sorilab.gui.listen.builder import Builder
from sorilab.gui.listen.listener_window import ListenerWindow
from sorilab.gui.listen.output_button import OutputButton
from sorilab.gui.listen.overview import Overview
from sorilab.gui.listen.quick_player import QuickPlayer
from sorilab.gui.screen import Screen
from sorilab.gui.widgets.buttons import Button
from sorilab.gui.widgets.empty_state import EmptyState
from sorilab.gui.widgets.layout import fill
from sorilab.gui.workspace import Reader, Workspace
from sorilab.listening.booklet import open_booklet
from sorilab.listening.sentences import speech_recordings
from sorilab_projects.records.listening import Kit, ListeningTest
from sorilab_projects.records.models import Model


class ListenScreen(Screen):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Listen")
        self.builder: Builder | None = None
        self._has_speech: bool | None = None
        self.listener_window: ListenerWindow | None = None
        self.new = Button("New test", self._build, key="Ctrl+T", icon="plus")
        self._reader = Reader(workspace)
        self.output = OutputButton(workspace)
        fill(self.header, self.output, self.new)
        self.first_test = Button("Build a test", self._build, icon="plus", primary=True)
        self._no_tests = EmptyState(
            "headphones",
            "No listening tests yet",
            "Build a blind MOS, A/B, MUSHRA or other test from clean, noisy and processed speech.",
            self.first_test,
        )
        self._no_speech = EmptyState(
            "headphones",
            "Nothing to listen to yet",
            "A listening test is built from the project's speech. Import or record some first.",
            Button("Import speech", lambda: workspace.go_to("project"), primary=True),
        )
        self.overview, self.quick_player = Overview(workspace), QuickPlayer(workspace)
        self.overview.sit_asked.connect(self._sit)
        self.overview.build_asked.connect(self._build)
        self._views = QStackedWidget()
        self._blank = QWidget()
        for view in (self._blank, self._no_tests, self._no_speech, self.overview):
            self._views.addWidget(view)
        self.tabs = QTabWidget()
        self.tabs.addTab(self._views, "Tests")
        self.tabs.addTab(self.quick_player, "Quick A/B player")
        self.tabs.currentChanged.connect(self._change_tab)
        self.body.addWidget(self.tabs, 1)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # or the first button would look chosen

    def refresh(self) -> None:
        if self.listener_window is not None:
            return  # Work in this thread could interrupt the listener's sound.
        self.new.setEnabled(self._has_speech is not False and self.builder is None)
        if self.tabs.currentWidget() is self.quick_player:
            self.quick_player.refresh()
        elif self.builder is None:
            self.overview.refresh()
            self._choose_view()
            self._reader.ask(lambda: bool(speech_recordings(self.project)), self._offer_building)

    def reveal(self, key: str) -> None:
        """Shows a test, or starts one for a model."""
        self.tabs.setCurrentWidget(self._views)
        if isinstance(model := self.project.find(key), Model):
            self._build()
            assert self.builder is not None
            self.builder.material.tick_model(model)
        else:
            self.overview.tests.select_keys([key])

    def busy(self) -> str:
        return "A listener is sitting a test." if self.listener_window is not None else ""

    def leave(self) -> None:
        self.quick_player.stop()

    def release(self) -> None:
        self.quick_player.stop()
        if self.builder is not None:
            self.builder.abandon()
        if self.listener_window is not None:
            self.listener_window.leave()

    def _offer_building(self, has_speech: bool) -> None:
        self._has_speech = has_speech
        self.new.setEnabled(has_speech and self.builder is None)
        self._choose_view()

    def _choose_view(self) -> None:
        """With no test, the page is blank until it is known whether there is speech."""
        empty = {None: self._blank, True: self._no_tests, False: self._no_speech}[self._has_speech]
        self._views.setCurrentWidget(self.builder or (self.overview if self.overview.tests.rows else empty))

    def _change_tab(self) -> None:
        self.quick_player.stop()
        self.refresh()

    def _build(self, model: ListeningTest | None = None, editing: bool = False) -> None:
        if self.builder is None:
            self.builder = Builder(self.workspace, model, editing)
            self.builder.ended.connect(self._end_building)
            self._views.addWidget(self.builder)
        self._views.setCurrentWidget(self.builder)
        self.tabs.setCurrentWidget(self._views)
        self.refresh()

    def _end_building(self, key: str) -> None:
        assert self.builder is not None
        self.builder.abandon()
        self._views.removeWidget(self.builder)
        self.builder.deleteLater()
        self.builder = None
        self.refresh()
        if key:
            self.overview.tests.select_keys([key])

    def _sit(self, source: ListeningTest | Kit, pilot: bool) -> None:
        """The main window hides, so that not even switching windows leads to the results."""
        booklet = open_booklet(self.project, source)
        self.listener_window = ListenerWindow(booklet, self.workspace.player, pilot=pilot, guarded=True)
        self.listener_window.left.connect(self._come_back)
        self.listener_window.showFullScreen()
        self.listener_window.activateWindow()
        self.window().hide()

    def _come_back(self) -> None:
        assert self.listener_window is not None
        self.listener_window.deleteLater()
        self.listener_window = None
        self.window().show()
        self.window().activateWindow()
        self.refresh()
