"""Two people's labels of one take: which takes get them, and whose versions are the opinions.

Opinions come from blind double labelling, or from a conflict between two copies of a project. Either
way neither person saw the other's work.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import ceil

from sorilab_projects import Project, SorilabError
from sorilab_projects.records.labels import SPEECH_TIER, DoubleLabelling, Labels
from sorilab_projects.records.recordings import Recording


@dataclass(frozen=True)
class SpeechState:
    """The heads of one recording's speech tier, and its blind second opinions."""

    heads: tuple[Labels, ...] = ()
    blind: tuple[Labels, ...] = ()

    @property
    def people(self) -> list[Labels]:
        return [head for head in self.heads if head.by_person]

    @property
    def adjudicating(self) -> bool:
        """Whether an adjudication is begun or, because of a conflict, must be."""
        begun = any(head.origin == "adjudicated" and not head.accepted for head in self.heads)
        return begun or len(self.people) > 1

    @property
    def covered(self) -> bool:
        """Whether the one current version has taken every finished second opinion into account."""
        finished = {version.id for version in self.blind if version.accepted}
        return len(self.people) == 1 and finished <= set(self.people[0].between)

    @property
    def disputed(self) -> bool:
        """Whether there are two opinions that nobody has finished adjudicating."""
        return self.adjudicating or (bool(self.people) and self.people[0].accepted and not self.covered)

    def opinions(self, project: Project) -> list[Labels]:
        """The independent versions, the first labeller's first. An adjudicated one gives its sources."""
        found: dict[str, Labels] = {}
        for head in sorted(self.people, key=lambda head: (head.labeller, head.id)):
            for version in [project.get(Labels, source) for source in head.between] or [head]:
                # A second labeller's later correction stands for the version that was adjudicated.
                found[version.key if version.blind else version.id] = version
        found |= {version.key: version for version in self.blind if version.accepted}
        return list(found.values())


def speech_states(lines: Iterable[Sequence[Labels]]) -> dict[str, SpeechState]:
    """By recording key, where the speech tier stands, from the heads of any tiers."""
    found: dict[str, tuple[list[Labels], list[Labels]]] = {}
    for heads in lines:
        if heads[0].tier == SPEECH_TIER:
            found.setdefault(heads[0].recording, ([], []))[heads[0].blind].extend(heads)
    return {key: SpeechState(tuple(main), tuple(blind)) for key, (main, blind) in found.items()}


def double_plan(project: Project) -> DoubleLabelling:
    return next(iter(project.current(DoubleLabelling)), None) or DoubleLabelling()


def plan_double_labelling(project: Project, share: float, *, from_prelabels: bool = True) -> list[Recording]:
    """Sets the share of the speech recordings that a second person labels blind, and gives those.

    Without `from_prelabels` the second labeller starts from nothing, which is slower but keeps the
    detector's habits out of the agreement.
    """
    if not 0 <= share <= 1:
        raise SorilabError(f"The share to label twice must be from 0 to 1, such as 0.1, not {share:g}.")
    earlier = tuple(head.id for heads in project.heads(DoubleLabelling).values() for head in heads)
    project.add(DoubleLabelling(share=share, from_prelabels=from_prelabels, parents=earlier))
    return chosen_for_double(speech_recordings(project), share)


def speech_recordings(project: Project) -> list[Recording]:
    return [recording for recording in project.current(Recording) if recording.kind == "speech"]


def chosen_for_double(recordings: Sequence[Recording], share: float) -> list[Recording]:
    """A random sample that every copy of the project draws alike, since keys are random themselves.

    A larger share holds the smaller one.
    """
    count = ceil(round(share * len(recordings), 6))
    return sorted(recordings, key=lambda recording: recording.key)[:count]
