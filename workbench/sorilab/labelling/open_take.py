"""One take while a labeller works on it: its tiers, undo and redo, and storing each edit at once.

A tier's first edit opens a journal, and every edit is on disk before it shows. Leaving the take turns
each journal into one version. Looking without editing stores nothing.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sorilab.labelling import versions
from sorilab.labelling.agreement import common_frames
from sorilab.labelling.edits import Splice
from sorilab.labelling.opinions import SpeechState, double_plan, speech_states
from sorilab.labelling.review import Role
from sorilab.labelling.tiers import Frames, Tier, TierKind, speech_tier, tier_frames, whole_frames
from sorilab_projects import Project, SorilabError
from sorilab_projects.journal import Journal
from sorilab_projects.records.labels import SPEECH_TIER, Labels, Origin, tier_key
from sorilab_projects.records.recordings import Recording

NO_SPEECH_LABELS = Tier(SPEECH_TIER, "speech")


class Change(NamedTuple):
    tier: str
    splice: Splice


class Opinion(NamedTuple):
    """One labeller's speech tier, shown beside the one that is being adjudicated."""

    labeller: str
    tier: Tier
    frames: Frames


@dataclass
class _Line:
    """A tier as it is now, as it was last stored, and what its next version will follow."""

    tier: Tier
    heads: list[Labels]
    origin: Origin = "corrected"
    fields: dict[str, object] = field(default_factory=dict)
    journal: Journal | None = None

    def __post_init__(self) -> None:
        self.stored = self.tier

    @property
    def draft(self) -> Labels | None:
        return self.journal.record if self.journal and isinstance(self.journal.record, Labels) else None


