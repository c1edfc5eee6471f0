"""Changing the sample rate without shifting the sound in time."""

import numpy as np
import soxr
from numpy.typing import NDArray


def resample(samples: NDArray[np.floating], from_hz: int, to_hz: int) -> NDArray[np.float32]:
    """(samples,) or (samples, channels) at another rate, with all above the lower Nyquist removed."""
    source = np.ascontiguousarray(samples, dtype=np.float32)
    if from_hz == to_hz:
        return source
    resampled: NDArray[np.float32] = soxr.resample(source, from_hz, to_hz)
    return resampled
