"""Mel-cepstral distortion."""

import numpy as np
from scipy import fft

from sorilab.dsp.mel import mel_bands
from sorilab.dsp.stft import Stft, power
from sorilab_plugins.doppler_speech.representation import SPEECH_RATE_HZ, Floats

BANDS, COEFFICIENTS = 40, 24
SPEECH_RANGE_DB, FLOOR_DB = 35, -70
_STFT = Stft(512, 160, "hann")
_WEIGHTS = mel_bands(_STFT.frequencies_hz(SPEECH_RATE_HZ), BANDS)


def mel_cepstral_distortion_db(reference: Floats, estimate: Floats) -> float:
    """(10 / ln 10) √(2 Σ Δc²) over c1 to c24 of two aligned 16 kHz sounds, in the frames that hold speech.

    That is the RMS difference of the two smoothed mel spectra in dB, their levels aside.
    """
    true, made = (power(_STFT.forward(sound)) @ _WEIGHTS for sound in (reference, estimate))
    if not true.any():
        return np.nan
    levels = true.sum(axis=1)
    speech, floor = levels > levels.max() * 10 ** (-SPEECH_RANGE_DB / 10), true.max() * 10 ** (FLOOR_DB / 10)
    difference_db = 10 * np.log10((made[speech] + floor) / (true[speech] + floor))
    cepstra = fft.dct(difference_db, norm="ortho")[:, 1 : COEFFICIENTS + 1]
    return float(np.sqrt(np.square(cepstra).sum(axis=1) / BANDS).mean())
