"""Recording: the prompt, the verdict on the last take, and the operator's keys."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox

from sorilab.gui.record.prompter import Prompter
from sorilab.gui.record.reason import ReasonBar
from sorilab.gui.record.stage import PEDAL_KEYS, Act, Stage
from sorilab.gui.widgets.buttons import Button, shortcut
from sorilab.gui.widgets.layout import pane, row
from sorilab.gui.widgets.text import as_html, label, restyle
from sorilab.recording.sessions import take_status
from sorilab.recording.sitting import Sitting
from sorilab.wording import duration
from sorilab_projects.records.recordings import Recording

USUAL_REASONS = ["too hard to read", "the subject declined", "a mistake in the text", "good enough"]
ROLES = {"good": "good", "flagged": "danger", "checking": "muted"}


def verdict(recording: Recording) -> str:
    """One line on a take, with each fault's fix."""
    status, check = take_status(recording), recording.take.check if recording.take else None
    if status == "checking":
        return f"Checking {recording.name}…"
    if status == "flagged":
        advice = " ".join(finding.message for finding in check.findings[:2]) if check else ""
        return f"⚠ {recording.name}: {', '.join(recording.flags)}. {advice}"
    figures = [duration(recording.duration_s)]
    if check and check.snr_db is not None:
        figures.append(f"SNR {check.snr_db:.0f} dB")
    if check and check.carrier_hz is not None:
        figures.append(f"carrier {check.carrier_hz:,.0f} Hz")
    return f"✓ {recording.name} is good: {', '.join(figures)}."


class PromptStage(Stage):
    def __init__(self, sitting: Sitting, act: Act, play: Callable[[], object]) -> None:
        super().__init__(sitting, act)
        self.position, self.clock = label("", "muted"), label("", "muted")
        self.prompter = Prompter()
        self.verdict = label("", wrap=True)
        self.verdict.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 4)
        self.verdict.setAlignment(Qt.AlignmentFlag.AlignCenter)
        step = partial(self._button, act)
        self.record = step(
            "Record", sitting.press, PEDAL_KEYS, "record", "Record, or stop and go on", primary=True
        )
        self.record.setMinimumWidth(170)
        self.retake = step("Retake", sitting.retake, "R", "restore", "Retake the last prompt")
        self.back = step("Back", partial(self._move, -1), "Left; PgUp", "arrow-left", "Go back one prompt")
        self.skip = step("Skip…", self._ask_to_skip, "S", "debug-step-over", "Skip the prompt, with a reason")
        self.play = step("Play", play, "P", "play", "Play the take, or stop playing")
        self.pause = step("Break", sitting.take_break, "B", "coffee-outline", "Take a break")
        self.hands_free = QCheckBox("Hands-free")
        self.hands_free.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.hands_free.setToolTip("Silence ends each take, and the next starts by itself (H)")
        self.hands_free.toggled.connect(self._set_hands_free)
        keys = [self.retake, self.back, self.skip, self.play, self.pause]
        buttons = pane(row(self.record, *keys, None, self.hands_free))
        shortcut(self.hands_free, "H", "Hands-free on or off", self.hands_free.toggle)
        shortcut(buttons, "Right", "Go forward one prompt", partial(act, partial(self._move, 1)))
        shortcut(buttons, "C", "Go through the checklist", partial(act, sitting.realign))
        self.reason = ReasonBar(buttons, USUAL_REASONS, lambda reason: act(partial(sitting.skip, reason)))
        for prompted_only in (self.retake, self.back, self.skip, self.hands_free):
            prompted_only.setVisible(bool(sitting.ledger.prompts))
        self.fill(
            row(self.position, None, self.clock), (self.prompter, 1), self.verdict, buttons, self.reason
        )

    def enter(self) -> None:
        self.reason.dismiss()
        super().enter()

    def refresh(self) -> None:
        sitting = self.sitting
        ready = sitting.phase == "ready"
        self.prompter.follow(sitting)
        self.position.setText(self._position())
        self.record.setText(
            "Record  (Space)" if ready else "Stop, next  (Space)" if sitting.prompt else "Stop  (Space)"
        )
        self.record.set_icon("record" if ready else "stop")
        self.retake.setEnabled(not ready or sitting.last_take is not None)
        self.back.setEnabled(ready and sitting.place > 0)
        self.play.setEnabled(ready and sitting.take_in_view is not None)
        self.skip.setEnabled(ready)
        self.pause.setEnabled(ready)
        take = sitting.take_in_view
        self.verdict.setText(verdict(take) if take else "")
        self.verdict.setToolTip(as_html(self.verdict.text()))
        restyle(self.verdict, "role", ROLES[take_status(take)] if take else "muted")

    def tick(self) -> None:
        recorder = self.sitting.recorder
        self.clock.setText("" if recorder.started_s is None else f"● {duration(recorder.kept_s)}")

    def _position(self) -> str:
        sitting = self.sitting
        if sitting.prompt is None:
            return "Unprompted recording"
        takes = sitting.ledger.take_count(sitting.prompt.code) + (sitting.phase == "ready")
        parts = [f"Prompt {sitting.place + 1:,} of {len(sitting.ledger.prompts):,}"]
        parts += [f"code {sitting.prompt.code}"]
        parts += [f"take {takes}"] * (takes > 1)
        parts += [f"{len(sitting.retaking):,} left to retake"] if sitting.retaking else []
        return "  ·  ".join(parts)

    @staticmethod
    def _button(
        act: Act, text: str, step: Callable[[], object], key: str, icon: str, tip: str, primary: bool = False
    ) -> Button:
        button = Button(text, partial(act, step), key=key, icon=icon, tip=tip, primary=primary)
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        return button

    def _move(self, by: int) -> None:
        self.sitting.go_to(self.sitting.place + by)

    def _ask_to_skip(self) -> None:
        self.sitting.hold()
        self.reason.ask()

    def _set_hands_free(self, on: bool) -> None:
        self.sitting.hands_free = on
        self.sitting.hold()
