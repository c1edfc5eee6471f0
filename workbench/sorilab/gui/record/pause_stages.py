"""The stages between takes: a break, an alarm, the rig check and the summary."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel

from sorilab.gui.record.rig_check import RigGuide
from sorilab.gui.record.stage import PEDAL_KEYS, Act, Stage
from sorilab.gui.theme import theme
from sorilab.gui.widgets.buttons import Button
from sorilab.gui.widgets.empty_state import EmptyState
from sorilab.gui.widgets.layout import column, row
from sorilab.gui.widgets.text import Role, label, restyle
from sorilab.recording.sessions import Status
from sorilab.recording.sitting import Sitting
from sorilab.wording import counted

FIGURE_ROLES: dict[Status, Role] = {
    "good": "good",
    "flagged": "danger",
    "missing": "warning",
    "skipped": "muted",
}


class BreakStage(Stage):
    def __init__(self, sitting: Sitting, act: Act) -> None:
        super().__init__(sitting, act)
        go_on = Button(
            "Go on  (Space)", partial(act, sitting.press), key=PEDAL_KEYS, tip="Go on", primary=True
        )
        advice = "Nothing is being recorded. The checklist follows when you go on."
        self.fill(EmptyState("coffee-outline", "Break", advice, go_on))


class AlarmStage(Stage):
    def __init__(self, sitting: Sitting, act: Act) -> None:
        super().__init__(sitting, act)
        # Not the pedal: a foot that is still in its rhythm would clear the alarm unread.
        self.reconnect = Button(
            "Reconnect  (F5)", partial(act, sitting.reconnect), key="F5", tip="Reconnect", primary=True
        )
        self.message = EmptyState("alert-octagon-outline", "", "", self.reconnect)
        self.message.set_icon("alert-octagon-outline", "danger")
        self.fill(self.message)

    def refresh(self) -> None:
        failure = self.sitting.recorder.capture.failure
        if failure and not self.message.advice.text().startswith(failure):
            QApplication.beep()
            QApplication.alert(self)
        self.message.title.setText("Recording has stopped" if failure else "Reconnecting…")
        self.message.advice.setText(f"{failure}\nEverything that was captured is kept." if failure else "")
        self.setStyleSheet(f"#card {{ border: 3px solid {theme().danger}; }}" if failure else "")
        self.reconnect.setEnabled(bool(failure))


class RigCheckStage(Stage):
    def __init__(self, sitting: Sitting, act: Act) -> None:
        super().__init__(sitting, act)
        self.guide = RigGuide(partial(act, sitting.end_rig_check), partial(act, sitting.check_rig))
        self.fill((self.guide, 1), self.guide.progress)

    def tick(self) -> None:
        if checker := self.sitting.rig_checker:
            self.guide.follow(checker)

    def refresh(self) -> None:
        self.tick()


class SummaryStage(Stage):
    """What the session has and lacks, while the subject is still there."""

    def __init__(self, sitting: Sitting, act: Act, finish: Callable[[], object]) -> None:
        super().__init__(sitting, act)
        self.heading, self.faults = _centred("title"), _centred("muted")
        self.faults.setWordWrap(True)
        self.figures = {status: _centred(role) for status, role in FIGURE_ROLES.items()}
        tiles = row(
            None,
            *(column(figure, _centred("muted", status)) for status, figure in self.figures.items()),
            None,
        )
        for figure in self.figures.values():
            figure.setStyleSheet("font-size: 40px; font-weight: 600")
            figure.setMinimumWidth(130)
        self.go_on = Button("", partial(act, sitting.press), key=PEDAL_KEYS, tip="Go on", primary=True)
        self.retake = Button("Retake the last", partial(act, sitting.retake), key="R")
        self.finish = Button("End the session  (E)", finish, key="E", tip="End the session")
        self.fill(
            None,
            self.heading,
            tiles,
            self.faults,
            row(None, self.go_on, self.retake, self.finish, None),
            None,
        )
        self.body.setSpacing(16)

    def refresh(self) -> None:
        ledger = self.sitting.ledger
        counts, queue = ledger.counts(), ledger.retake_queue()
        for status, figure in self.figures.items():
            figure.setText(f"{counts[status]:,}")
            restyle(figure, "role", FIGURE_ROLES[status] if counts[status] else "muted")
        if not ledger.prompts or ledger.next_unread() is not None:
            heading, step = "The session so far", "Go on recording"
        elif queue:
            heading, step = (
                "Retake these while the subject is here",
                f"Retake {counted(len(queue), 'prompt')}",
            )
        else:
            heading, step = (
                "Checking the last takes…" if counts["checking"] else "The session is complete",
                "",
            )
        self.heading.setText(heading)
        self.faults.setText(
            ", ".join(f"{flag}: {count:,}" for flag, count in ledger.flag_counts().most_common())
        )
        self.go_on.setText(f"{step}  (Space)")
        self.go_on.setVisible(bool(step))
        self.retake.setVisible(self.sitting.last_take is not None and bool(ledger.prompts))
        restyle(self.finish, "primary", not step and not counts["checking"])


def _centred(role: Role, text: str = "") -> QLabel:
    widget = label(text, role)
    widget.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return widget
