"""The review queue: which takes wait for a labeller, and in what order."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NamedTuple, get_args

from sorilab.labelling.opinions import (
    SpeechState,
    chosen_for_double,
    double_plan,
    speech_recordings,
    speech_states,
)
from sorilab.labelling.versions import read_frames
from sorilab_projects import Project
from sorilab_projects.errors import DamagedFileError
from sorilab_projects.records.labels import Labels
from sorilab_projects.records.recordings import Recording

# Correcting the labels that count, giving a blind second opinion, or settling two opinions.
Role = Literal["correct", "second", "adjudicate"]
# In the order of the queue.
Status = Literal["conflict", "begun", "disputed", "pre-labelled", "unlabelled", "done"]

# Whether some versions differ in any frame. Versions never change, and the queue is read after every take.
_DIFFER: dict[frozenset[str], bool] = {}


class Entry(NamedTuple):
    """A take in the queue. `doubt` is the share of frames that its pre-labels are expected to have wrong."""

    recording: Recording
    status: Status
    doubt: float | None = None


class Remaining(NamedTuple):
    takes: int
    of_takes: int
    duration_s: float


def review_queue(project: Project, role: Role = "correct", labeller: str = "") -> list[Entry]:
    """The takes for this labeller in this role: unfinished work, then the least certain, and last the done.

    Nobody is offered a take in one role that they labelled in the other, since they are not blind to
    their own work.
    """
    recordings, states = speech_recordings(project), speech_states(project.heads(Labels).values())
    if role == "second":
        plan = double_plan(project)
        chosen = {recording.key for recording in chosen_for_double(recordings, plan.share)}
    entries = []
    for recording in recordings:
        state = states.get(recording.key) or SpeechState()
        own_blind = [version for version in state.blind if version.labeller == labeller]
        if role == "correct" and (state.people or not own_blind):
            entries.append(_to_correct(recording, state))
        elif role == "adjudicate" and (state.disputed or any(head.between for head in state.heads)):
            entries.append(_to_adjudicate(project, recording, state))
        elif role == "second" and (own_blind or (recording.key in chosen and _open_to(state, labeller))):
            prelabels = [head for head in state.heads if not head.by_person and plan.from_prelabels]
            prelabelled = plan.from_prelabels and any(head.began_from for head in state.people)
            entry = _to_correct(recording, SpeechState(tuple(own_blind or prelabels)))
            entries.append(Entry(recording, "pre-labelled") if prelabelled and not own_blind else entry)
    order = {status: place for place, status in enumerate(get_args(Status))}
    entries.sort(key=lambda entry: (-(entry.doubt or 0), entry.recording.name))
    if role == "second":
        # A second opinion is of use only beside a first.
        first = {key for key, state in states.items() if any(head.accepted for head in state.people)}
        entries.sort(key=lambda entry: entry.recording.key not in first)
    return sorted(entries, key=lambda entry: order[entry.status])


def remaining(entries: Sequence[Entry]) -> Remaining:
    waiting = [entry.recording.duration_s for entry in entries if entry.status != "done"]
    return Remaining(len(waiting), len(entries), sum(waiting))


def _to_correct(recording: Recording, state: SpeechState) -> Entry:
    if not state.heads:
        return Entry(recording, "unlabelled")
    people = state.people
    if not people:
        return Entry(recording, "pre-labelled", Labels.among(state.heads).doubt)
    return Entry(recording, "conflict" if len(people) > 1 else "done" if people[0].accepted else "begun")


def _to_adjudicate(project: Project, recording: Recording, state: SpeechState) -> Entry:
    entry = _to_correct(recording, state)
    if entry.status == "done" and state.disputed and _may_differ(project, recording, state):
        return Entry(recording, "disputed")
    return entry


def _may_differ(project: Project, recording: Recording, state: SpeechState) -> bool:
    """A damaged opinion must not hold up the queue. Opening its take names the file."""
    with suppress(DamagedFileError):
        opinions = [*state.people, *state.opinions(project)]
        if (ids := frozenset(version.id for version in opinions)) not in _DIFFER:
            _DIFFER[ids] = len({read_frames(project, recording, one).tobytes() for one in opinions}) > 1
        return _DIFFER[ids]
    return True


def _open_to(state: SpeechState, labeller: str) -> bool:
    """Whether a take still lacks a second opinion, and this labeller did not give the first."""
    return not state.blind and not any(head.labeller == labeller or head.between for head in state.people)
