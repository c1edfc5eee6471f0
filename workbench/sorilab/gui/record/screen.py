"""The Record screen: set a session up, open its device, run it, and close it."""

from collections.abc import Callable
from functools import cache, partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QStackedWidget

from sorilab.failures import explain
from sorilab.gui.record.live import LivePage
from sorilab.gui.record.prompter import second_screen
from sorilab.gui.record.rig_check import RigCheckPage
from sorilab.gui.record.setup import SetupPage
from sorilab.gui.record.signals import Signals
from sorilab.gui.screen import Screen
from sorilab.gui.widgets.buttons import Button
from sorilab.gui.widgets.layout import pane, row
from sorilab.gui.widgets.text import label
from sorilab.gui.workspace import Workspace
from sorilab.recording.mirror import open_mirror
from sorilab.recording.recorder import Recorder
from sorilab.recording.sitting import Sitting
from sorilab.wording import counted
from sorilab_devices.capture.handle import Capture
from sorilab_projects.records.rigs import Rig
from sorilab_projects.records.sessions import Session

OPENING_POLL_MS = 20


class RecordScreen(Screen):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Record")
        self.live: LivePage | None = None
        self.rig_check: RigCheckPage | None = None
        self.setup = SetupPage(
            workspace,
            lambda session: self._open(session.rig, partial(self._begin, session)),
            lambda rig: self._open(rig, self._check_rig),
        )
        self._pages = QStackedWidget()
        self._pages.addWidget(self.setup)
        self.body.addWidget(self._pages, 1)
        self.simulated = label("Simulated", "badge")
        subject = Button(
            "Subject's window", self._toggle_subject_window, key="Ctrl+U", icon="monitor-account"
        )
        self.finish = Button(
            "Finish…", self._summarise, key="Ctrl+E", icon="flag-checkered", tip="Summary and end"
        )
        for button in (subject, self.finish):
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._live_header = pane(row(self.simulated, subject, self.finish))
        self._live_header.hide()
        self.header.addWidget(self._live_header)
        self._opening: tuple[Callable[[Capture], object], Capture] | None = None
        self._timer = QTimer(self, interval=OPENING_POLL_MS)
        self._timer.timeout.connect(self._watch_opening)

    def refresh(self) -> None:
        if self.live is None:
            self.setup.refresh()

    def busy(self) -> str:
        recording = self.live is not None and self.live.sitting.phase == "recording"
        return "A take is being recorded. Stop it first." if recording else ""

    def leave(self) -> None:
        if self.live:
            self.live.sitting.hold()
        self._end_rig_check()

    def release(self) -> None:
        self._timer.stop()
        if self._opening:
            self._opening[1].close()
        self._end_rig_check()
        if self.live:
            self.live.stop()
            self.live.sitting.recorder.close()

    def _open(self, rig: Rig, use: Callable[[Signals, Capture], object]) -> None:
        """The scopes are slow to make, so that is done while the device opens."""
        signals = cache(partial(Signals, rig.channel_names))
        QTimer.singleShot(OPENING_POLL_MS, self, lambda: signals())
        self._opening = lambda capture: use(signals(), capture), Capture(self.project.root, rig)
        self.setup.wait(f"Opening {rig.device}…")
        self._timer.start()

    def _watch_opening(self) -> None:
        assert self._opening is not None
        use, capture = self._opening
        capture.poll()
        if capture.opened is None and not capture.failure:
            return
        self._timer.stop()
        try:
            capture.require_open()
            use(capture)
        except Exception as error:
            self._give_up(explain(error))

    def _give_up(self, problem: str) -> None:
        assert self._opening is not None
        self.workspace.background(self._opening[1].close)
        self._opening = None
        self.setup.wait("", problem=problem)

    def _check_rig(self, signals: Signals, capture: Capture) -> None:
        self._opening = None
        self.rig_check = RigCheckPage(capture, signals, self._end_rig_check)
        self._pages.setCurrentIndex(self._pages.addWidget(self.rig_check))
        self.subtitle.setText(f"The {capture.rig.name} rig on {capture.rig.device}")

    def _end_rig_check(self) -> None:
        page, self.rig_check = self.rig_check, None
        if page is not None:
            self._remove(page, "Closing the device…")
            failure = page.capture.failure
            self.workspace.background(page.capture.close, lambda _: self.setup.wait("", problem=failure))

    def _remove(self, page: LivePage | RigCheckPage, meanwhile: str) -> None:
        page.stop()
        self._pages.removeWidget(page)
        page.deleteLater()
        self.subtitle.clear()
        self.setup.wait(meanwhile)

    def _begin(self, session: Session, signals: Signals, capture: Capture) -> None:
        folder = self.setup.rig.mirror.text().strip()

        def prepare() -> Recorder | str:
            """A session of many takes, or a mirror on a slow disk, takes a while to read."""
            try:
                return Recorder(
                    self.project, session, capture, open_mirror(self.project, folder) if folder else None
                )
            except Exception as error:
                return explain(error)

        self.workspace.background(
            prepare,
            lambda made: self._give_up(made) if isinstance(made, str) else self._go_live(made, signals),
        )

    def _go_live(self, recorder: Recorder, signals: Signals) -> None:
        self._opening = None
        session = recorder.session
        self.live = LivePage(self.workspace, Sitting(recorder), signals, self._end)
        self._pages.addWidget(self.live)
        self._pages.setCurrentWidget(self.live)
        self.subtitle.setText(f"{session.name}  ·  the {session.rig.name} rig on {session.rig.device}")
        self.simulated.setVisible(session.simulated)
        self._live_header.show()
        self.live.start()
        if second_screen(self):
            self.live.subject_window.present()

    def _toggle_subject_window(self) -> None:
        if self.live and self.live.subject_window.isVisible():
            self.live.subject_window.hide()
        elif self.live:
            self.live.subject_window.present()

    def _summarise(self) -> None:
        if reason := self.busy():
            self.workspace.notify(reason)
        elif self.live:
            self.live.act(self.live.sitting.summarise)

    def _end(self) -> None:
        """The last takes may still be saving, which for a take of hours is minutes."""
        assert self.live is not None
        live, self.live = self.live, None
        self._remove(live, "Saving the last takes…")
        self._live_header.hide()
        recorder = live.sitting.recorder
        self.workspace.background(
            recorder.close, partial(self._ended, recorder), lambda _: self.setup.wait("")
        )

    def _ended(self, recorder: Recorder, _checked: object) -> None:
        self.setup.wait("", problem=" ".join(recorder.warnings))
        self.setup.refresh()
        counts = ", ".join(f"{count:,} {status}" for status, count in recorder.ledger.counts().items())
        takes = counted(len(recorder.ledger.takes), "take")
        self.workspace.notify(
            f"{recorder.session.name} has {takes}{'. Prompts: ' + counts if recorder.ledger.prompts else ''}."
        )
