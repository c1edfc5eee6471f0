"""What is known of each 10 ms of the low band, and what is to be estimated of the high band.

Both bands get selective linear prediction (Makhoul, 1975): a band's part of the power spectrum is taken
as a whole spectrum. That brings it to baseband with no filter, whose roll-off the LPC would model.
"""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from sorilab.dsp import lpc
from sorilab.dsp.levels import decibels
from sorilab.dsp.mel import mel_bands
from sorilab.dsp.stft import Stft, power
from sorilab.dsp.telephone import NARROW_HZ, TELEPHONE_BAND_HZ

Floats = NDArray[np.float32]

WIDE_HZ = 2 * NARROW_HZ
JOIN_HZ = NARROW_HZ // 2
BIN_HZ = 50
NARROW_STFT, WIDE_STFT = Stft(160, 80, "hann"), Stft(320, 160, "hann")
ORDER = 10
HIGH_VALUES, HIGH_BINS = 1 + ORDER, JOIN_HZ // BIN_HZ + 1
# Densities are scaled so that white noise at 8 kHz reads its own power. This is 16-bit rounding noise.
FLOOR = 2.0**-30 / 24
# With cepstra in this unit, the distance between two high-band vectors is their LSD.
CEPSTRUM_DB = 20 / np.log(10) / np.sqrt(2)


def bins(low_hz: int, high_hz: int) -> slice:
    """Of either transform, with both ends."""
    return slice(low_hz // BIN_HZ, high_hz // BIN_HZ + 1)


def density(stft: Stft, spectra: NDArray[np.complex64]) -> Floats:
    """(frames, bins) on one scale for both rates."""
    rates = stft.window_samples // NARROW_STFT.window_samples
    scaled: Floats = power(spectra) / (rates * np.sum(stft.window**2))
    return scaled


def density_db(densities: NDArray[np.floating]) -> Floats:
    """Levels with rounding noise added, so that digital silence reads like the quietest 16-bit sound."""
    return decibels(densities + FLOOR).astype(np.float32)


def band_prediction(densities: Floats) -> lpc.Prediction:
    """The LPC of (frames, bins), whose first and last bin stand for 0 and half the sample rate."""
    count = densities.shape[1]
    lags = fft.irfft(np.eye(count))[:, : ORDER + 1]
    return lpc.levinson((densities + np.float64(FLOOR)) @ lags)


class LowBand:
    """The analysis of speech at 8 kHz."""

    def __init__(self, samples: Floats) -> None:
        self.spectra = NARROW_STFT.forward(samples)
        self.densities = density(NARROW_STFT, self.spectra)

    @cached_property
    def residual_db(self) -> Floats:
        """(frames,) σ_low, from the band that every channel passes, so that no roll-off has a part in it."""
        left = band_prediction(self.densities[:, bins(*TELEPHONE_BAND_HZ)]).residual_power
        return np.asarray(10 * np.log10(left), np.float32)

    def mel_db(self, bands: int) -> Floats:
        """(frames, bands) levels."""
        return density_db(self.densities @ mel_bands(NARROW_STFT.frequencies_hz(NARROW_HZ), bands))


def high_prediction(wide: Floats) -> lpc.Prediction:
    """The LPC of 4 to 8 kHz in each frame of speech at 16 kHz."""
    return band_prediction(density(WIDE_STFT, WIDE_STFT.forward(wide)[:, bins(JOIN_HZ, NARROW_HZ)]))


def high_vectors(high: lpc.Prediction, low: LowBand) -> Floats:
    """(frames, 11) y: the gain ratio in dB, then the LPC cepstra in `CEPSTRUM_DB`."""
    # Halving an odd length can lose the last frame.
    filters, residual_power = (values[: len(low.densities)] for values in high)
    gains_db = 10 * np.log10(residual_power) - low.residual_db
    return np.column_stack([gains_db, CEPSTRUM_DB * lpc.cepstra(filters, ORDER)]).astype(np.float32)


def envelopes_db(high: lpc.Prediction) -> Floats:
    """(frames, 81) 20 log10(σ / |A|) at the wide transform's bins from 4 to 8 kHz."""
    shapes_db = lpc.envelopes_db(high.filters, np.linspace(0, 0.5, HIGH_BINS))
    return np.asarray(shapes_db + 10 * np.log10(high.residual_power)[:, None], np.float32)


def estimated_envelopes_db(vectors: Floats, residual_db: Floats) -> Floats:
    """(frames, 81) the envelopes of the stable filters and the gains that high-band vectors stand for."""
    filters = lpc.from_cepstra(vectors[:, 1:] / CEPSTRUM_DB, ORDER).filters
    return envelopes_db(lpc.Prediction(filters, 10 ** ((vectors[:, 0].astype(float) + residual_db) / 10)))


def true_envelopes_db(wide: Floats) -> Floats:
    """(frames, 81) the envelopes that sound at 16 kHz has."""
    return envelopes_db(high_prediction(wide))
