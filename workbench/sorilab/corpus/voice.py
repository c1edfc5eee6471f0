"""What a recording's microphones heard, as one channel at any rate. Ultrasonic channels stay out."""

import math
from typing import Self

import numpy as np
from numpy.typing import NDArray

from sorilab.corpus.lookup import named
from sorilab.dsp.resampling import resample
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.recordings import Recording

# At this rate or below, a carrier that leaks into the microphone is filtered out.
AUDIBLE_RATE_HZ = 48000
# Longer than the resampling filter rings, in samples at the lower rate.
MARGIN_SAMPLES = 256


class Voice:
    """A sequence of floats that reads only the slices asked for, so hours of it can play or train.

    Neighbouring slices join without a seam. By default the rate is the recording's, up to 48 kHz.
    """

    def __init__(self, project: Project, recording: Recording, rate_hz: int | None = None) -> None:
        self._columns = recording.columns("microphone")
        if not self._columns:
            raise SorilabError(f"“{recording.name}” has no microphone channel.")
        self._sound = project.sound(recording)
        self.rate_hz = rate_hz or min(recording.rate_hz, AUDIBLE_RATE_HZ)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._sound.close()

    def __len__(self) -> int:
        return self._sound.samples * self.rate_hz // self._sound.rate_hz

    def __getitem__(self, span: slice) -> NDArray[np.float32]:
        start, stop, _ = span.indices(len(self))
        if self.rate_hz == self._sound.rate_hz or stop <= start:
            return self._mono(start, stop)
        # Both rates have a sample at the start of each period, so a piece cut there keeps its timing.
        periods_a_second = math.gcd(self.rate_hz, self._sound.rate_hz)
        ours, theirs = self.rate_hz // periods_a_second, self._sound.rate_hz // periods_a_second
        margin = math.ceil(MARGIN_SAMPLES / min(ours, theirs))
        first, last = max(start // ours - margin, 0), math.ceil(stop / ours) + margin
        piece = resample(self._mono(first * theirs, last * theirs), self._sound.rate_hz, self.rate_hz)
        return piece[start - first * ours : stop - first * ours]

    def _mono(self, start: int, stop: int) -> NDArray[np.float32]:
        block = self._sound.floats(start, stop, self._columns)
        return block[:, 0] if len(self._columns) == 1 else block.mean(axis=1)


def read_voice(
    project: Project, recording: str | Recording, rate_hz: int | None = None
) -> NDArray[np.float32]:
    """All of a recording's voice, with full scale at 1."""
    found = named(project, Recording, recording) if isinstance(recording, str) else recording
    with Voice(project, found, rate_hz) as voice:
        return voice[:]
