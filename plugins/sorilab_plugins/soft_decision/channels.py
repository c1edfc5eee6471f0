"""The frames and frequency channels of the method, at any sample rate."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.fft import next_fast_len

from sorilab.dsp.mel import hertz, mel, mel_bands
from sorilab.dsp.stft import Stft
from sorilab.labelling.tiers import FRAMES_PER_S
from sorilab_projects import SorilabError

Grid = NDArray[np.float32]  # (frames, channels) or (frames, bins)

DECIDING_CHANNELS = 16
WINDOW_S = 0.032
LOWEST_RATE_HZ = 2000


class Layout(NamedTuple):
    """`power @ pooling` is each channel's mean power, and `values @ spreading` goes back to bins."""

    stft: Stft
    pooling: Grid
    spreading: Grid


class Estimate(NamedTuple):
    """What a tracker makes of a sound, whichever speech probability is then used."""

    log_ratios: Grid
    """(frames, channels) log Λ."""
    gains: Grid
    """(frames, bins) where speech is present."""


@lru_cache(maxsize=16)
def layout(rate_hz: int, band_hz: int) -> Layout:
    """Mel channels of which the first 16 span `band_hz`, continued or cut off at the Nyquist frequency.

    The sound is never resampled, so a model keeps all of its input's band.
    """
    if rate_hz < LOWEST_RATE_HZ:
        raise SorilabError(
            f"A sound at {rate_hz} Hz holds no speech to clean. It needs {LOWEST_RATE_HZ} Hz or more."
        )
    stft = Stft(next_fast_len(round(WINDOW_S * rate_hz), real=True), round(rate_hz / FRAMES_PER_S))
    frequencies_hz = stft.frequencies_hz(rate_hz)
    spacing = float(mel(band_hz)) / (DECIDING_CHANNELS + 1)
    count = max(round(float(mel(rate_hz / 2)) / spacing) - 1, 1)
    pooling = mel_bands(frequencies_hz, count, high_hz=hertz((count + 1) * spacing))
    centres = spacing * np.arange(1, count + 1)
    spreading = np.array([np.interp(mel(frequencies_hz), centres, one) for one in np.eye(count)], np.float32)
    return Layout(stft, pooling, spreading)
