"""The state of the corpus at a glance."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from itertools import compress

from sorilab.corpus.briefs import LabelsBrief, RecordingBrief
from sorilab.corpus.copies import last_backup
from sorilab.corpus.subjects import subjects_by_key
from sorilab.labelling.versions import in_conflict
from sorilab_projects import Project
from sorilab_projects.records.labels import SPEECH_TIER, Labels
from sorilab_projects.records.recordings import Recording
from sorilab_projects.records.sessions import Session
from sorilab_projects.records.subjects import Subject

FINISHED = "done"


@dataclass
class Tally:
    """Some recordings. Labelled speech is that which a person has finished with."""

    recordings: int = 0
    duration_s: float = 0.0
    labelled_s: float = 0.0
    flagged: int = 0

    @property
    def labelled_share(self) -> float | None:
        return self.labelled_s / self.duration_s if self.duration_s else None

    @classmethod
    def of(cls, recordings: list[RecordingBrief], labels: dict[str, str]) -> "Tally":
        lengths_s = [one.duration_s for one in recordings]
        finished = (labels.get(one.key) == FINISHED for one in recordings)
        flagged = sum(1 for one in recordings if one.flags)
        return cls(len(recordings), sum(lengths_s), sum(compress(lengths_s, finished)), flagged)

    def add(self, other: "Tally") -> None:
        self.recordings += other.recordings
        self.duration_s += other.duration_s
        self.labelled_s += other.labelled_s
        self.flagged += other.flagged


@dataclass
class Status:
    """The recordings, with their sums by subject and by session.

    Attributes:
        labels: By recording key, how far its speech tier is: automatic, begun, done, or in conflict.
        conflicts: The keys of the recordings and subjects that two copies of the project changed apart.
    """

    recordings: list[RecordingBrief]
    subjects: dict[str, Subject]
    sessions: list[Session]
    labels: dict[str, str]
    conflicts: set[str]
    speech: Tally
    noise: Tally
    by_subject: dict[str | None, Tally]
    by_session: dict[str | None, Tally]
    backed_up: datetime | None

    def subject_name(self, key: str | None) -> str:
        subject = self.subjects.get(key or "")
        return subject.name if subject else ""


def status(project: Project) -> Status:
    """Read from the index alone."""
    recordings = project.briefs(Recording, RecordingBrief)
    labels = _label_states(project)
    speech, noise = Tally(), Tally()
    by_subject: dict[str | None, Tally] = defaultdict(Tally)
    by_session: dict[str | None, Tally] = defaultdict(Tally)
    groups = defaultdict(list)
    for one in recordings:
        groups[one.kind, one.subject, one.take.session if one.take else None].append(one)
    for (kind, subject, session), group in groups.items():
        part = Tally.of(group, labels)
        for tally in (speech, by_subject[subject], by_session[session]) if kind == "speech" else (noise,):
            tally.add(part)
    backup = last_backup(project)
    return Status(
        recordings,
        subjects_by_key(project),
        project.current(Session),
        labels,
        project.conflicts(Recording) | project.conflicts(Subject),
        speech,
        noise,
        by_subject,
        by_session,
        backup.created if backup else None,
    )


def disk_bytes(project: Project) -> int:
    whole = project.root if project.root.is_file() else project.layout.index
    records = sum(shelf.size_bytes() for shelf in project.shelves.values())
    return records + (whole.stat().st_size if whole.exists() else 0)


def _label_states(project: Project) -> dict[str, str]:
    contested = {key for key in project.conflicts(Labels) if in_conflict(project.heads_of(Labels, key))}
    return {
        one.recording: "in conflict" if one.key in contested else _label_state(one)
        for one in project.briefs(Labels, LabelsBrief)
        if one.tier == SPEECH_TIER and not one.blind
    }


def _label_state(version: LabelsBrief) -> str:
    if version.removed:
        return ""
    if version.origin == "automatic":
        return "automatic"
    return FINISHED if version.accepted else "begun"
