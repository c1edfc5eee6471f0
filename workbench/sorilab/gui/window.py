"""The main window: the rail, one screen at a time, notices and the jobs tray."""

from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QMainWindow, QMessageBox, QStackedWidget

from sorilab.failures import explain
from sorilab.gui.garbage import let_go_of_bulk
from sorilab.gui.menus import Menus
from sorilab.gui.notices import Notices
from sorilab.gui.preferences import preference, remember_project
from sorilab.gui.rail import Rail, build_screen
from sorilab.gui.screen import Screen
from sorilab.gui.theme import apply_theme
from sorilab.gui.tray import JobsTray
from sorilab.gui.welcome import Welcome
from sorilab.gui.widgets.layout import column, pane, row
from sorilab.gui.workspace import ScreenName, Workspace
from sorilab_projects import Project
from sorilab_projects.records.listening import Kit

# By then Qt has deleted the last project's screens.
LET_GO_AFTER_MS = 50


class Window(QMainWindow):
    _opened = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        apply_theme(preference("theme"))
        self.setWindowTitle("Sorilab")
        self.workspace: Workspace | None = None
        self.screens: dict[ScreenName, Screen] = {}
        self.current: ScreenName | None = None
        self._opener = ThreadPoolExecutor(1, "opener")
        self._opened.connect(self._show_opened, Qt.ConnectionType.QueuedConnection)
        self.rail = Rail()
        self.rail.chosen.connect(self._turn_to)
        self.rail.mark(None)
        self.tray = JobsTray()
        self.menus = Menus(self)
        self.welcome = Welcome(self.menus)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.welcome)
        stage = pane(column(self._stack))
        self.notices = Notices(stage)
        right = column((stage, 1), self.tray)
        whole = row(self.rail, (right, 1))
        for layout in (right, whole):
            layout.setSpacing(0)
        self.setCentralWidget(pane(whole))
        self.resize(1366, 720)

    def open_folder(self, folder: Path, *, new: bool = False) -> None:
        """Opens or creates a project. If that fails, the one that is open stays open.

        Recovering a long take may need minutes, so it happens in a thread.
        """
        if not self.isEnabled() or not self._may_close():
            return
        self.setEnabled(False)
        self.statusBar().showMessage(f"Opening {folder}…")
        self.statusBar().show()
        self._opener.submit(Project.create if new else Project.open, folder).add_done_callback(
            self._opened.emit
        )

    def show_project(self, project: Project) -> None:
        if self.workspace is not None:
            QTimer.singleShot(LET_GO_AFTER_MS, self, let_go_of_bulk)
        self._close_project()
        self.workspace = Workspace(project, self)
        self.workspace.changed.connect(self._refresh)
        self.workspace.noticed.connect(self.notices.post)
        self.workspace.navigated.connect(self.go_to)
        self.workspace.job_started.connect(self.tray.add)
        self.setWindowTitle(f"{project.name} – Sorilab")
        remember_project(project.root)
        self.go_to("listen" if _is_kit(project) else "project")
        if project.notices:
            self.notices.post("\n".join(project.notices), "warning")

    def go_to(self, name: ScreenName, key: str = "") -> None:
        assert self.workspace is not None
        self.rail.mark(self.current)
        if name != self.current:
            if self._is_busy():
                return
            if name not in self.screens:
                self.screens[name] = build_screen(name, self.workspace)
                self._stack.addWidget(self.screens[name])
            if self.current is not None:
                self.screens[self.current].leave()
            self.workspace.stop_playing()
            self.current = name
            self.rail.mark(name)
            self._stack.setCurrentWidget(self.screens[name])
        self._refresh()
        if key:
            self.screens[name].reveal(key)

    def report(self, error: BaseException) -> None:
        self.notices.post(explain(error), "error")

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self._may_close())
        if event.isAccepted():
            self._close_project()

    def _turn_to(self, name: ScreenName) -> None:
        self.notices.dismiss_news()
        self.go_to(name)

    def _show_opened(self, opening: Future[Project]) -> None:
        self.setEnabled(True)
        self.statusBar().hide()
        if error := opening.exception():
            self.report(error)
        else:
            self.show_project(opening.result())

    def _refresh(self) -> None:
        if self.current is not None:
            self.screens[self.current].refresh()

    def _is_busy(self) -> bool:
        reason = self.screens[self.current].busy() if self.current else ""
        if reason:
            self.notices.post(reason)
        return bool(reason)

    def _may_close(self) -> bool:
        if self._is_busy():
            return False
        jobs = self.workspace.running_jobs() if self.workspace else []
        if not jobs:
            return True
        question = "Closing the project cancels the jobs that are running. Close it all the same?"
        return QMessageBox.question(self, "Sorilab", question) == QMessageBox.StandardButton.Yes

    def _close_project(self) -> None:
        if self.workspace is None:
            return
        screens, self.screens, self.current = list(self.screens.values()), {}, None
        # One screen's failure must not keep the others from storing their work.
        for step in (*(screen.release for screen in screens), self.workspace.close):
            try:
                step()
            except Exception as error:
                self.report(error)
        for screen in screens:
            self._stack.removeWidget(screen)
            screen.deleteLater()
        self.workspace.deleteLater()
        self.workspace = None
        self.rail.mark(None)


def _is_kit(project: Project) -> bool:
    if not project.current(Kit):
        return False
    from sorilab.listening.booklet import carried_kits  # Most starts need none of the listening code.

    return bool(carried_kits(project))
