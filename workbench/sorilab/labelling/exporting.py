"""Writing a project's labels as other tools' files."""

import filecmp
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from sorilab.corpus.lookup import each_named
from sorilab.exchange.file_names import file_stems, safe_stem
from sorilab.exchange.labels import audacity, elan, rttm, table, textgrid
from sorilab.exchange.labels.tracks import Labelled, Track
from sorilab.labelling import versions
from sorilab.labelling.placing import track_of
from sorilab.labelling.tiers import SPEECH, Frames, Tier, tier_frames, whole_frames
from sorilab.progress import SILENT, Progress
from sorilab.wording import counted, listed
from sorilab_projects import Project, SorilabError
from sorilab_projects.errors import writing_to
from sorilab_projects.records.labels import SPEECH_TIER
from sorilab_projects.records.recordings import Recording

FORMATS = ("textgrid", "elan", "audacity", "rttm", "csv", "frames")
_ALIASES = {"praat": "textgrid", "eaf": "elan", "txt": "audacity", "npy": "frames"}
_ALL_TIERS = {
    "textgrid": (".TextGrid", textgrid.write_textgrid),
    "elan": (".eaf", elan.write_elan),
    "csv": (".csv", table.write_label_table),
}
_ONE_TIER = {
    "audacity": (".txt", audacity.write_audacity, audacity.USUAL_NAME),
    "rttm": (".rttm", rttm.write_rttm, rttm.USUAL_NAME),
}

Writer = Callable[[Path], list[str]]
"""Writes one file, and returns a sentence for each thing that its format could not hold as it is."""


@dataclass(frozen=True)
class Exported:
    """The files written, and notes on all that they do not hold just as the project does."""

    files: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def summary(self) -> str:
        return f"Wrote {counted(len(self.files), 'file')}" + (
            f" to {self.files[0].parent}." if self.files else "."
        )


def export_labels(
    project: Project,
    folder: str | Path,
    *,
    format: str = "textgrid",
    recordings: Iterable[str | Recording] | None = None,
    tiers: Collection[str] | None = None,
    progress: Progress = SILENT,
) -> Exported:
    """Writes the tiers that count now, or only those named, to files named after their recordings.

    A file that is there already with other content may hold someone's corrections. It is kept as
    `NAME.SUFFIX.bak`.
    """
    format = _ALIASES.get(format.lower(), format.lower())
    if format not in FORMATS:
        raise SorilabError(f"No label format is called “{format}”. Choose from: {', '.join(FORMATS)}.")
    everything, heads = project.current(Recording), versions.tier_heads(project)
    chosen = everything if recordings is None else each_named(project, Recording, recordings)
    stems, report, without = file_stems(everything), Exported(), []
    for recording in progress.each(chosen, "Exporting labels"):
        notes: list[str] = []
        lines = [line for line in heads.get(recording.key, []) if not tiers or line[0].tier in tiers]
        for line in filter(versions.in_conflict, lines):
            notes.append(f"The tier “{line[0].tier}” is left out until its versions' conflict is settled.")
        found = [versions.read_tier(project, one) for one in map(versions.counting, lines) if one]
        writers = _writers(format, recording, found, notes) if found else {}
        for ending, write in writers.items():
            report.files.append(Path(folder) / f"{stems[recording.key]}{ending}")
            notes += _write_keeping(report.files[-1], write)
        report.notes.extend(f"{recording.name}: {note}" for note in notes)
        if not writers and not notes and (recording.kind == "speech" or recordings is not None):
            without.append(recording.name)
    if not report.files:
        nothing = "There are no such labels to export. Detect speech, label or import some first."
        raise SorilabError(" ".join([nothing, *report.notes[:5]]))
    if without:
        report.notes.append(
            f"No labels to write for {counted(len(without), 'recording')}: {listed(without, quoted=True)}."
        )
    return report


def _writers(format: str, recording: Recording, tiers: Sequence[Tier], notes: list[str]) -> dict[str, Writer]:
    """A recording's files, by what follows its stem."""
    tracks = [track_of(tier, recording.rate_hz) for tier in tiers]
    labelled = partial(Labelled, recording.name, recording.duration_s)
    if format in _ALL_TIERS:
        suffix, write = _ALL_TIERS[format]
        return {suffix: lambda path: write(path, labelled(tracks))}
    has_speech = tiers[0].kind == "speech"
    frames = tier_frames(tiers[0], whole_frames(recording.samples, recording.rate_hz)) if has_speech else None
    if format == "frames":
        return {} if frames is None else {".npy": partial(_write_frames, frames)}
    if format == "rttm" and frames is not None:
        tracks[0] = replace(tracks[0], marks=[mark for mark in tracks[0].marks if mark.text == SPEECH])
        if (frames < 0).any():
            notes.append("Part of the speech tier is not labelled, which RTTM cannot tell from non-speech.")
    suffix, write, usual_name = _ONE_TIER[format]

    def writer(track: Track) -> Writer:
        return lambda path: write(path, labelled([track]))

    endings = _endings([track.name for track in tracks], SPEECH_TIER if has_speech else usual_name)
    return {ending + suffix: writer(track) for ending, track in zip(endings, tracks, strict=True)}


def _endings(names: Sequence[str], plain: str) -> list[str]:
    """`.TIER` for each tier but the plain one, distinct even where file names ignore case."""
    endings: list[str] = []
    for name in names:
        ending = "" if name == plain else "." + safe_stem(name).encode()[:36].decode(errors="ignore")
        clash = ending.casefold() in (other.casefold() for other in endings)
        endings.append(f"{ending} {len(endings) + 1}" if clash else ending)
    return endings


def _write_frames(frames: Frames, path: Path) -> list[str]:
    np.save(path, frames)
    return []


def _write_keeping(path: Path, write: Writer) -> list[str]:
    """Writes beside the target and renames, so a failure leaves what was there."""
    with writing_to(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".", dir=path.parent) as scratch:
            notes = write(fresh := Path(scratch) / path.name)
            if path.exists() and not filecmp.cmp(fresh, path, shallow=False):
                names = (f"{path.name}.bak{number or ''}" for number in count())
                kept = path.rename(next(one for one in map(path.with_name, names) if not one.exists()))
                notes.append(f"The earlier {path.name} was different, and is kept as {kept.name}.")
            fresh.replace(path)
    return notes
