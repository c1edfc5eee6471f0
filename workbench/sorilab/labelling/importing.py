"""Bringing other tools' label files into a project, and making the speech tier from any other tier."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from sorilab.corpus.lookup import each_named, named
from sorilab.exchange.labels.reading import READERS, read_label_file
from sorilab.labelling import placing, versions
from sorilab.labelling.import_batch import Batch, Imported
from sorilab.labelling.matching import Matcher, UnmatchedError, label_files_in
from sorilab.progress import SILENT, Progress
from sorilab.wording import listed
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.labels import SPEECH_TIER
from sorilab_projects.records.recordings import Recording

__all__ = ["SUFFIXES", "Imported", "import_labels", "make_speech_tier", "tier_names"]

SUFFIXES = tuple(READERS)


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
    batch = Batch(project, labeller, speech_tier, non_speech)
    files = _files([paths] if isinstance(paths, str | Path) else paths, batch.report.problems)
    stems = Counter(path.with_suffix("") for path in files)
    strays, reached = [], {}
    for path in progress.each(list(files), "Importing labels"):
        notes: list[str] = []
        try:
            content = read_label_file(path)
            planned = []
            for one, tracks in matcher.assign(path, content.tracks, chosen, notes):
                # TIMIT spreads a recording's tiers over several files, and only one has the wanted tier.
                if stems[path.with_suffix("")] == 1:
                    batch.require_source(tracks)
                planned.append((one, batch.tiers_for(one, tracks, content.span_s, path, notes)))
        except SorilabError as error:
            # A corpus folder also holds read-me files and indexes, which were never meant.
            if files[path] or (not isinstance(error, UnmatchedError) and (chosen or matcher.knows(path))):
                batch.fail(path.name, error)
            else:
                strays.append(path.name)
            continue
        for one, tiers in planned:
            batch.store(one, tiers, path.name, notes)
            reached[one.key] = one.name
        batch.report.notes.extend(f"{path.name}: {note}" for note in [*content.notes, *notes])
    for key, name in reached.items():
        if batch.speech_names and SPEECH_TIER not in batch.filled[key]:
            batch.fail(name, batch.no_source(batch.filled[key]))
    if strays:
        told = batch.report.notes if batch.report.tiers else batch.report.problems
        told.append(
            f"No recording has the name of these files, so they are left out: {listed(strays, quoted=True)}."
        )
    return batch.report


def make_speech_tier(
    project: Project,
    recordings: Iterable[str | Recording] | None,
    tier: str | Sequence[str],
    *,
    non_speech: Collection[str] | None = None,
    labeller: str | None = None,
    progress: Progress = SILENT,
) -> Imported:
    """Makes the speech tier from stored tiers, as `import_labels` does. None means all that have one."""
    batch = Batch(project, labeller, tier, non_speech)
    chosen = project.current(Recording) if recordings is None else each_named(project, Recording, recordings)
    for recording in progress.each(chosen, "Making speech tiers"):
        counting = map(versions.counting, batch.heads.get(recording.key, []))
        wanted = [one for one in counting if one and batch.makes_speech(one.tier) and one.tier != SPEECH_TIER]
        if not wanted and recordings is None:
            continue
        notes: list[str] = []
        tracks = [placing.track_of(versions.read_tier(project, one), recording.rate_hz) for one in wanted]
        try:
            batch.require_source(tracks)
            speech = batch.speech_of(recording, tracks, (0, recording.duration_s), notes)
        except SorilabError as error:
            batch.fail(recording.name, error)
            continue
        batch.store(recording, [speech], ", ".join(one.tier for one in wanted), notes)
        batch.report.notes.extend(f"{recording.name}: {note}" for note in notes)
    if not batch.report.tiers and not batch.report.problems:
        raise SorilabError(f"No recording has a tier called “{'” or “'.join(batch.speech_names)}”.")
    return batch.report


def _files(paths: Iterable[str | Path], problems: list[str]) -> dict[Path, bool]:
    """Each file once, and whether the user named it or only its folder."""
    files: dict[Path, bool] = {}
    for path in map(Path, paths):
        if not path.is_dir():
            files[path] = True
        elif found := label_files_in(path):
            files = dict.fromkeys(found, False) | files
        else:
            problems.append(f"{path} holds no label files ({', '.join(SUFFIXES)}).")
    return files
