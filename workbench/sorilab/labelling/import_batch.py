"""One import of labels: which tiers its tracks become, storing them, and the report of it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sorilab.corpus.lookup import normal
from sorilab.exchange.labels.tracks import Span, Track, free_name
from sorilab.labelling import placing, versions
from sorilab.labelling.placing import NON_SPEECH_WORDS
from sorilab.labelling.tiers import Tier
from sorilab.wording import counted, listed
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.labels import SPEECH_TIER, Labels, tier_key
from sorilab_projects.records.recordings import Recording

MOST_TIERS = 500


@dataclass(frozen=True)
class ImportedTier:
    file: str
    recording: str
    tier: str
    kind: str
    labels: int
    changed: bool
    """False where the project held exactly these labels already."""


@dataclass(frozen=True)
class Imported:
    """What came in, notes on all that did not come in just as it was, and each file that was refused."""

    tiers: list[ImportedTier] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def summary(self) -> str:
        new = [tier for tier in self.tiers if tier.changed]
        text = (
            f"Imported {counted(sum(tier.labels for tier in new), 'label')} in {counted(len(new), 'tier')} "
            f"for {counted(len({tier.recording for tier in new}), 'recording')}."
        )
        if same := len(self.tiers) - len(new):
            text += f" {counted(same, 'tier was', 'tiers were')} there already."
        return text + (
            f" {counted(len(self.problems), 'file')} could not be imported." if self.problems else ""
        )


class Batch:
    """One import: what it was asked for, and which tiers it has filled so far."""

    def __init__(
        self,
        project: Project,
        labeller: str | None,
        speech_names: str | Sequence[str] | None,
        non_speech: Collection[str] | None,
    ) -> None:
        self.project, self.speech_names = project, _names(speech_names)
        self.non_speech = NON_SPEECH_WORDS if non_speech is None else _names(non_speech)
        self.labeller = labeller or versions.default_labeller()
        self.heads = versions.tier_heads(project)
        self.filled: dict[str, set[str]] = defaultdict(set)
        self.report = Imported()

    def makes_speech(self, name: str) -> bool:
        return normal(name).casefold() in (normal(wanted).casefold() for wanted in self.speech_names)

    def fail(self, subject: str, error: SorilabError) -> None:
        self.report.problems.append(str(error) if subject in str(error) else f"{subject}: {error}")

    def no_source(self, there: Iterable[str]) -> SorilabError:
        others = f" There is {names}." if (names := listed(there, quoted=True)) else ""
        return SorilabError(
            f"there is no interval tier {listed(self.speech_names, quoted=True)} to make speech from.{others}"
        )

    def require_source(self, tracks: Sequence[Track]) -> None:
        if self.speech_names and not self._sources(tracks):
            raise self.no_source(track.name for track in tracks if not track.points)

    def tiers_for(
        self, recording: Recording, tracks: Sequence[Track], span_s: Span | None, path: Path, notes: list[str]
    ) -> list[Tier]:
        """The tiers that one file's tracks become. Nothing is stored, so a fault here changes nothing."""
        if len(tracks) > MOST_TIERS:
            raise SorilabError(f"{path.name} has {len(tracks):,} tiers. The limit is {MOST_TIERS}.")
        tracks = [placing.in_seconds(track, recording, notes) for track in tracks]
        if span_s:
            tracks = [placing.without_fillers(track) for track in tracks]
        whole_s = span_s or (0, recording.duration_s)
        tiers, taken = [], self.filled[recording.key] | {SPEECH_TIER}
        if SPEECH_TIER in self.filled[recording.key]:
            if self._sources(tracks):
                notes.append("An earlier file of this import gave the speech tier, so this one does not.")
        elif self._sources(tracks):
            tiers.append(self.speech_of(recording, tracks, whole_s, notes))
        elif not self.speech_names and (own := next(filter(placing.is_speech_track, tracks), None)):
            silence_s = whole_s if own.gaps_are_silence else None
            tiers.append(placing.speech_from([own], recording, NON_SPEECH_WORDS, silence_s, notes))
            if losses := placing.speech_losses(own, recording):
                notes.append(f"The speech tier cannot hold {' and '.join(losses)}, so a copy is kept whole.")
            else:
                tracks = [track for track in tracks if track is not own]
        for track in tracks:
            name = self._name_for(track, recording, path, taken)
            if name != track.name:
                notes.append(f"The tier “{track.name}” is called “{name}”: a tier needs a name of its own.")
            tiers.append(placing.free_tier(track, name, recording, notes))
        return tiers

    def speech_of(
        self, recording: Recording, tracks: Sequence[Track], whole_s: Span, notes: list[str]
    ) -> Tier:
        """The speech tier from those of the tracks that were asked for."""
        if words := placing.silent_words(self._sources(tracks), self.non_speech):
            notes.append(f"Besides gaps, these labels count as non-speech: {', '.join(words)}.")
        return placing.speech_from(self._sources(tracks), recording, self.non_speech, whole_s, notes)

    def _sources(self, tracks: Sequence[Track]) -> list[Track]:
        return [track for track in tracks if self.makes_speech(track.name) and not track.points]

    def _name_for(self, track: Track, recording: Recording, path: Path, taken: set[str]) -> str:
        """A named tier replaces its namesake. One with only a usual name replaces no other file's."""
        wanted = normal(track.name) or "unnamed"
        while True:
            name = free_name(wanted, taken)
            heads = self.project.heads_of(Labels, tier_key(recording.key, name))
            there = versions.counting(heads)
            if track.named or not there or there.source == path.name or path.stem.endswith(f".{name}"):
                return name
            if versions.read_tier(self.project, there) == placing.free_tier(track, name, recording, []):
                return name

    def store(self, recording: Recording, tiers: Sequence[Tier], source: str, notes: list[str]) -> None:
        for tier in tiers:
            heads = self.project.heads_of(Labels, tier_key(recording.key, tier.name))
            there = versions.counting(heads)
            changed = not there or versions.read_tier(self.project, there) != tier
            if changed:
                if any(head.by_person and not head.removed for head in heads):
                    notes.append(
                        f"It replaces the tier “{tier.name}”, whose earlier version can be restored."
                    )
                below = len(self.heads.get(recording.key, [])) + len(self.filled[recording.key])
                versions.store_tier(
                    self.project,
                    recording,
                    tier,
                    origin="imported",
                    labeller=self.labeller,
                    source=source,
                    position=None if heads else below,
                    heads=heads,
                )
            self.filled[recording.key].add(tier.name)
            self.report.tiers.append(
                ImportedTier(source, recording.name, tier.name, tier.kind, len(tier.labels), changed)
            )


def _names(given: str | Collection[str] | None) -> list[str]:
    return [given] if isinstance(given, str) else list(given or ())
