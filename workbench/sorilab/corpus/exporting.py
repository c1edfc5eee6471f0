"""Taking recordings out of a project as sound files, with a table that describes them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np
import soxr

from sorilab.corpus.channels import require_channels
from sorilab.corpus.copies import log_dispatch, outside
from sorilab.corpus.lookup import each_named
from sorilab.corpus.subjects import by_consent, subjects_by_key
from sorilab.exchange import kaldi
from sorilab.exchange.csv_writer import write_csv
from sorilab.exchange.file_names import file_stems
from sorilab.exchange.replacing import replacing
from sorilab.exchange.sound_files import MAX_RATE_HZ, lossless_encoding, write_sound
from sorilab.progress import SILENT, Progress
from sorilab.wording import counted
from sorilab_projects import Project, SorilabError
from sorilab_projects.errors import WriteError
from sorilab_projects.records.recordings import Recording
from sorilab_projects.records.subjects import Subject
from sorilab_projects.sound import Samples, Sound, to_floats

SoundFormat = Literal["wav", "flac", "kaldi"]

TABLE = "metadata.csv"
TABLE_HEADER = (
    "file", "name", "kind", "speaker", "sex", "text", "split", "category",
    "channels", "ultrasonic", "carrier_hz", "duration_s", "flags", "simulated", "id",
)  # fmt: skip


@dataclass
class ExportedSounds:
    """The sound files, notes on what was left out on purpose, and why each failure failed."""

    files: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def summary(self) -> str:
        return "\n".join([f"Exported {counted(len(self.files), 'recording')}.", *self.notes, *self.problems])


def export_sounds(
    project: Project,
    folder: str | Path,
    *,
    recordings: Iterable[str | Recording] | None = None,
    format: SoundFormat = "wav",
    channels: Sequence[int] = (),
    rate_hz: int | None = None,
    labels: str | None = None,
    for_publication: bool = False,
    progress: Progress = SILENT,
) -> ExportedSounds:
    """Writes `NAME.wav` for each recording, with its samples unchanged, and `metadata.csv`.

    A file that is there already with other content is never replaced.

    Args:
        format: `kaldi` is a data folder of speech, with the first microphone as 16-bit WAV.
        channels: Which to keep, counted from 1.
        labels: A label format, such as `textgrid`, to write beside the sound.
        for_publication: Keep only the speech of subjects who granted publishing. The folder must be empty.
    """
    target = outside(project, folder)
    if rate_hz is not None and not 1000 <= rate_hz <= MAX_RATE_HZ:
        raise SorilabError(f"The rate must be from 1000 to {MAX_RATE_HZ} Hz, not {rate_hz}.")
    if for_publication and target.is_dir() and any(target.iterdir()):
        raise SorilabError(
            f"{target} is not empty, so more than was granted might be published. Use a new folder."
        )
    exported = ExportedSounds()
    chosen = project.current(Recording) if recordings is None else each_named(project, Recording, recordings)
    chosen = [one for one in chosen if format != "kaldi" or one.kind == "speech"]
    if for_publication:
        chosen, unknown, refused = by_consent(project, chosen, "publishing")
        if unknown or refused:
            exported.notes.append(
                f"Left out: {len(refused):,} refused, {len(unknown):,} with no consent recorded."
            )
    if not chosen:
        raise SorilabError(" ".join(["There are no recordings to export.", *exported.notes]))
    if labels:
        from sorilab.labelling.exporting import export_labels

        exported.notes += export_labels(
            project, target, format=labels, recordings=[one.key for one in chosen]
        ).notes

    stems = file_stems(project.current(Recording))
    written: list[tuple[Recording, Path]] = []
    log_dispatch(project, "export", target, chosen)
    for done, recording in enumerate(chosen):
        path = target / f"{stems[recording.key]}.{'flac' if format == 'flac' else 'wav'}"
        share = progress.part(done / len(chosen), (done + 1) / len(chosen))
        try:
            _write(project, recording, path, _columns(recording, channels, format), rate_hz, format, share)
            written.append((recording, path))
        except WriteError:
            raise
        except SorilabError as error:
            exported.problems.append(str(error))
    exported.files = [path for _, path in written]
    if written:
        _describe(subjects_by_key(project), target, written, channels, rate_hz, format)
    return exported


def _columns(recording: Recording, channels: Sequence[int], format: SoundFormat) -> list[int]:
    require_channels(recording.name, len(recording.channels), channels)
    columns = [number - 1 for number in channels]
    if format == "kaldi":
        return (columns or recording.columns("microphone") or [0])[:1]
    return columns or list(range(len(recording.channels)))


def _write(
    project: Project,
    recording: Recording,
    path: Path,
    columns: list[int],
    rate_hz: int | None,
    format: SoundFormat,
    progress: Progress,
) -> None:
    rate_hz = rate_hz or recording.rate_hz
    with project.sound(recording) as sound:
        encoding = "PCM_16" if format == "kaldi" else lossless_encoding(sound.dtype.name, recording.encoding)
        blocks = _reported(sound, columns, recording.name, progress)
        if rate_hz != recording.rate_hz:
            blocks = _resampled(blocks, recording.rate_hz, rate_hz, len(columns))
        samples = sound.samples * rate_hz // recording.rate_hz
        write_sound(
            path,
            blocks,
            rate_hz,
            len(columns),
            encoding,
            samples,
            replace=False,
            simulated=recording.simulated,
        )


def _reported(sound: Sound, columns: list[int], name: str, progress: Progress) -> Iterator[Samples]:
    done = 0
    for block in sound.blocks(columns):
        progress(done / sound.samples, name)
        done += len(block)
        yield block


def _resampled(blocks: Iterable[Samples], from_hz: int, to_hz: int, channels: int) -> Iterator[Samples]:
    stream = soxr.ResampleStream(from_hz, to_hz, channels)
    for block in blocks:
        yield stream.resample_chunk(to_floats(block))
    yield stream.resample_chunk(np.zeros((0, channels), np.float32), last=True)


def _describe(
    subjects: dict[str, Subject],
    folder: Path,
    written: list[tuple[Recording, Path]],
    channels: Sequence[int],
    rate_hz: int | None,
    format: SoundFormat,
) -> None:
    rows: list[tuple[object, ...]] = []
    utterances = []
    for recording, path in written:
        subject = subjects.get(recording.subject or "")
        speaker, sex = (subject.name, subject.sex) if subject else ("", "")
        kept = [recording.channels[column] for column in _columns(recording, channels, format)]
        names = "; ".join(channel.name for channel in kept)
        # A lower rate may have no room for the carrier. Spaces keep a spreadsheet from seeing a date.
        whole = kept if (rate_hz or recording.rate_hz) >= recording.rate_hz else []
        receivers = " ".join(str(number) for number, one in enumerate(whole, 1) if one.sensor == "ultrasonic")
        about = (
            recording.name,
            recording.kind,
            speaker,
            sex,
            recording.text,
            recording.split,
            recording.category,
        )
        state = (
            round(recording.duration_s, 6),
            "; ".join(recording.flags),
            recording.simulated,
            recording.key,
        )
        rows.append(
            (path.name, *about, names, receivers, recording.carrier_hz if receivers else None, *state)
        )
        utterances.append(
            kaldi.Utterance(path, recording.subject or recording.key, speaker, sex, recording.text)
        )
    _write_table(folder, rows)
    if format == "kaldi":
        kaldi.write_data_folder(folder, utterances)


def _write_table(folder: Path, rows: list[tuple[object, ...]]) -> None:
    """An earlier export's table may describe other files, or hold the user's notes, so it is kept."""
    with replacing(path := folder / TABLE) as fresh:
        write_csv(fresh, TABLE_HEADER, rows)
        number = 1
        while path.exists() and path.read_bytes() != fresh.read_bytes():
            number += 1
            path = folder / TABLE.replace(".", f"-{number}.")
        fresh.replace(path)
