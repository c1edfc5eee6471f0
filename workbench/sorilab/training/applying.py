"""Applying a model to sound files of any length, rate and channel count."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from sorilab.exchange.sound_files import SoundReader, sound_files_in, write_sound
from sorilab.progress import SILENT, Progress
from sorilab.training.bit_streams import decode_file, encode_file, is_stream
from sorilab.training.data import Samples
from sorilab.training.models import OpenModel, open_model
from sorilab.training.pieces import processed_blocks
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.models import Model
from sorilab_projects.sound import to_floats

FORMATS = {".wav": "FLOAT", ".flac": "PCM_24", ".aiff": "FLOAT"}


@dataclass
class Applied:
    """The files that were written, and a message for each input that was not."""

    files: list[Path] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def apply(
    model: str | Path | Model,
    source: str | Path,
    target: str | Path,
    *,
    project: Project | None = None,
    progress: Progress = SILENT,
) -> Applied:
    """Processes a file into a file, or a folder into `STEM.wav` files. No input is ever overwritten.

    A bad file in a folder is reported and the rest go on; a lone one raises. With a coder, a `.bits`
    target gets the bit stream, and a `.bits` source is decoded.
    """
    opened = open_model(project, model)
    opened.require_audio()
    source, target = Path(source), Path(target)
    pairs = _folder_pairs(source, target) if source.is_dir() else {source: _file_target(source, target)}
    inputs = {path.resolve() for path in pairs}
    if clashes := [out for out in pairs.values() if out.resolve() in inputs]:
        raise SorilabError(f"The output would overwrite the input {clashes[0]}. Choose another place for it.")
    applied = Applied()
    for done, (path, out) in enumerate(pairs.items()):
        try:
            if is_stream(path):
                decode_file(opened, path, out, FORMATS[out.suffix.lower()])
            elif is_stream(out):
                encode_file(opened, path, out)
            else:
                _apply_to_file(opened, path, out, progress.part(done / len(pairs), (done + 1) / len(pairs)))
        except SorilabError as error:
            if not source.is_dir():
                raise
            applied.problems.append(str(error) if str(path) in str(error) else f"{path}: {error}")
        else:
            applied.files.append(out)
    return applied


def _file_target(source: Path, target: Path) -> Path:
    if target.is_dir() or not target.suffix:
        return target / f"{source.stem}.wav"
    if target.suffix.lower() not in FORMATS and (is_stream(source) or not is_stream(target)):
        raise SorilabError(f"{target.name}: the output can be {', '.join(FORMATS)}.")
    return target


def _folder_pairs(source: Path, target: Path) -> dict[Path, Path]:
    """Files that share a stem keep their folders, and if need be their suffixes, so that none is lost."""
    if target.exists() and not target.is_dir():
        raise SorilabError(f"{source} is a folder, so {target} must be one too.")
    inner = target.resolve() != source.resolve() and target.resolve().is_relative_to(source.resolve())
    paths = [
        path for path in sound_files_in(source) if not (inner and target.resolve() in path.resolve().parents)
    ]
    if not paths:
        raise SorilabError(f"{source} holds no sound files.")
    names = {path: Path(f"{path.stem}.wav") for path in paths}
    for longer in (lambda inside: inside.with_suffix(".wav"), lambda inside: Path(f"{inside}.wav")):
        uses = Counter(str(name).casefold() for name in names.values())
        names |= {
            path: longer(path.relative_to(source))
            for path, name in names.items()
            if uses[str(name).casefold()] > 1
        }
    return {path: target / name for path, name in names.items()}


def _apply_to_file(model: OpenModel, path: Path, target: Path, progress: Progress) -> None:
    together = model.method.takes == "doppler"
    with SoundReader(path) as reader:

        def blocks() -> Iterator[Samples]:
            done = 0
            for block in reader.blocks():
                progress(done / max(reader.stated_samples, 1), path.name)
                done += len(block)
                yield to_floats(block)[:, None] if together else to_floats(block)

        rate_hz = model.engine.output_rate_hz(reader.rate_hz)
        made = processed_blocks(model.engine, blocks(), reader.rate_hz, rate_hz)
        samples = reader.stated_samples * rate_hz // reader.rate_hz
        # Floats hold the peaks that processing may raise above full scale, so no level is changed.
        encoding = FORMATS[target.suffix.lower()]
        write_sound(
            target,
            made,
            rate_hz,
            1 if together else reader.channels,
            encoding,
            samples,
            simulated=reader.simulated,
        )
