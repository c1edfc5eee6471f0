"""Known degradations that tie a listening test's scale down: low-pass anchors and the MNRU."""

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from sorilab_projects.errors import SorilabError

STOP_BAND_RATIO = 8 / 7
STOP_BAND_DB = 60.0


def low_pass(samples: NDArray[np.floating], rate_hz: int, cutoff_hz: float) -> NDArray[np.float32]:
    """(samples,) flat to the cut-off and 60 dB down from 8/7 of it (3.5 and 4 kHz), with no delay."""
    if not 0 < cutoff_hz * STOP_BAND_RATIO <= rate_hz / 2:
        raise SorilabError(f"Sound at {rate_hz} Hz has nothing for a {cutoff_hz:g} Hz low-pass to remove.")
    # Kaiser's formulas give the window's shape and length from the attenuation and the transition.
    transition = cutoff_hz * (STOP_BAND_RATIO - 1) / rate_hz
    half = int(np.ceil((STOP_BAND_DB - 7.95) / (14.36 * transition) / 2))
    band = 2 * cutoff_hz / rate_hz + transition
    window = np.kaiser(2 * half + 1, 0.1102 * (STOP_BAND_DB - 8.7))
    taps = band * np.sinc(band * np.arange(-half, half + 1)) * window
    size = fft.next_fast_len(len(samples) + 2 * half, real=True)
    filtered = fft.irfft(fft.rfft(samples, size) * fft.rfft(taps, size), size)
    return np.asarray(filtered[half : half + len(samples)], np.float32)


def mnru(
    speech: NDArray[np.floating], rate_hz: int, q_db: float, rng: np.random.Generator
) -> NDArray[np.float32]:
    """The modulated noise reference unit of P.810: speech × (1 + noise), with the noise `q_db` down.

    The output is limited to 7 kHz, or to 3.4 kHz under a rate of 16 kHz, and Q holds within that band.
    """
    band_hz = 7000.0 if rate_hz >= 16_000 else min(3400.0, 0.425 * rate_hz)
    centred = speech - speech.mean()
    signal = low_pass(centred, rate_hz, band_hz)
    noise = low_pass(centred * rng.standard_normal(len(speech)), rate_hz, band_hz)
    gain = 10 ** (-q_db / 20) * np.linalg.norm(signal) / (np.linalg.norm(noise) or 1.0)
    return np.asarray(signal + gain * noise, np.float32)
