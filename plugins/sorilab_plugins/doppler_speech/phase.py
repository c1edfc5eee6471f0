"""Sound from magnitudes alone."""

import numpy as np

from sorilab.dsp.baseband import phasors
from sorilab.dsp.framing import frame_count
from sorilab.dsp.stft import Stft
from sorilab_plugins.doppler_speech.representation import Floats

ROUNDS = 20
MOMENTUM = 0.95


def with_phase(magnitudes: Floats, stft: Stft, length: int) -> Floats:
    """A (length,) sound whose spectra come near (frames, bins), by Griffin and Lim's method with momentum.

    The first phases are always the same, so equal magnitudes give an equal sound.
    """
    magnitudes = magnitudes[np.arange(frame_count(length, stft.hop_samples)).clip(max=len(magnitudes) - 1)]
    spectra = magnitudes * phasors(np.random.default_rng(0).random(magnitudes.shape, np.float32))
    earlier = np.zeros_like(spectra)
    for _ in range(ROUNDS):
        possible = stft.forward(stft.inverse(spectra, length))
        spectra, earlier = possible - MOMENTUM / (1 + MOMENTUM) * earlier, possible
        spectra *= magnitudes / (np.abs(spectra) + 1e-20)
    return stft.inverse(spectra, length)
