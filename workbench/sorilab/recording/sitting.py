"""One sitting of a session: what each of the operator's keys does, and what comes next."""

from typing import Literal

from sorilab.recording.alignment import Answers
from sorilab.recording.monitor import FRAME_S
from sorilab.recording.recorder import Recorder
from sorilab.recording.rig_check import RigChecker, Verdict
from sorilab_projects import SorilabError
from sorilab_projects.records.prompts import Prompt
from sorilab_projects.records.recordings import Recording
from sorilab_projects.records.rigs import RigCheck
from sorilab_projects.records.sessions import Skip

Phase = Literal["alarm", "reconnecting", "recording", "rig check", "break", "summary", "checklist", "ready"]

# Hands-free: this much speech, then this much silence, ends a take. The next waits to be read first.
SPOKEN_S = 0.2
SILENT_S = 1.2
READING_S = 1.5
# A second press this soon is a pedal that bounces, and would leave the prompt unread.
BOUNCE_S = 0.3


class Sitting:
    """A key that means nothing in the present phase does nothing, so no slip can harm a take.

    Attributes:
        place: The prompt on the screen, as its place in the subject's order.
        retaking: The places of the flagged prompts that are still to come, while they are being retaken.
        last_take: The key of the take that was stopped last.
    """

    def __init__(self, recorder: Recorder) -> None:
        self.recorder, self.ledger = recorder, recorder.ledger
        self.hands_free = False
        self.rig_checker: RigChecker | None = None
        self.retaking: list[int] | None = None
        self.last_take: str | None = None
        unread = self.ledger.next_unread()
        self.place = unread or 0
        self._pause: Literal["break", "summary"] | None = (
            "summary" if self.ledger.prompts and unread is None else None
        )
        self._last_place: int | None = None
        self._spoken = self._alarm_seen = False
        self._next_take_s: float | None = None

    @property
    def phase(self) -> Phase:
        capture = self.recorder.capture
        if capture.failure:
            return "summary" if self._alarm_seen else "alarm"
        if capture.opened is None:
            return "reconnecting"
        if self.recorder.take:
            return "recording"
        if self.rig_checker:
            return "rig check"
        return self._pause or ("checklist" if self.recorder.aligner.due else "ready")

    @property
    def prompt(self) -> Prompt | None:
        return self.ledger.prompts[self.place] if self.ledger.prompts else None

    @property
    def speak(self) -> bool:
        """The subject's light. It says speak only while samples are really being kept."""
        return (
            self.phase == "recording"
            and self.recorder.started_s is not None
            and self.recorder.capture.delivering
        )

    @property
    def take_in_view(self) -> Recording | None:
        """The take that Play plays: the prompt's own if it has one, or else the one stopped last."""
        own = self.ledger.last_take(self.prompt.code) if self.prompt and self.phase == "ready" else None
        return own or self.ledger.takes.get(self.last_take or "")

    def press(self) -> None:
        """The one key, or the pedal: the obvious next thing."""
        phase, self._next_take_s = self.phase, None
        if phase == "ready":
            self._spoken = False
            self.recorder.monitor.clipped[:] = False
            self.recorder.start(self.prompt)
        elif phase == "recording" and (self.recorder.kept_s >= BOUNCE_S or self.recorder.capture.stalled):
            self._stop()
            self._advance()
            if self.hands_free and self.prompt:
                self._next_take_s = self.recorder.monitor.time_s + READING_S
        elif phase == "break":
            self._pause = None
        elif phase == "summary":
            self._go_on()
            self._alarm_seen = False

    def reconnect(self) -> None:
        """After an alarm. The prompt stays, and the checklist is asked, as after any break."""
        if self.phase == "alarm":
            self.rig_checker = None
            self.recorder.reconnect()
            self.recorder.aligner.due = self.recorder.aligner.due or "break"

    def retake(self) -> None:
        """During a take, rejects it and stays. After one, returns to its prompt. Both takes are kept."""
        self._next_take_s = None
        if self.phase == "recording":
            self._stop(rejected=True)
        elif self._last_place is not None:
            self.go_to(self._last_place)

    def go_to(self, place: int) -> None:
        if self.phase in ("ready", "summary") and 0 <= place < len(self.ledger.prompts):
            self.place, self._pause, self._next_take_s, self._alarm_seen = place, None, None, False

    def skip(self, reason: str) -> None:
        """Passes over the prompt. For a flagged one, that takes it out of the retake queue."""
        if self.phase != "ready" or self.prompt is None:
            return
        if not reason.strip():
            raise SorilabError("Skipping a prompt needs a reason.")
        session, code = self.recorder.session, self.prompt.code
        after = self.ledger.take_count(code)
        skip = Skip(
            session=session.key, prompt=code, reason=reason.strip(), after_take=after, made_from=(session.id,)
        )
        self.ledger.note_skip(skip := self.recorder.project.add(skip))
        self.recorder.keep(skip)
        self._advance()

    def hold(self) -> None:
        """Keeps hands-free recording from starting the next take. The one key starts it again."""
        self._next_take_s = None

    def take_break(self) -> None:
        """The head will have moved, so the checklist follows."""
        if self.phase in ("ready", "checklist", "summary"):
            self._pause, self._next_take_s = "break", None
            self.recorder.aligner.due = self.recorder.aligner.due or "break"

    def summarise(self) -> None:
        """It can be had after an alarm too, since the session may have to end there."""
        if self.phase != "recording":
            self.end_rig_check()
            self._pause, self._next_take_s, self.retaking = "summary", None, None
            self._alarm_seen = bool(self.recorder.capture.failure)

    def realign(self) -> None:
        if self.phase == "ready":
            self.recorder.aligner.due, self._next_take_s = "asked", None

    def complete_checklist(self, answers: Answers, *, new_reference: bool = False) -> None:
        aligner = self.recorder.aligner
        aligner.complete(answers, self.recorder.monitor.carrier_levels_db(), new_reference)
        self.recorder.keep(*filter(None, [aligner.reference]))

    def skip_checklist(self, reason: str, answers: Answers | None = None) -> None:
        self.recorder.aligner.skip(reason, answers, self.recorder.monitor.carrier_levels_db())

    def check_rig(self) -> None:
        if self.phase in ("ready", "checklist", "rig check"):
            self.rig_checker, self._next_take_s = (
                RigChecker(self.recorder.capture, self.recorder.monitor),
                None,
            )

    def end_rig_check(self) -> None:
        if self.rig_checker:
            self.rig_checker.cover(None)
        self.rig_checker = None

    def poll(self) -> list[Recording]:
        """Call it on a timer. Returns the takes that have been checked since the last call."""
        checked = self.recorder.poll()
        if self.phase == "rig check":
            self._follow_rig_check()
        elif self.hands_free and self.prompt:
            self._follow_voice()
        return checked

    def _stop(self, *, rejected: bool = False) -> None:
        assert self.recorder.take is not None
        self.last_take, self._last_place = self.recorder.take.key, self.place
        self.recorder.stop(rejected=rejected)

    def _advance(self) -> None:
        self._next_take_s = None
        if not self.ledger.prompts:
            return
        if self.retaking is None:
            following = self.ledger.next_unread(self.place + 1)
        else:
            self.retaking = [place for place in self.retaking if place != self.place]
            following = next(iter(self.retaking), None)
        if following is None:
            self._pause, self.retaking = "summary", None
        else:
            self.place = following

    def _go_on(self) -> None:
        """From the summary, to what is missing, or else through the retake queue."""
        if not self.ledger.prompts:
            self._pause = None
        elif (unread := self.ledger.next_unread(self.place)) is not None:
            self.go_to(unread)
        elif queue := self.ledger.retake_queue():
            self.retaking = queue
            self.go_to(queue[0])

    def _follow_voice(self) -> None:
        monitor, started_s = self.recorder.monitor, self.recorder.started_s
        if self.phase == "recording" and started_s is not None:
            speech = monitor.speech(monitor.time_s - started_s)
            self._spoken |= bool(speech.sum() * FRAME_S >= SPOKEN_S)
            if self._spoken and not speech[-round(SILENT_S / FRAME_S) :].any():
                self.press()
        elif self.phase != "ready":
            self._next_take_s = None
        elif self._next_take_s is not None and monitor.time_s >= self._next_take_s:
            self.press()

    def _follow_rig_check(self) -> None:
        if (checker := self.rig_checker) and not checker.result:
            checker.update()
            if checker.result:
                self._store_rig_check(checker.result)

    def _store_rig_check(self, verdict: Verdict) -> None:
        session, found = self.recorder.session, verdict._asdict()
        check = RigCheck(session=session.key, rig=session.rig, made_from=(session.id,), **found)
        self.recorder.keep(self.recorder.project.add(check))
