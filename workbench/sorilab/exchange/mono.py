"""A whole sound file as one channel in memory, to be scored or heard."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sorilab.dsp.resampling import resample
from sorilab.exchange.sound_files import SoundReader
from sorilab_projects.errors import SorilabError
from sorilab_projects.sound import to_floats


class Mono(NamedTuple):
    """(samples,): the mean of a file's channels, with full scale at 1."""

    samples: NDArray[np.float32]
    rate_hz: int
    simulated: bool

    def at(self, rate_hz: int) -> NDArray[np.float32]:
        return resample(self.samples, self.rate_hz, rate_hz)


def read_mono(path: Path, longest_s: float, too_long: str) -> Mono:
    """`too_long` completes "The file …" for one that lasts over `longest_s`."""
    with SoundReader(path) as reader:
        if reader.stated_samples > longest_s * reader.rate_hz:
            raise SorilabError(f"{path} {too_long}")
        samples = np.concatenate([to_floats(block).mean(axis=1) for block in reader.blocks()])
        return Mono(samples, reader.rate_hz, reader.simulated)
