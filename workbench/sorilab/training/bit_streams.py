"""A coder's bit stream as a file: sound into it, and sound out of it."""

from pathlib import Path

import numpy as np

from sorilab.exchange.replacing import replacing
from sorilab.exchange.sound_files import SoundReader, write_sound
from sorilab.training.data import Sound
from sorilab.training.models import OpenModel
from sorilab_projects import SorilabError
from sorilab_projects.sound import SIMULATED_MARK, to_floats

SUFFIX = ".bits"
# One stream is coded in one piece, in memory.
LONGEST_MINUTES = 20
_MARK = SIMULATED_MARK.encode()


def is_stream(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def encode_file(model: OpenModel, source: Path, target: Path) -> None:
    _require_coder(model)
    with SoundReader(source) as reader:
        if reader.channels > 1 or reader.stated_samples > 60 * LONGEST_MINUTES * reader.rate_hz:
            raise SorilabError(
                f"A bit stream holds one channel of up to {LONGEST_MINUTES} minutes. Split {source}."
            )
        samples = np.concatenate([to_floats(block[:, 0]) for block in reader.blocks()])
    bits = model.engine.apply(Sound(samples, reader.rate_hz)).bits
    assert bits is not None
    with replacing(target) as partial:
        partial.write_bytes(_MARK * reader.simulated + bits)


def decode_file(model: OpenModel, source: Path, target: Path, encoding: str) -> None:
    _require_coder(model)
    if not source.is_file():
        raise SorilabError(f"There is no bit stream at {source}.")
    content = source.read_bytes()
    samples, rate_hz = model.engine.decode(content.removeprefix(_MARK))
    write_sound(
        target, [samples[:, None]], rate_hz, 1, encoding, len(samples), simulated=content.startswith(_MARK)
    )


def _require_coder(model: OpenModel) -> None:
    if "bits" not in model.method.gives:
        raise SorilabError(f"“{model.name}” is not a coder, so it neither writes nor reads a {SUFFIX} file.")
