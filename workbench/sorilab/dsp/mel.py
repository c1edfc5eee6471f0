"""Triangular bands that are evenly spaced in pitch."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def mel(frequency_hz: ArrayLike) -> NDArray[np.floating]:
    """The mel scale in its HTK form, on which 1,000 Hz is 1,000 mel."""
    pitch: NDArray[np.floating] = 2595 * np.log10(1 + np.asarray(frequency_hz, float) / 700)
    return pitch


def hertz(pitch_mel: float) -> float:
    """The inverse of `mel`."""
    return float(700 * (10 ** (pitch_mel / 2595) - 1))


def mel_bands(
    frequencies_hz: NDArray[np.floating], bands: int, low_hz: float = 0.0, high_hz: float | None = None
) -> NDArray[np.float32]:
    """(bins, bands) weights for bins at these frequencies: `power @ weights` is each band's mean power.

    Each band sums to one. A band narrower than the bin spacing takes its nearest bin, so none is empty.
    """
    pitches = mel(frequencies_hz)
    edges = np.linspace(mel(low_hz), pitches[-1] if high_hz is None else mel(high_hz), bands + 2)
    distance = np.abs(pitches[:, None] - edges[1:-1]) / (edges[1] - edges[0])
    weights = np.maximum(1 - distance, 0)
    empty = np.flatnonzero(weights.sum(axis=0) == 0)
    weights[distance.argmin(axis=0)[empty], empty] = 1
    normalised: NDArray[np.float32] = (weights / weights.sum(axis=0)).astype(np.float32)
    return normalised