class OpenTake:
    """A recording's tiers, open for one labeller in one role. Call `store` when leaving it.

    Attributes:
        role: As asked, except that a speech tier in conflict can only be adjudicated.
        opinions: While adjudicating, the versions to choose between.
        probability: The detector's probability of speech in each frame, if the labels began from it.
    """

    def __init__(self, project: Project, recording: Recording, labeller: str, role: Role = "correct") -> None:
        if not labeller.strip():
            raise SorilabError("Labels are stored under the labeller's name. Give a name first.")
        self.project, self.recording, self.labeller = project, recording, labeller
        self.frame_count = whole_frames(recording.samples, recording.rate_hz)
        self.opinions: list[Opinion] = []
        self._done: list[Change] = []
        self._undone: list[Change] = []
        lines = versions.recording_heads(project, recording)
        self._seen = {head.id for heads in lines for head in heads}
        state = speech_states(lines).get(recording.key) or SpeechState()
        adjudicating = state.adjudicating or (role == "adjudicate" and len(state.opinions(project)) > 1)
        self.role: Role = role if role == "second" else "adjudicate" if adjudicating else "correct"
        opener = {"correct": self._first, "second": self._second, "adjudicate": self._adjudication}
        self._lines = {SPEECH_TIER: opener[self.role](state)}
        self.probability = self._probability()
        # Words and phones would give the first labeller's boundaries away.
        if self.role != "second":
            for heads in lines:
                shown = Labels.among(heads)
                if shown.tier != SPEECH_TIER and not shown.removed:
                    self._lines[shown.tier] = _Line(versions.read_tier(project, shown), heads)

    @property
    def tiers(self) -> list[Tier]:
        return [line.tier for line in self._lines.values()]

    @property
    def outdated(self) -> bool:
        """Whether something else has stored labels since the take was opened, and no edit is under way."""
        if any(line.journal for line in self._lines.values()):
            return False
        lines = versions.recording_heads(self.project, self.recording)
        return any(head.id not in self._seen for heads in lines for head in heads)

    @property
    def can_undo(self) -> bool:
        return bool(self._done)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def tier(self, name: str = SPEECH_TIER) -> Tier:
        return self._lines[name].tier

    def version(self, name: str = SPEECH_TIER) -> Labels | None:
        """The version that a tier shows: the one being written, or else the one that it was read from."""
        line = self._lines[name]
        return line.draft or (Labels.among(line.heads) if line.heads else None)

    def in_conflict(self, name: str) -> bool:
        return versions.in_conflict(self._lines[name].heads)

    def length(self, tier: Tier) -> int:
        return tier.length(self.recording.samples, self.recording.rate_hz)

    def frames(self) -> Frames:
        return tier_frames(self.tier(), self.frame_count)

    def apply(self, edited: Tier) -> bool:
        """Stores an edit of the tier of this name, and says whether it changed anything."""
        change = Change(edited.name, Splice.between(self.tier(edited.name), edited))
        if not (change.splice.removed or change.splice.inserted):
            return False
        edited.check(self.length(edited))
        self._write(change)
        self._lines[edited.name].tier = edited  # Equal to the spliced tier, with its arrays made already.
        self._done.append(change)
        self._undone.clear()
        return True

    def undo(self) -> Change | None:
        if not self._done:
            return None
        self._write(self._done[-1]._replace(splice=self._done[-1].splice.inverse()))
        self._undone.append(self._done.pop())
        return self._undone[-1]

    def redo(self) -> Change | None:
        if not self._undone:
            return None
        self._write(self._undone[-1])
        self._done.append(self._undone.pop())
        return self._done[-1]

    def accept(self) -> None:
        """Stores the speech tier as it stands, edited or not, as this labeller's finished work."""
        line = self._lines[SPEECH_TIER]
        if not (self.frames() >= 0).any() and self.frame_count:
            raise SorilabError("Nothing is labelled in this take yet. Label it, or go on to the next take.")
        last = self.version()
        new_opinions = last is not None and line.fields.get("between", last.between) != last.between
        if line.journal or not (last and last.accepted) or new_opinions:
            self._journal(line).update(accepted=True)
            self._seal(line)
        self.store()

    def store(self) -> None:
        """Turns the edits so far into one version of each edited tier. Editing and undo may go on."""
        for line in self._lines.values():
            if line.journal and line.tier == line.stored:
                line.journal.discard()
                line.journal = None
            elif line.journal:
                self._seal(line)

    def add_tier(self, name: str, kind: TierKind) -> None:
        places = [versions.tier_place(line.heads) for line in self._lines.values() if line.heads]
        self._put(Tier(name, kind), max([0, *places]) + 1)

    def rename_tier(self, name: str, new_name: str) -> None:
        """The labels go on under the new name, and the old name's versions stay in the history."""
        self._require_free_text(name)
        tier, position = self.tier(name), Labels.among(self._lines[name].heads).position
        self._put(Tier(new_name, tier.kind, tier.labels), position)
        self.remove_tier(name)

    def remove_tier(self, name: str) -> None:
        """Hides a tier. Its versions stay in the history, from where it can be restored."""
        self._require_free_text(name)
        self.store()
        line = self._lines[name]
        self.project.add(self._next_version(line).replace(removed=True))
        del self._lines[name]
        self._done = [change for change in self._done if change.tier != name]
        self._undone = [change for change in self._undone if change.tier != name]

    def _first(self, state: SpeechState) -> _Line:
        version = versions.counting(state.heads)
        return _Line(self._read(version), list(state.heads))

    def _second(self, state: SpeechState) -> _Line:
        own = [version for version in state.blind if version.labeller == self.labeller]
        if own:
            return _Line(self._read(Labels.among(own)), own, fields={"blind": True})
        starts = [head.began_from for head in state.people] + [
            head.id for head in state.heads if not head.by_person
        ]
        start = next(filter(None, starts), None) if double_plan(self.project).from_prelabels else None
        tier = self._read(self.project.get(Labels, start) if start else None)
        return _Line(tier, [], fields={"blind": True, "began_from": start})

    def _adjudication(self, state: SpeechState) -> _Line:
        sources = state.opinions(self.project)
        # An earlier adjudication holds work that neither labeller's version has.
        earlier = [head for head in state.people if head.between]
        for version in sources + ([] if state.covered else earlier):
            tier = self._read(version)
            self.opinions.append(Opinion(version.labeller, tier, tier_frames(tier, self.frame_count)))
        fields: dict[str, object] = {"between": tuple(version.id for version in sources)}
        if state.covered:
            return _Line(self._read(state.people[0]), list(state.heads), "adjudicated", fields)
        undisputed = speech_tier(common_frames([opinion.frames for opinion in self.opinions]))
        return _Line(undisputed, list(state.heads), "adjudicated", fields | {"accepted": False})

    def _read(self, version: Labels | None) -> Tier:
        return versions.read_tier(self.project, version) if version else NO_SPEECH_LABELS

    def _probability(self) -> NDArray[np.float32] | None:
        start = self._next_version(self._lines[SPEECH_TIER]).began_from
        return versions.read_probability(self.project, self.project.get(Labels, start)) if start else None

    def _next_version(self, line: _Line) -> Labels:
        version = versions.next_version(
            self.recording, line.tier, line.heads, line.origin, labeller=self.labeller, **line.fields
        )
        self._seen.add(version.id)
        return version

    def _journal(self, line: _Line) -> Journal:
        if line.journal is None:
            line.journal = self.project.journal(self._next_version(line), {versions.TABLE: line.tier.labels})
        return line.journal

    def _write(self, change: Change) -> None:
        line, (at, removed, inserted) = self._lines[change.tier], change.splice
        if change.tier != SPEECH_TIER:
            self._require_free_text(change.tier)
        self._journal(line).splice(versions.TABLE, at, at + len(removed), inserted)
        line.tier = change.splice.apply(line.tier)

    def _seal(self, line: _Line) -> None:
        journal, draft = self._journal(line), line.draft
        assert draft is not None
        # From here on the journal is this tier's head, even if a full disk leaves it to the next open.
        line.heads, line.stored, line.journal = [draft], line.tier, None
        line.fields.pop("accepted", None)
        journal.end()
        line.heads = [self.project.seal(Labels, draft.id)]

    def _put(self, tier: Tier, position: int) -> None:
        if self.role == "second":
            raise SorilabError("A second labeller labels the speech tier only.")
        if tier.name in self._lines:
            raise SorilabError(f"This take has a tier called '{tier.name}' already. Choose another name.")
        tier.check(self.length(tier))
        heads = self.project.heads_of(Labels, tier_key(self.recording.key, tier.name))
        line = _Line(tier, heads)
        version = self._next_version(line).replace(position=position)
        line.heads = [self.project.add(version, tables={versions.TABLE: tier.labels})]
        speech, *others = *self._lines.values(), line
        others.sort(key=lambda each: versions.tier_place(each.heads))
        self._lines = {each.tier.name: each for each in (speech, *others)}

    def _require_free_text(self, name: str) -> None:
        if name == SPEECH_TIER:
            raise SorilabError("The speech tier cannot be renamed or removed.")
        if self.in_conflict(name):
            raise SorilabError(
                f"Two people changed the tier '{name}' apart. Restore the one to keep from the history."
            )
