"""Starting a session, and knowing from its takes and skips how far it has come."""

from collections import Counter
from typing import Literal

from msgspec import Struct

from sorilab.corpus.lookup import normal
from sorilab.recording.profiles import usual_checklist
from sorilab.recording.prompts import in_order
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.checklists import Checklist
from sorilab_projects.records.prompts import Prompt, PromptList
from sorilab_projects.records.recordings import Recording
from sorilab_projects.records.rigs import Rig
from sorilab_projects.records.sessions import INTERRUPTED, NOT_CHECKED, Session, Skip
from sorilab_projects.records.subjects import Subject

Status = Literal["good", "flagged", "checking", "skipped", "missing"]


def store_subject(project: Project, subject: Subject) -> Subject:
    """Adds a subject, or stores an edit. Two people under one pseudonym would share their takes' names."""
    name = normal(subject.name)
    if not name:
        raise SorilabError("A subject needs a name. Use a pseudonym, such as S01.")
    if any(
        one.name.casefold() == name.casefold() and one.key != subject.key for one in project.current(Subject)
    ):
        raise SorilabError(f"There is a subject called {name} already. Choose them, or use another name.")
    named = subject.replace(name=name)
    return project.settle(named) if project.find(subject.id) else project.add(named)


def new_session(
    project: Project,
    subject: Subject,
    rig: Rig,
    prompts: PromptList | None = None,
    *,
    seed: int | None = None,
    checklist: Checklist | None = None,
) -> Session:
    """The subject's next session. A `Recorder` stores it once the device has opened."""
    taken = {session.name for session in project.versions(Session)}
    number = next(n for n in range(1, len(taken) + 2) if f"{subject.name}_s{n}" not in taken)
    return Session(
        name=f"{subject.name}_s{number}",
        subject=subject.key,
        prompts=prompts.id if prompts else None,
        seed=seed,
        rig=rig,
        checklist=checklist or usual_checklist(rig),
        made_from=(subject.id, prompts.id) if prompts else (subject.id,),
    )


def store_session(project: Project, session: Session, simulated: bool) -> Session:
    """Stores a new session, or the next version of one that goes on with another rig or checklist."""
    if (subject := project.latest(Subject, session.subject)).simulated and not simulated:
        raise SorilabError(f"{subject.name} is a simulated subject. Add a new subject for real takes.")
    if project.find(session.id) is None:
        return project.add(session.replace(simulated=simulated))
    stored = project.latest(Session, session.key)
    if stored.simulated != simulated:
        kind = "simulated" if stored.simulated else "real"
        raise SorilabError(
            f"The takes of {stored.name} are {kind}. Choose a {kind} device, or a new session."
        )
    if stored.rig.sample_format != session.rig.sample_format:
        raise SorilabError(
            f"{stored.name} has {stored.rig.sample_format}. Choose such a rig, or a new session."
        )
    if (stored.rig, stored.checklist) == (session.rig, session.checklist):
        return stored
    return project.settle(stored, rig=session.rig, checklist=session.checklist)


class _TakeBrief(Struct, frozen=True, gc=False):
    session: str
    prompt: str
    number: int


class _RecordingBrief(Struct, frozen=True, gc=False):
    flags: tuple[str, ...]
    take: _TakeBrief | None


def prompts_done(project: Project) -> Counter[str]:
    """For each session's key, its `Ledger.done_count`; unprompted, how many takes. It builds no take."""
    takes = [(one.take, one.flags) for one in project.briefs(Recording, _RecordingBrief) if one.take]
    takes.sort(key=lambda pair: pair[0].number)
    last = {(take.session, take.prompt or take.number): (take, flags) for take, flags in takes}
    done = {key for key, (take, flags) in last.items() if not take.prompt or flags in ((), (NOT_CHECKED,))}
    for skip in project.current(Skip):
        key = (skip.session, skip.prompt)
        if key not in last or skip.after_take >= last[key][0].number:
            done.add(key)
    return Counter(session for session, _ in done)


