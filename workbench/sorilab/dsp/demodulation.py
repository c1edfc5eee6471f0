"""Ultrasonic Doppler channels as a complex baseband, or as the real signal centred on 1 kHz."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from sorilab.dsp.baseband import BASEBAND_RATE_HZ, HALF_BAND_HZ, Baseband, Demodulator, turned
from sorilab.dsp.carrier import CarrierTracker, Samples, require_carrier

_BLOCK_S = 8


class TrackingDemodulator:
    """Demodulates blocks whose carrier is within 100 Hz of `carrier_hz`, and keeps it at 0 Hz."""

    def __init__(self, rate_hz: int, carrier_hz: float, channels: int) -> None:
        self._carrier_hz = carrier_hz
        self._demodulator, self._tracker = (
            Demodulator(rate_hz, carrier_hz, channels),
            CarrierTracker(channels),
        )

    @property
    def carriers_hz(self) -> list[float]:
        """The carrier's frequency in each 4 s so far."""
        return [self._carrier_hz + offset_hz for offset_hz in self._tracker.offsets_hz]

    def run(self, blocks: Iterable[NDArray[np.number]]) -> Iterator[Baseband]:
        """(samples, channels) blocks in, and out. How the input is cut makes no difference."""
        for block in blocks:
            yield self._tracker.process(self._demodulator.process(block))
        yield self._tracker.process(self._demodulator.finish())
        yield self._tracker.finish()


def basebands(sound: Samples, rate_hz: int, carrier_hz: float | None = None) -> Iterator[Baseband]:
    """The complex baseband of a sound of any length, in consecutive (samples, channels) blocks at 4 kHz.

    The carrier is looked for near `carrier_hz`, or anywhere above 17 kHz, and is then kept at 0 Hz.
    """
    found_hz, size = require_carrier(sound, rate_hz, carrier_hz), _BLOCK_S * rate_hz
    blocks = (sound[start : start + size] for start in range(0, len(sound), size))
    return TrackingDemodulator(rate_hz, found_hz, sound[0:1].shape[1]).run(blocks)


def baseband(sound: Samples, rate_hz: int, carrier_hz: float | None = None) -> Baseband:
    """All of `basebands` as one (samples, channels) array."""
    return np.concatenate(list(basebands(sound, rate_hz, carrier_hz)))


def real_signal(band: Baseband, start: int = 0) -> NDArray[np.float32]:
    """A (samples, channels) baseband as a real 4 kHz signal whose carrier is at 1 kHz.

    `start` is the place of the block's first sample in the whole, so that blocks join smoothly.
    """
    step = HALF_BAND_HZ / BASEBAND_RATE_HZ
    return np.ascontiguousarray(turned(band, step * start, step).real)
