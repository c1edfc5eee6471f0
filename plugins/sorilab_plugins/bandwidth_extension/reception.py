"""Taking in narrow-band speech at any rate, and finding where its band ends."""

import numpy as np
from scipy import fft

from sorilab.dsp.telephone import NARROW_HZ
from sorilab.training.data import Sound
from sorilab_plugins.bandwidth_extension.bands import (
    FLOOR,
    WIDE_HZ,
    WIDE_STFT,
    Floats,
    LowBand,
    bins,
    density,
    density_db,
)
from sorilab_projects.errors import SorilabError

LOWER_END, FIRST_FORMANT = bins(50, 200), bins(350, 700)
TOP_OF_LOW, UPPER_END, MOST_OF_HIGH = bins(2800, 3300), bins(3750, 3850), bins(4500, 7500)
WIDE_BAND_DB, TELEPHONE_DB = -30.0, 38.0
# Dither in a 16-bit file is 5 dB above the floor.
ABOVE_DITHER = 10 * FLOOR


def at_wide_rate(sound: Sound) -> Floats:
    """The same narrow-band sound at 16 kHz, with an even length. Every second sample is that at 8 kHz."""
    if sound.rate_hz < NARROW_HZ:
        raise SorilabError(
            f"Bandwidth extension needs sound sampled at 8,000 Hz or more, and this has {sound.rate_hz:,}."
        )
    length = 2 * -(-len(sound.samples) * NARROW_HZ // sound.rate_hz)
    if sound.rate_hz == NARROW_HZ:
        # A resampler would turn down the last 300 Hz of the band that was received.
        size = 2 * fft.next_fast_len(length // 4 + NARROW_HZ // 2, real=True)
        spectrum = fft.rfft(np.asarray(sound.samples, np.float32), size)
        spectrum[:-1] *= 2
        doubled: Floats = fft.irfft(spectrum, 2 * size)[:length]
        return doubled
    wide = sound.at(WIDE_HZ)[:length]
    if is_wide_band(wide):
        raise SorilabError(
            "This sound is already wide-band: it has content above 4 kHz, so there is nothing to extend. To "
            "hear what the model would make of it, resample it to 8 kHz first."
        )
    return np.pad(wide, (0, length - len(wide)))


def is_wide_band(wide: Floats) -> bool:
    """Whether sound at 16 kHz has more above 4 kHz than a resampler and rounding leave there."""
    # A sound that starts or stops abruptly has a click in its outer frames.
    inner = density(WIDE_STFT, WIDE_STFT.forward(wide)[2:-2])
    if not len(inner):
        return False
    high, low = (float(inner[:, band].mean()) for band in (MOST_OF_HIGH, TOP_OF_LOW))
    return high > max(low * 10 ** (WIDE_BAND_DB / 10), ABOVE_DITHER)


def is_telephone(low: LowBand) -> bool:
    """Whether the two ends of the band, taken together, lie far under their neighbours.

    One end alone would not do: some voices dip by 20 dB at 3.8 kHz, and a child's has nothing at 150 Hz.
    G.711 fills the stop bands with noise that follows each frame's level, so only those frames count that
    have much of their power next to the end.
    """

    def level_db(band: slice) -> Floats:
        return density_db(low.densities[:, band].mean(axis=1))

    def fall_db(inner: slice, end: slice) -> float:
        merits = 2 * level_db(inner) - level_db(slice(None))
        return float(np.median((level_db(inner) - level_db(end))[merits >= np.percentile(merits, 80)]))

    return fall_db(TOP_OF_LOW, UPPER_END) + max(fall_db(FIRST_FORMANT, LOWER_END), 0) > TELEPHONE_DB