class Ledger:
    """The state of each prompt of a session. It reads the project once, and is then told of changes.

    The last take of a prompt is the one that counts: a retake may be there because the first was misread.
    """

    def __init__(self, project: Project, session: Session) -> None:
        listed = (
            project.rows(project.get(PromptList, session.prompts), "prompts", Prompt)
            if session.prompts
            else []
        )
        self.prompts = in_order(listed, session.seed)
        self.takes: dict[str, Recording] = {}
        """Every take of the session by its key, oldest first."""
        self._last: dict[str, Recording] = {}
        self.skips: dict[str, Skip] = {}
        # Takes in the trash count too, so that no name is given twice.
        self._numbers: Counter[str] = Counter()
        for take in (recording.take for recording in project.versions(Recording, naming=session.key)):
            if take and take.session == session.key:
                self._numbers[take.prompt] = max(self._numbers[take.prompt], take.number)
        for recording in project.current(Recording, naming=session.key):
            if recording.take and recording.take.session == session.key:
                self.note_take(recording)
        for skip in sorted(project.current(Skip, naming=session.key), key=lambda skip: skip.after_take):
            if skip.session == session.key:
                self.note_skip(skip)

    def note_take(self, recording: Recording) -> None:
        """A new take, or a later state of a known one."""
        assert recording.take is not None
        code, number = recording.take.prompt, recording.take.number
        self.takes[recording.key] = recording
        self._numbers[code] = max(self._numbers[code], number)
        last = self._last.get(code)
        if last is None or last.take is None or last.take.number <= number:
            self._last[code] = recording

    def forget_take(self, key: str) -> None:
        """For a take that failed before its first sample."""
        if self.takes.pop(key, None):
            self._last = {}
            for recording in list(self.takes.values()):
                self.note_take(recording)

    def note_skip(self, skip: Skip) -> None:
        self.skips[skip.prompt] = skip

    def last_take(self, code: str) -> Recording | None:
        return self._last.get(code)

    def take_count(self, code: str) -> int:
        return self._numbers[code]

    def skip_reason(self, code: str) -> str:
        skip = self.skips.get(code)
        return skip.reason if skip and skip.after_take >= self._numbers[code] else ""

    def status(self, code: str) -> Status:
        if (take := self._last.get(code)) is None:
            return "skipped" if self.skip_reason(code) else "missing"
        return take_status(take)

    def counts(self) -> Counter[Status]:
        """Prompts by their status. Without prompts, takes."""
        if not self.prompts:
            return Counter(map(take_status, self.takes.values()))
        return Counter(self.status(prompt.code) for prompt in self.prompts)

    def flag_counts(self) -> Counter[str]:
        """How many of the takes that count have each fault."""
        takes = (self._last if self.prompts else self.takes).values()
        return Counter(flag for take in takes if take_status(take) == "flagged" for flag in take.flags)

    def next_unread(self, start: int = 0) -> int | None:
        """The first prompt from `start` on, and then from the top, that was never read to its end."""
        places = (place % len(self.prompts) for place in range(start, start + len(self.prompts)))
        return next((place for place in places if self._unread(self.prompts[place].code)), None)

    def done_count(self) -> int:
        """How many prompts wait neither to be read nor to be retaken."""
        codes = (prompt.code for prompt in self.prompts)
        return sum(
            self.status(code) in ("good", "checking") or bool(self.skip_reason(code)) for code in codes
        )

    def retake_queue(self) -> list[int]:
        """The prompts whose take is flagged, unless the operator has chosen to leave them."""
        codes = (prompt.code for prompt in self.prompts)
        return [
            n for n, code in enumerate(codes) if self.status(code) == "flagged" and not self.skip_reason(code)
        ]

    def _unread(self, code: str) -> bool:
        take = self._last.get(code)
        return (take is None or INTERRUPTED in take.flags) and not self.skip_reason(code)


def take_status(recording: Recording) -> Status:
    return "checking" if recording.flags == (NOT_CHECKED,) else "flagged" if recording.flags else "good"
