"""Speech labels for clean read speech, by rule. They carry over to any noisy mixture of it.

The rule follows a phonetician's habits: weak consonants belong to their word, breaths and clicks are
not speech, and a stop closure is no pause.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from sorilab.dsp.levels import decibels
from sorilab.dsp.stft import Stft, power
from sorilab_plugins.speech_detection.features import FRAME_SAMPLES, RATE_HZ, STEP_FRAMES, describe
from sorilab_plugins.speech_detection.silero import Floats, Weights

Mask = NDArray[np.bool_]

SHORTEST_PAUSE_FRAMES = 13
SHORTEST_SPEECH_FRAMES = 6
_LEAD_FRAMES = 12
_TAIL_FRAMES = 20
_STFT = Stft(320, FRAME_SAMPLES, "hann")


def sounding(clean: Floats, weights: Weights) -> Mask:
    """Which 10 ms frames hold a speech sound, before closures are bridged."""
    spectra, hertz = power(_STFT.forward(clean)), _STFT.frequencies_hz(RATE_HZ)
    whole, hiss = (decibels(spectra[:, hertz >= low].sum(axis=1), -90) for low in (100, 3500))
    loud = np.percentile(whole, 95)
    audible = (whole > max(loud - 34, np.percentile(whole, 3) + 7)) | (
        hiss > max(loud - 40, np.percentile(hiss, 3) + 12)
    )
    # Silero tells speech from breaths and knocks, but answers a step late.
    logits = describe(clean, weights).states[:, -1]
    allowed = np.repeat(np.maximum(logits, np.roll(logits, -1)) > 0, STEP_FRAMES)[: len(whole)]
    sibilant = (hiss > whole - 3) & (hiss > loud - 30)
    core = ndimage.binary_opening(allowed & ((whole > loud - 21) | sibilant), np.ones(3))
    # A word's start joins its vowel without a gap. Its end may be a burst after a closure.
    lead = ndimage.binary_dilation(core, [1, 1, 0], iterations=_LEAD_FRAMES, mask=audible)
    tail = ndimage.binary_dilation(core, [0, 1, 1], iterations=_TAIL_FRAMES) & audible & allowed
    marked: Mask = core | lead | tail
    return marked


def bridged(marked: Mask) -> Mask:
    """Sounding frames as a speech tier: short gaps filled, then lone blips removed."""
    padded = np.pad(marked, SHORTEST_PAUSE_FRAMES)
    closed = ndimage.binary_closing(padded, np.ones(SHORTEST_PAUSE_FRAMES))
    speech: Mask = ndimage.binary_opening(closed, np.ones(SHORTEST_SPEECH_FRAMES))
    return speech[SHORTEST_PAUSE_FRAMES:-SHORTEST_PAUSE_FRAMES]
