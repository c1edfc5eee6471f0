"""Bringing other tools' label files into a project, and making the speech tier from any other tier."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sorilab.corpus.lookup import each_named, named, normal
from sorilab.exchange.labels.reading import READERS, read_label_file
from sorilab.exchange.labels.tracks import LabelFile, Track, free_name
from sorilab.labelling import placing, versions
from sorilab.labelling.matching import Matcher, UnmatchedError, label_files_in
from sorilab.labelling.placing import NON_SPEECH_WORDS
from sorilab.labelling.tiers import Tier
from sorilab.progress import SILENT, Progress
from sorilab.wording import counted
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.labels import SPEECH_TIER, Labels, tier_key
from sorilab_projects.records.recordings import Recording

SUFFIXES = tuple(READERS)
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
    failures: list[str] = field(default_factory=list)

    def summary(self) -> str:
        new = [tier for tier in self.tiers if tier.changed]
        text = (
            f"Imported {counted(sum(tier.labels for tier in new), 'label')} in {counted(len(new), 'tier')} "
            f"for {counted(len({tier.recording for tier in new}), 'recording')}."
        )
        if same := len(self.tiers) - len(new):
            text += f" {counted(same, 'tier was', 'tiers were')} there already."
        return text + (
            f" {counted(len(self.failures), 'file')} could not be imported." if self.failures else ""
        )


def tier_names(path: str | Path) -> list[str]:
    """The names of a file's tiers that could become the speech tier."""
    return list(dict.fromkeys(one.name for one in read_label_file(Path(path)).tracks if not one.points))


def import_labels(
    project: Project,
    paths: str | Path | Iterable[str | Path],
    *,
    recording: str | Recording | None = None,
    speech_tier: str | Sequence[str] | None = None,
    non_speech: Collection[str] | None = None,
    labeller: str | None = None,
    progress: Progress = SILENT,
) -> Imported:
    """Imports label files, and folders of them, each to the recording of its stem unless one is named.

    A file is checked whole before any of it is stored, and a bad one does not stop the others. A tier
    that exists gets a new version. The tiers named in `speech_tier` also make the speech tier: their
    labels are speech, except the `non_speech` words (by default `NON_SPEECH_WORDS`),
    and their gaps are non-speech.
    """
    chosen = None if recording is None else named(project, Recording, recording)
    matcher = Matcher(project.current(Recording))
    batch = _Batch(project, labeller, _names(speech_tier), non_speech)
    files = _files([paths] if isinstance(paths, str | Path) else paths, batch.report.failures)
    strays = []
    for path in progress.each(list(files), "Importing labels"):
        notes: list[str] = []
        try:
            content = read_label_file(path)
            assigned = matcher.assign(path, content.tracks, chosen, notes)
            planned = [(one, batch.tiers_for(one, tracks, content, path, notes)) for one, tracks in assigned]
        except SorilabError as error:
            # A corpus folder also holds read-me files and indexes, which were never meant.
            if files[path] or (not isinstance(error, UnmatchedError) and (chosen or matcher.knows(path))):
                batch.report.failures.append(
                    str(error) if path.name in str(error) else f"{path.name}: {error}"
                )
            else:
                strays.append(path.name)
            continue
        for one, tiers in planned:
            batch.store(one, tiers, path.name, notes)
        batch.report.notes.extend(f"{path.name}: {note}" for note in [*content.notes, *notes])
    if strays:
        told = batch.report.notes if batch.report.tiers else batch.report.failures
        told.append(f"No recording has the name of these files, so they are left out: {', '.join(strays)}.")
    return batch.report


def use_as_speech(
    project: Project,
    recordings: Iterable[str | Recording] | None,
    tier: str | Sequence[str],
    *,
    non_speech: Collection[str] | None = None,
    labeller: str | None = None,
    progress: Progress = SILENT,
) -> Imported:
    """Makes the speech tier from stored tiers, as `import_labels` does. None means all that have one."""
    batch = _Batch(project, labeller, _names(tier), non_speech)
    chosen = project.current(Recording) if recordings is None else each_named(project, Recording, recordings)
    for recording in progress.each(chosen, "Making speech tiers"):
        counting = map(versions.counting, batch.heads.get(recording.key, []))
        wanted = [one for one in counting if one and batch.makes_speech(one.tier) and one.tier != SPEECH_TIER]
        if not wanted and recordings is None:
            continue
        notes: list[str] = []
        tracks = [placing.track_of(versions.read_tier(project, one), recording.rate_hz) for one in wanted]
        try:
            speech = batch.speech_of(recording, tracks, (0, recording.duration_s), notes)
        except SorilabError as error:
            batch.report.failures.append(f"{recording.name}: {error}")
            continue
        batch.store(recording, [speech], ", ".join(one.tier for one in wanted), notes)
        batch.report.notes.extend(f"{recording.name}: {note}" for note in notes)
    if not batch.report.tiers and not batch.report.failures:
        raise SorilabError(f"No recording has a tier called “{'” or “'.join(batch.speech_names)}”.")
    return batch.report


