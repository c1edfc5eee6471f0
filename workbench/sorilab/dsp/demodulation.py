"""Ultrasonic Doppler channels as a complex baseband, or as the real signal centred on 1 kHz."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from sorilab.dsp.baseband import BASEBAND_RATE_HZ, HALF_BAND_HZ, Baseband, Demodulator, phasors
from sorilab.dsp.carrier import CarrierTracker, Samples, require_carrier

__all__ = ["BASEBAND_RATE_HZ", "Demodulator", "baseband", "basebands", "real_signal"]

_BLOCK_S = 4


def basebands(sound: Samples, rate_hz: int, carrier_hz: float | None = None) -> Iterator[Baseband]:
    """The complex baseband of a sound of any length, in consecutive (samples, channels) blocks at 4 kHz.

    The carrier is looked for near `carrier_hz`, or anywhere above 17 kHz, and is then kept at 0 Hz.
    """
    found_hz = require_carrier(sound, rate_hz, carrier_hz)
    channels = sound[0:1].shape[1]
    demodulator, tracker = Demodulator(rate_hz, found_hz, channels), CarrierTracker(channels)
    for start in range(0, len(sound), _BLOCK_S * rate_hz):
        yield tracker.process(demodulator.process(sound[start : start + _BLOCK_S * rate_hz]))
    yield tracker.process(demodulator.finish())
    yield tracker.finish()


def baseband(sound: Samples, rate_hz: int, carrier_hz: float | None = None) -> Baseband:
    """All of `basebands` as one (samples, channels) array."""
    return np.concatenate(list(basebands(sound, rate_hz, carrier_hz)))


def real_signal(band: Baseband, start: int = 0) -> NDArray[np.float32]:
    """A (samples, channels) baseband as a real 4 kHz signal whose carrier is at 1 kHz.

    `start` is the place of the block's first sample in the whole, so that blocks join smoothly.
    """
    turning = phasors(HALF_BAND_HZ / BASEBAND_RATE_HZ * (start + np.arange(len(band))))
    return np.ascontiguousarray((band * turning[:, None]).real)
