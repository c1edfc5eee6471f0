"""The channels that speech comes through before its bandwidth is extended."""

import io
from typing import Literal

import numpy as np
import soundfile
from numpy.typing import NDArray

from sorilab.dsp.anchors import STOP_BAND_RATIO, low_pass
from sorilab.dsp.resampling import resample

Channel = Literal["narrow-band", "telephone"]

NARROW_HZ = 8000
TELEPHONE_BAND_HZ = (300, 3400)


def received(samples: NDArray[np.floating], rate_hz: int, channel: Channel) -> NDArray[np.float32]:
    """(samples,) at 8 kHz, with no delay. The telephone also passes only 0.3 to 3.4 kHz, as G.711."""
    narrow = resample(samples, rate_hz, NARROW_HZ)
    if channel == "narrow-band":
        return narrow
    low_hz, high_hz = TELEPHONE_BAND_HZ
    return g711(low_pass(narrow, NARROW_HZ, high_hz) - low_pass(narrow, NARROW_HZ, low_hz / STOP_BAND_RATIO))


def g711(samples: NDArray[np.floating], law: Literal["ULAW", "ALAW"] = "ULAW") -> NDArray[np.float32]:
    """(samples,) coded to eight bits and decoded again. What passes full scale is clipped."""
    coded = io.BytesIO()
    soundfile.write(coded, np.clip(samples, -1, 1), NARROW_HZ, law, format="AU")
    coded.seek(0)
    decoded: NDArray[np.float32] = soundfile.read(coded, dtype="float32")[0]
    return decoded