class _Batch:
    """One import: what it was asked for, and which tiers it has filled so far."""

    def __init__(
        self,
        project: Project,
        labeller: str | None,
        speech_names: list[str],
        non_speech: Collection[str] | None,
    ) -> None:
        self.project, self.speech_names = project, speech_names
        self.non_speech = NON_SPEECH_WORDS if non_speech is None else _names(non_speech)
        self.labeller = labeller or versions.default_labeller()
        self.heads = versions.tier_heads(project)
        self.filled: dict[str, set[str]] = defaultdict(set)
        self.report = Imported()

    def makes_speech(self, name: str) -> bool:
        return normal(name).casefold() in (normal(wanted).casefold() for wanted in self.speech_names)

    def tiers_for(
        self, recording: Recording, tracks: Sequence[Track], content: LabelFile, path: Path, notes: list[str]
    ) -> list[Tier]:
        if not tracks:
            raise SorilabError(f"{path.name} holds no labels.")
        if len(tracks) > MOST_TIERS:
            raise SorilabError(f"{path.name} has {len(tracks):,} tiers. The limit is {MOST_TIERS}.")
        tracks = [placing.in_seconds(track, recording, notes) for track in tracks]
        if content.span_s:
            tracks = [placing.without_fillers(track) for track in tracks]
        whole_s = content.span_s or (0, recording.duration_s)
        tiers, taken = [], self.filled[recording.key] | {SPEECH_TIER}
        if self.speech_names and SPEECH_TIER in self.filled[recording.key]:
            notes.append("An earlier file of this import gave the speech tier, so this one does not.")
        elif self.speech_names:
            tiers.append(self.speech_of(recording, tracks, whole_s, notes))
        for track in tracks:
            if not tiers[:1] or tiers[0].kind != "speech":
                free = SPEECH_TIER not in self.filled[recording.key]
                if free and placing.is_speech_track(track):
                    silence_s = whole_s if track.gaps_are_silence else None
                    tiers.insert(
                        0, placing.speech_from([track], recording, NON_SPEECH_WORDS, silence_s, notes)
                    )
                    if not (losses := placing.speech_losses(track, recording)):
                        continue
                    notes.append(
                        f"The speech tier cannot hold {' and '.join(losses)}, so a copy is kept whole."
                    )
            name = self._name_for(track, recording, path, taken)
            if name != track.name:
                notes.append(f"The tier “{track.name}” is called “{name}”, as its own name is not free.")
            tiers.append(placing.free_tier(track, name, recording, notes))
        return tiers

    def speech_of(
        self, recording: Recording, tracks: Sequence[Track], whole_s: tuple[float, float], notes: list[str]
    ) -> Tier:
        sources = [track for track in tracks if self.makes_speech(track.name) and not track.points]
        if not sources:
            others = ", ".join(f"“{track.name}”" for track in tracks if not track.points)
            raise SorilabError(
                f"there is no interval tier “{'” or “'.join(self.speech_names)}” to make speech from."
                + (f" There is {others}." if others else "")
            )
        if words := placing.silent_words(sources, self.non_speech):
            notes.append(f"Besides gaps, these labels count as non-speech: {', '.join(words)}.")
        return placing.speech_from(sources, recording, self.non_speech, whole_s, notes)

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


def _files(paths: Iterable[str | Path], failures: list[str]) -> dict[Path, bool]:
    """Each file once, and whether the user named it or only its folder."""
    files: dict[Path, bool] = {}
    for path in map(Path, paths):
        if not path.is_dir():
            files[path] = True
        elif found := label_files_in(path):
            files = dict.fromkeys(found, False) | files
        else:
            failures.append(f"{path} holds no label files ({', '.join(SUFFIXES)}).")
    return files
