"""The paper's log-spectral distortion of the high band, and what it hides."""

import numpy as np
from numpy.typing import NDArray

from sorilab_plugins.bandwidth_extension.bands import WIDE_STFT, Floats, density, density_db

HISS_DB = 10.0
SPEECH_RANGE_DB = 25.0


def rms_db(errors_db: Floats) -> float:
    """The RMS LSD of (frames, frequencies) differences between envelopes, integrated by trapezoids."""
    squares = np.square(errors_db).mean(axis=0, dtype=np.float64)
    return float(np.sqrt(np.trapezoid(squares) / (len(squares) - 1)))


def hiss_percent(errors_db: Floats) -> float:
    """The frames whose high band is more than 10 dB too loud, which listeners mind more than a dull one."""
    return 100 * float(np.mean(errors_db.mean(axis=1) > HISS_DB))


def speech_frames(original: Floats) -> NDArray[np.bool_]:
    """The frames within 25 dB of the loud ones. It needs no labels, so every corpus is scored alike."""
    levels_db = density_db(density(WIDE_STFT, WIDE_STFT.forward(original)).mean(axis=1))
    loud: NDArray[np.bool_] = levels_db >= np.percentile(levels_db, 95) - SPEECH_RANGE_DB
    return loud
