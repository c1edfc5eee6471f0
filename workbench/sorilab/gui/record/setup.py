"""Before a session: three choices and one button, with the sessions so far below."""

from collections import Counter
from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from sorilab.gui.record.rig_card import RigCard
from sorilab.gui.record.setup_cards import UNPROMPTED, PromptsCard, SubjectCard
from sorilab.gui.widgets.buttons import Button
from sorilab.gui.widgets.empty_state import EmptyState
from sorilab.gui.widgets.layout import Card, column, pane, row
from sorilab.gui.widgets.table import Column, Table
from sorilab.gui.widgets.text import as_caption, label, restyle
from sorilab.gui.workspace import Reader, Workspace
from sorilab.recording.sessions import new_session, prompts_done
from sorilab.wording import counted, moment
from sorilab_projects.records.prompts import PromptList
from sorilab_projects.records.rigs import Rig
from sorilab_projects.records.sessions import Session

FIRST_ADVICE = (
    "Make the three choices above, and start. A checklist puts the subject in place, and then one key "
    "records each prompt. To practise with no hardware, choose the simulated device."
)


class SetupPage(QWidget):
    def __init__(
        self, workspace: Workspace, start: Callable[[Session], object], check: Callable[[Rig], object]
    ) -> None:
        super().__init__()
        self._project, self._start, self._check = workspace.project, start, check
        self._reader = Reader(workspace)
        self._sessions: list[Session] = []
        self._lists: dict[str | None, PromptList] = {}
        self._done: Counter[str] | None = None
        self._waiting = self._problem = ""
        self.subject, self.prompts, self.rig = (
            SubjectCard(workspace),
            PromptsCard(workspace),
            RigCard(workspace),
        )
        self.subject.changed.connect(self._follow_choice)
        self.prompts.changed.connect(self._follow_choice)
        self.rig.changed.connect(self._describe)
        self.start = Button(
            "", self._start_or_resume, key="Ctrl+Return", icon="record", tip="Start", primary=True
        )
        self.start.setMinimumSize(200, 38)
        self.start_anew = Button("Start a new session", self._start_new)
        self.check = Button("Check the rig", self._check_rig, key="Ctrl+G", icon="tune-vertical")
        self.status = label("", "muted", wrap=True)
        columns: list[Column[Session]] = [
            Column("Session", lambda session: session.name),
            Column(
                "Prompts", lambda session: one.name if (one := self._lists.get(session.prompts)) else "none"
            ),
            Column("Done", self._progress),
            Column("Rig", lambda session: " on ".join(filter(None, [session.rig.name, session.rig.device]))),
            Column("Data", lambda session: "simulated" if session.simulated else "real"),
            Column("Date", lambda session: moment(session.created), stretch=True),
        ]
        self.table = Table("Sessions", columns, key=lambda session: session.key)
        self.table.clicked.connect(self._adopt_selected)
        self.table.row_activated.connect(self._adopt)
        self._history = Card("Sessions", (self.table, 1))
        self._no_history = EmptyState("microphone-outline", "No sessions yet", FIRST_ADVICE)
        cards = row((self.subject, 3), (self.prompts, 4), (self.rig, 5))
        pane(
            layout := column(
                cards,
                row(self.start, self.start_anew, (self.status, 1), self.check),
                (self._history, 1),
                (self._no_history, 1),
            ),
            self,
        )
        layout.setSpacing(12)

    def refresh(self) -> None:
        self._sessions = self._project.current(Session)[::-1]
        self._lists = {one.id: one for one in self._project.versions(PromptList)}
        self._history.setVisible(bool(self._sessions))
        self._no_history.setVisible(not self._sessions)
        self.subject.refresh()
        self.prompts.refresh()
        self._describe()
        self.rig.refresh()
        if self._sessions:
            self._reader.ask(partial(prompts_done, self._project), self._show_sessions)

    def _show_sessions(self, done: Counter[str]) -> None:
        self._done = done
        self.table.set_rows(self._sessions)
        latest = next(iter(self._sessions), None)
        listed = self._lists.get(latest.prompts) if latest and not latest.simulated else None
        if latest and listed and done[latest.key] < listed.count and not self.subject.chooser.key:
            self._adopt(latest)
        self._describe()

    def wait(self, message: str, problem: str = "") -> None:
        """Nothing can start while there is a `message`."""
        self._waiting, self._problem = message, problem
        self._show_status()

    def _progress(self, session: Session) -> str:
        if self._done is None:
            return "…"
        listed, done = self._lists.get(session.prompts), self._done[session.key]
        return f"{done:,} of {listed.count:,}" if listed else counted(done, "take")

    def _earlier(self) -> Session | None:
        """The session that these choices go on with: the one picked in the table, or else the newest."""
        device, listed = self.rig.devices.value, self.prompts.chooser.key
        for session in (*self.table.selected_rows(), *self._sessions):
            alike = (session.subject, session.prompts or UNPROMPTED) == (self.subject.chooser.key, listed)
            if alike and (device is None or device.simulated == session.simulated):
                return session
        return None

    def _adopt_selected(self) -> None:
        if session := self.table.selected_row():
            self._adopt(session)

    def _adopt(self, session: Session) -> None:
        self.subject.chooser.choose(session.subject)
        self.prompts.chooser.choose(session.prompts or UNPROMPTED)
        self.rig.adopt(session)

    def _follow_choice(self) -> None:
        if (earlier := self._earlier()) and not earlier.simulated:
            self.rig.adopt(earlier)
        self._describe()

    def _describe(self) -> None:
        self.subject.describe()
        self.prompts.describe(self.subject.chooser.value)
        self.rig.describe()
        self._show_status()

    def _show_status(self) -> None:
        earlier = self._earlier()
        lacking = ""
        if self.subject.chooser.value is None:
            lacking = "Add or choose a subject."
        elif self.rig.rig() is None:
            lacking = "Choose the device to record from."
        caption = f"Resume {earlier.name} ({self._progress(earlier)})" if earlier else "Start the session"
        self.start.setText(as_caption(caption))
        self.start_anew.setVisible(earlier is not None)
        for button in (self.start, self.start_anew):
            button.setEnabled(not lacking and not self._waiting)
        self.check.setEnabled(self.rig.rig() is not None and not self._waiting)
        self.status.setText(self._waiting or self._problem or lacking)
        restyle(self.status, "role", "danger" if self._problem else "muted")

    def _check_rig(self) -> None:
        if rig := self.rig.rig():
            self.rig.remember()
            self._check(rig)

    def _start_or_resume(self) -> None:
        if earlier := self._earlier():
            self.rig.remember()
            self._start(earlier.replace(rig=self.rig.rig(), checklist=self.rig.checklists.value))
        else:
            self._start_new()

    def _start_new(self) -> None:
        subject, rig = self.subject.chooser.value, self.rig.rig()
        if subject and rig:
            self.rig.remember()
            seed, checklist = self.prompts.chosen_seed(), self.rig.checklists.value
            self._start(
                new_session(
                    self._project, subject, rig, self.prompts.prompts(), seed=seed, checklist=checklist
                )
            )
