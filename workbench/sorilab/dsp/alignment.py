"""Finding and removing the delay between two versions of one utterance."""

import numpy as np
from numpy import fft
from numpy.typing import NDArray

LONGEST_DELAY_S = 2.0
SAME_WAVEFORM = 0.3
SAME_ENVELOPE = 0.8


def delay_samples(reference: NDArray[np.floating], other: NDArray[np.floating], rate_hz: int) -> int | None:
    """How much later (samples,) `other` runs than `reference`; None if it does not keep its timing.

    A vocoder keeps the envelope but not the waveform, and is placed to about a millisecond.
    """
    longest = round(LONGEST_DELAY_S * rate_hz)
    lags, waveforms = _correlation(reference, other, longest)
    best = int(np.abs(waveforms).argmax())
    if abs(waveforms[best]) >= SAME_WAVEFORM:
        return int(lags[best])
    step = max(rate_hz // 1000, 1)
    lags, envelopes = _correlation(_envelope(reference, step), _envelope(other, step), longest // step)
    return int(lags[envelopes.argmax()]) * step if envelopes.max() >= SAME_ENVELOPE else None


def shifted(samples: NDArray[np.floating], delay: int, length: int) -> NDArray[np.float32]:
    """(length,) with the delay taken out, cut or filled with silence."""
    moved = np.pad(samples, (max(-delay, 0), 0))[max(delay, 0) :][:length]
    return np.pad(moved, (0, length - len(moved))).astype(np.float32, copy=False)


def _envelope(samples: NDArray[np.floating], step: int) -> NDArray[np.floating]:
    """The magnitude at every step, smoothed over the longest pitch period."""
    return np.convolve(
        np.add.reduceat(np.abs(samples), np.arange(0, len(samples), step)), np.hanning(31), "same"
    )


def _correlation(
    first: NDArray[np.floating], second: NDArray[np.floating], longest: int
) -> tuple[NDArray[np.integer], NDArray[np.floating]]:
    """Lags of `second` behind `first`, and the correlation coefficient at each."""
    first, second = first - first.mean(), second - second.mean()
    size = 1 << (max(len(first), len(second)) + longest - 1).bit_length()
    products = fft.irfft(fft.rfft(second, size) * fft.rfft(first, size).conj(), size)
    lags = np.arange(-min(longest, len(first) - 1), min(longest, len(second) - 1) + 1)
    return lags, products[lags] / (np.linalg.norm(first) * np.linalg.norm(second) or 1.0)
