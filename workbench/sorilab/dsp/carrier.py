"""Finding a continuous tone, and following it: a free-running generator is never on frequency."""

import math
from typing import Protocol

import numpy as np
import scipy.fft
from numpy.typing import NDArray

from sorilab.dsp.baseband import BASEBAND_RATE_HZ, HALF_BAND_HZ, Baseband, mix, require_room, turned
from sorilab.dsp.levels import decibels
from sorilab_projects.errors import SorilabError

LOWEST_UNNAMED_HZ = 17_000
"""Where the search starts when no carrier is named: above the voice and the whine of old monitors."""
NAMED_TOLERANCE = 0.1
SHORTEST_S = 0.05

_GLIMPSES = 6
_GLIMPSE_S = 0.02
_PROMINENCE = 100.0  # in power, over the median of the neighbouring bins
_WINDOW = 4 * BASEBAND_RATE_HZ
_AVERAGED = 8  # the tracker looks at 500 values a second
_FOLLOWED_HZ = 100


class Samples(Protocol):
    """A (samples, channels) array, or a sound on disk that is sliced like one."""

    def __len__(self) -> int: ...

    def __getitem__(self, span: slice, /) -> NDArray[np.number]: ...


def _line(power: NDArray[np.floating], low: int, high: int, neighbours: int) -> float | None:
    """Where, in bins, the strongest line of a Hann spectrum lies in `low:high`, if it stands out."""
    peak = low + int(np.argmax(power[low:high]))
    around = np.sort(power[max(peak - neighbours, 0) : peak + neighbours])
    if not power[peak] > _PROMINENCE * around[len(around) // 2]:
        return None
    before, top, after = np.log(power[peak - 1 : peak + 2].astype(np.float64) + 1e-300)
    if top <= max(before, after):  # the flank of something outside the range
        return float(peak) if top == max(before, after) else None
    return peak + float(0.5 * (before - after) / (before - 2 * top + after))


def find_carrier(sound: Samples, rate_hz: int, near_hz: float | None = None) -> float | None:
    """The strongest tone within 10 % of `near_hz`, or else above 17 kHz, to a few hertz; None if none.

    It glimpses the sound at six places, so hours cost no more than seconds.
    """
    size = scipy.fft.next_fast_len(math.ceil(_GLIMPSE_S * rate_hz), real=True)
    low_hz, high_hz = float(LOWEST_UNNAMED_HZ), rate_hz / 2
    if near_hz is not None:
        low_hz, high_hz = near_hz * (1 - NAMED_TOLERANCE), min(near_hz * (1 + NAMED_TOLERANCE), high_hz)
    bin_hz = rate_hz / size
    if len(sound) < size or not bin_hz <= low_hz < high_hz - bin_hz:
        return None
    low, high = int(low_hz / bin_hz), int(high_hz / bin_hz)
    starts = ((np.arange(_GLIMPSES) + 0.5) / _GLIMPSES * (len(sound) - size)).astype(int)
    glimpses = np.concatenate([sound[start : start + size].T for start in starts], dtype=np.float32)
    spectra = scipy.fft.rfft(glimpses * np.hanning(size).astype(np.float32))
    line = _line((np.abs(spectra) ** 2).sum(axis=0), low, high, neighbours=60)
    return None if line is None else line * bin_hz


def require_carrier(sound: Samples, rate_hz: int, near_hz: float | None = None) -> float:
    """As `find_carrier`, but a sound that cannot be demodulated gets a message with the cause."""
    if near_hz is not None:
        require_room(rate_hz, near_hz)
    elif rate_hz < 2 * (LOWEST_UNNAMED_HZ + HALF_BAND_HZ):
        raise SorilabError(
            f"A sample rate of {rate_hz:,} Hz is too low to hold an ultrasonic carrier. "
            "Use the original recording, or name the carrier if it is an audible one."
        )
    if len(sound) < SHORTEST_S * rate_hz:
        raise SorilabError(
            f"The sound lasts {1000 * len(sound) / rate_hz:.0f} ms, which is too short to find a carrier: "
            f"that takes {1000 * SHORTEST_S:.0f} ms."
        )
    found_hz = find_carrier(sound, rate_hz, near_hz)
    if found_hz is None:
        where = f"near {near_hz:,.0f} Hz" if near_hz else f"from {LOWEST_UNNAMED_HZ:,} to {rate_hz // 2:,} Hz"
        raise SorilabError(
            f"No carrier was found {where}. Check that the generator was on, that these are the "
            "ultrasonic channels, and that the sample rate is over twice the carrier's frequency."
        )
    require_room(rate_hz, found_hz)
    return found_hz


def carrier_level_db(samples: NDArray[np.number], rate_hz: int, carrier_hz: float) -> NDArray[np.float64]:
    """(channels,): the level of the carrier with its echoes in (samples, channels) of 5 ms or more."""
    return band_level_db(mix(samples, rate_hz, carrier_hz))


def band_level_db(band: Baseband) -> NDArray[np.float64]:
    """The level of a (..., samples, channels) baseband, where a full-scale sine is 0 dB."""
    return decibels(np.mean(np.abs(band) ** 2, axis=-2))


def carrier_offset_hz(band: Baseband, rate_hz: float = BASEBAND_RATE_HZ) -> float | None:
    """How far the strongest line of a (samples, channels) baseband is from 0 Hz, up to 100 Hz.

    Echoes of moving things spread out, while the direct path and still things add up in one line.
    """
    count = len(band) // _AVERAGED
    if count < 16:
        return None
    slow = np.ones(_AVERAGED, np.complex64) @ band[: count * _AVERAGED].reshape(count, _AVERAGED, -1)
    size = scipy.fft.next_fast_len(2 * count)
    spectra = scipy.fft.fft(slow.T * np.hanning(count).astype(np.float32), size)
    bin_hz = rate_hz / _AVERAGED / size
    middle, reach = size // 2, int(_FOLLOWED_HZ / bin_hz)
    power = scipy.fft.fftshift((np.abs(spectra) ** 2).sum(axis=0))
    line = _line(power, middle - reach, middle + reach + 1, neighbours=size)
    return None if line is None else (line - middle) * bin_hz


class CarrierTracker:
    """Keeps a drifting carrier at 0 Hz, with no jump in phase.

    The offset is measured on each 4 s of the baseband, which is held back meanwhile. That is slow
    beside any movement of the mouth, so none is tracked away. All channels turn together, since
    they hear one generator. Where there is no carrier the last offset stands.
    """

    def __init__(self, channels: int) -> None:
        self.offsets_hz: list[float] = []
        self._held = np.zeros((0, channels), np.complex64)
        self._turns = 0.0

    def process(self, band: Baseband) -> Baseband:
        """The (samples, channels) that are ready. The last one to two windows wait for `finish`."""
        self._held = np.concatenate([self._held, band])
        ready = max(len(self._held) // _WINDOW - 1, 0) * _WINDOW
        done, self._held = self._held[:ready], self._held[ready:]
        return np.concatenate(
            [done[:0], *(self._centred(done[at : at + _WINDOW]) for at in range(0, ready, _WINDOW))]
        )

    def finish(self) -> Baseband:
        done, self._held = self._held, self._held[:0]
        return self._centred(done)

    def _centred(self, window: Baseband) -> Baseband:
        offset_hz = carrier_offset_hz(window)
        if offset_hz is None:
            offset_hz = self.offsets_hz[-1] if self.offsets_hz else 0.0
        self.offsets_hz.append(offset_hz)
        step = -offset_hz / BASEBAND_RATE_HZ
        first, self._turns = self._turns, (self._turns + step * len(window)) % 1
        return turned(window, first, step)
