"""One ultrasonic channel as a sound that can be heard and drawn, demodulated only where it is wanted."""

from functools import cached_property
from math import ceil, gcd

import numpy as np
from numpy.typing import NDArray

from sorilab.dsp.baseband import BASEBAND_RATE_HZ, Baseband, Demodulator, phasors
from sorilab.dsp.carrier import require_carrier
from sorilab.dsp.demodulation import real_signal
from sorilab_projects.sound import Sound

# The carrier is some 40 dB above the echoes of the mouth, and would be a loud whistle that hides them.
# So the signal is scaled to a carrier of full scale, and what changes slowly is then cut to this share.
CARRIER_KEPT = 0.03
_STILL_SAMPLES = 201  # 50 ms
_MARGIN_SAMPLES = _STILL_SAMPLES + 100  # the demodulator's filters reach 14 ms further
_GLIMPSES = 3


class DopplerSound:
    """A sequence of floats at 4 kHz with the carrier at 1 kHz. Neighbouring slices join without a seam.

    Slicing raises `SorilabError`, with the cause, if the channel has no carrier.
    """

    rate_hz = BASEBAND_RATE_HZ

    def __init__(self, sound: Sound, column: int, carrier_hz: float | None) -> None:
        self._raw = _Column(sound, column)
        self._raw_hz, self._nominal_hz = sound.rate_hz, carrier_hz

    def __len__(self) -> int:
        return len(self._raw) * self.rate_hz // self._raw_hz

    def __getitem__(self, span: slice) -> NDArray[np.float32]:
        start, stop, _ = span.indices(len(self))
        if stop <= start:
            return np.zeros(0, np.float32)
        first, band = self._baseband(start, stop)
        ends = np.arange(start - first, stop - first)[:, None] + [
            -(_STILL_SAMPLES // 2),
            _STILL_SAMPLES // 2 + 1,
        ]
        low, high = np.clip(ends, 0, len(band)).T
        sums = np.r_[0, np.cumsum(band[:, 0], dtype=np.complex128)]
        still = (sums[high] - sums[low]) / (high - low)
        moving = (band[start - first : stop - first, 0] - (1 - CARRIER_KEPT) * still) / self._carrier_level
        return real_signal(moving.astype(np.complex64)[:, None], start)[:, 0]

    @cached_property
    def _carrier_hz(self) -> float:
        return require_carrier(self._raw, self._raw_hz, self._nominal_hz)

    @cached_property
    def _carrier_level(self) -> float:
        places = ((np.arange(_GLIMPSES) + 0.5) / _GLIMPSES * len(self)).astype(int).tolist()
        return max(1e-9, *(float(np.abs(self._baseband(at, at + 1)[1]).mean()) for at in places))

    def _baseband(self, start: int, stop: int) -> tuple[int, Baseband]:
        """The baseband from some way before `start` to some way after `stop`, and where it begins."""
        # Both rates have a sample at the start of each period, so a piece cut there keeps its timing.
        periods_a_second = gcd(self.rate_hz, self._raw_hz)
        ours, theirs = self.rate_hz // periods_a_second, self._raw_hz // periods_a_second
        first, last = max((start - _MARGIN_SAMPLES) // ours, 0), ceil((stop + _MARGIN_SAMPLES) / ours)
        demodulator = Demodulator(self._raw_hz, self._carrier_hz, 1)
        band = np.concatenate(
            [demodulator.process(self._raw[first * theirs : last * theirs]), demodulator.finish()]
        )
        band *= phasors(np.array([-self._carrier_hz * first / periods_a_second]))
        return first * ours, band


class _Column:
    """One channel of a stored sound, sliced like a (samples, 1) array."""

    def __init__(self, sound: Sound, column: int) -> None:
        self._sound, self._column = sound, column

    def __len__(self) -> int:
        return self._sound.samples

    def __getitem__(self, span: slice) -> NDArray[np.number]:
        start, stop, _ = span.indices(len(self))
        return self._sound.read(start, stop, [self._column])
