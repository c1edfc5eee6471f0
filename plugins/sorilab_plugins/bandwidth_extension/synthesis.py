"""Sound for the missing band, from its envelope and the fine structure of the band that was received."""

import numpy as np
from numpy.typing import NDArray

from sorilab.dsp.telephone import NARROW_HZ
from sorilab_plugins.bandwidth_extension.bands import (
    FLOOR,
    JOIN_HZ,
    WIDE_STFT,
    Floats,
    LowBand,
    bins,
    density_db,
)
from sorilab_plugins.bandwidth_extension.reception import TOP_OF_LOW, is_telephone

# Every channel passes it, and 2 kHz is a whole number of turns in a hop, so the copies' phases run on.
SOURCE = bins(1300, 3250)
# The window spreads a bin over 100 Hz to each side, which keeps this clear of the telephone's band.
GAP, HIGH = bins(3500, JOIN_HZ - 1), bins(JOIN_HZ, NARROW_HZ)
# No frame of the high band is more than 6 dB above the loudest that was received.
LOUDEST = 4.0
# The power of a bin at a density of one, with the 0.5 dB that frames of levelled spectra lose in overlapping.
UNIT_POWER = 1.12 * 2 * np.sum(WIDE_STFT.window**2)


def missing_band(low: LowBand, wanted_db: Floats, length: int) -> Floats:
    """(length,) at 16 kHz to add to the received sound, with the (frames, 81) envelopes `wanted_db`."""
    excitation = _translated(low.spectra)
    densities = np.zeros(excitation.shape, np.float32)
    densities[:, HIGH] = _bounded(wanted_db, low)
    if is_telephone(low):
        densities[:, GAP] = _gap(low, densities[:, HIGH.start, None])
    return WIDE_STFT.inverse(excitation * np.sqrt(UNIT_POWER * densities), length)


def _translated(spectra: NDArray[np.complex64]) -> NDArray[np.complex64]:
    """(frames, 161) flat spectra: the residual of 1.3 to 3.3 kHz, repeated up to 8 kHz.

    The phases keep the timing of the glottal pulses. Levelling every bin also weakens the harmonics,
    which real speech hardly has above 4 kHz. Silence stays silence.
    """
    source = spectra[:, SOURCE]
    flat: NDArray[np.complex64] = source / (np.abs(source) + np.float32(FLOOR))
    return flat[:, (np.arange(HIGH.stop) - SOURCE.start) % source.shape[1]]


def _bounded(wanted_db: Floats, low: LowBand) -> Floats:
    """Sound unlike any speech can mislead an estimator, but never into a blast."""
    wanted, ceiling = 10 ** (wanted_db / 10), LOUDEST * low.densities.mean(axis=1).max()
    bounded: Floats = wanted * np.minimum(ceiling / wanted.mean(axis=1, keepdims=True), 1)
    return bounded


def _gap(low: LowBand, above: Floats) -> Floats:
    """What 3.5 to 4 kHz lacks of a straight line in decibels from the received band to the estimated one."""
    below = 10 ** (density_db(low.densities[:, TOP_OF_LOW]).mean(axis=1, keepdims=True) / 10)
    centre = (TOP_OF_LOW.start + TOP_OF_LOW.stop) / 2
    across = (np.arange(GAP.start, GAP.stop, dtype=np.float32) - centre) / (HIGH.start - centre)
    lacking: Floats = np.maximum(below ** (1 - across) * above**across - low.densities[:, GAP], 0)
    return lacking
