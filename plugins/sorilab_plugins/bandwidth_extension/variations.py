"""Other voices, microphones, rooms and channels, made from the training speech.

A hundred speakers are soon learnt by heart, along with their microphones, and a network that has met one
resampler takes its roll-off for a property of speech.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from sorilab.dsp.levels import rms_dbov
from sorilab.dsp.telephone import NARROW_HZ, Channel, g711, received
from sorilab_plugins.bandwidth_extension.bands import JOIN_HZ, WIDE_HZ, Floats

# Only a little slower, since slowing leaves the top of the high band empty.
SPEEDS = (0.95, 1.1)
# How far the response may wander from one knot to the next. Little of the last step can be heard below it.
COLOUR_DB = np.array([0, 3, 2, 1.5, 1.5, 1.5, 0.5])
STANDARD_SHARE, CODED_SHARE = 0.4, 0.7
SHORT_SHARE, SHORT_S = 0.15, (2.5, 5)
NOISY_SHARE, SNRS_DB = 0.2, (10, 50)
LEVELS_DBOV = (-40, -18)
KNOTS_HZ = (0, 150, 400, 1000, 2000, 4000, 8000)


def varied(speech: Floats, channel: Channel, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """One variation of speech at 16 kHz: itself, and what the channel delivers of it at 8 kHz."""
    if rng.random() < SHORT_SHARE:
        length = min(round(rng.uniform(*SHORT_S) * WIDE_HZ), len(speech))
        speech = speech[rng.integers(len(speech) - length + 1) :][:length]
    spectrum = fft.rfft(speech, size := 2 * fft.next_fast_len(len(speech) // 2 + 1, real=True))
    # The same bins over fewer samples are the same speech, faster and higher.
    half = fft.next_fast_len(round(size / 2 / rng.uniform(*SPEEDS)), real=True)
    spectrum = np.pad(spectrum, (0, max(half + 1 - len(spectrum), 0)))[: half + 1]
    frequencies_hz = np.linspace(0, NARROW_HZ, half + 1, dtype=np.float32)
    if rng.random() < NOISY_SHARE:
        noise = rng.standard_normal(2 * half + 2, np.float32).view(np.complex64)
        noise *= _colour(frequencies_hz, rng.normal(0, 4, len(KNOTS_HZ)) - rng.uniform(0, 6) * np.arange(7))
        gain = np.linalg.norm(spectrum) / np.linalg.norm(noise) * 10 ** (-rng.uniform(*SNRS_DB) / 20)
        spectrum += np.float32(gain) * noise
    spectrum *= _colour(frequencies_hz, np.cumsum(rng.normal(0, COLOUR_DB)))
    level_dbov = rms_dbov(wide := fft.irfft(spectrum))
    gain = np.float32(10 ** ((rng.uniform(*LEVELS_DBOV) - level_dbov) / 20) if level_dbov > -np.inf else 0)
    if rng.random() < STANDARD_SHARE:
        narrow = received(gain * wide, WIDE_HZ, channel)
    else:
        narrow = gain * fft.irfft(spectrum * _response(frequencies_hz, channel, rng))[::2]
        if channel == "telephone" and rng.random() < CODED_SHARE:
            narrow = g711(narrow, "ULAW" if rng.random() < 0.5 else "ALAW")
    kept = len(speech) * half // size
    return gain * wide[: 2 * kept], np.round(narrow[:kept] * 2**15) / np.float32(2**15)


def _colour(frequencies_hz: Floats, gains_db: NDArray[np.floating]) -> Floats:
    return np.asarray(np.interp(frequencies_hz, KNOTS_HZ, 10 ** (gains_db / 20)), np.float32)


def _response(frequencies_hz: Floats, channel: Channel, rng: np.random.Generator) -> Floats:
    """Butterworth gains with random corners. A gentle low-pass lets a little alias, as real ones do."""
    telephone = channel == "telephone"
    high_hz = rng.uniform(3350, 3650) if telephone else rng.uniform(3700, JOIN_HZ)
    order = np.exp(rng.uniform(np.log(25), np.log(150)))
    low_hz = rng.uniform(200, 320) if telephone else rng.uniform(1, 100) * (rng.random() < 0.2)
    logs = np.log(np.maximum(frequencies_hz, 0.1))
    falls = np.logaddexp(0, 2 * order * (logs - np.log(high_hz)))
    rises = np.logaddexp(0, 2 * rng.uniform(2, 20) * (np.log(max(low_hz, 0.01)) - logs))
    return np.asarray(np.exp(-np.minimum(falls + rises, 40) / 2), np.float32)
