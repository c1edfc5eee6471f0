"""Spectrograms for the eye: as many columns as a screen has, from only the sound that is shown."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from sorilab.dsp.framing import frames
from sorilab.dsp.stft import Stft, power

FLOOR_DB = -160.0
_MIN_FFT = 128
_BLOCK_VALUES = 1 << 15


class Sliceable(Protocol):
    """One channel with full scale at 1: an array, or a sound on disk that is sliced like one."""

    def __len__(self) -> int: ...

    def __getitem__(self, span: slice, /) -> NDArray[np.floating]: ...


class Spectrogram(NamedTuple):
    """Levels as (frequencies, columns), lowest frequency first, and the rectangle that they fill.

    A full-scale sine is at 0 dB. The rectangle reaches half a row beyond the first and last frequency.
    """

    db: NDArray[np.float32]
    start_s: float
    stop_s: float
    low_hz: float
    high_hz: float

    @property
    def frequencies_hz(self) -> NDArray[np.floating]:
        rows = len(self.db)
        return self.low_hz + (np.arange(rows) + 0.5) * (self.high_hz - self.low_hz) / rows

    def emphasised(self) -> "Spectrogram":
        """Lifted by 6 dB an octave about 1 kHz, which levels the formants of a voice."""
        lift_db = 20 * np.log10(np.maximum(self.frequencies_hz, 100) / 1000)
        return self._replace(db=self.db + lift_db.astype(np.float32)[:, None])


def spectrogram(
    sound: Sliceable, rate_hz: int, start_s: float, stop_s: float, columns: int, window_s: float
) -> Spectrogram:
    """At least `columns` columns over a span of the sound, where it has that many samples.

    A column wider than half a window is the mean power of several, so that no short burst falls
    between two columns. Columns lie on a grid fixed to the sound, so panning does not shimmer.
    """
    window = max(round(window_s * rate_hz), 8)
    wanted = max(int((stop_s - start_s) * rate_hz / columns), 1)
    averaged = -(-wanted // (window // 2))
    hop = wanted // averaged
    step = hop * averaged
    total = -(-len(sound) // step)
    first = min(max(int(start_s * rate_hz) // step - 1, 0), max(total - 1, 0))
    last = max(min(int(stop_s * rate_hz) // step + 2, total), first + 1)
    margin = -(-window // step)
    lead = min(first, margin)
    piece = np.zeros((lead + last - first + margin) * step, np.float32)
    heard = sound[(first - lead) * step : (last + margin) * step]
    piece[: len(heard)] = heard
    piece[~np.isfinite(piece)] = 0
    framed = frames(piece, window, hop)[lead * averaged : (lead + last - first) * averaged]
    size = max(2 * fft.next_fast_len(2 * window // 3, real=True), _MIN_FFT)
    db = 10 * np.log10(_mean_powers(framed, averaged, size).T + np.float32(10 ** (FLOOR_DB / 10)))
    half_row_hz = rate_hz / size / 2
    return Spectrogram(
        db, first * step / rate_hz, last * step / rate_hz, -half_row_hz, rate_hz / 2 + half_row_hz
    )


def _mean_powers(framed: NDArray[np.float32], averaged: int, size: int) -> NDArray[np.float32]:
    """(columns, size // 2 + 1): the mean power of each `averaged` rows of (frames, window_samples).

    It goes a block at a time, which stays in the processor's cache and keeps memory flat.
    """
    window = framed.shape[1]
    taper = Stft(window, window, "hann").window
    taper = taper * np.float32(2 / taper.sum() / np.sqrt(averaged))
    means = np.empty((len(framed) // averaged, size // 2 + 1), np.float32)
    padded = np.zeros((max(_BLOCK_VALUES // size // averaged, 1) * averaged, size), np.float32)
    for start in range(0, len(framed), len(padded)):
        block = framed[start : start + len(padded)]
        np.multiply(block, taper, out=padded[: len(block), :window])
        powers = power(fft.rfft(padded[: len(block)])).reshape(-1, averaged, means.shape[1])
        means[start // averaged :][: len(powers)] = powers.sum(axis=1)
    return means
