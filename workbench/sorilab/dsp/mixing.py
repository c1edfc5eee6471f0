"""Adding noise to speech at a ratio that pauses do not distort."""

import numpy as np
from numpy.typing import NDArray

from sorilab.dsp.levels import TARGET_DBOV, active_level, rms_dbov
from sorilab_projects.errors import SorilabError


def noise_cut(noise: NDArray[np.floating], length: int, rng: np.random.Generator) -> NDArray[np.float32]:
    """A random stretch of (samples,). A short noise runs forwards and backwards, so no join clicks."""
    if not len(noise):
        raise SorilabError("The noise recording is empty.")
    spare = len(noise) - length
    start = int(rng.integers(spare + 1 if spare >= 0 else len(noise)))
    looped = noise if spare >= 0 else np.pad(noise, (0, start - spare), mode="reflect")
    return np.asarray(looped[start : start + length], np.float32)


def noise_gain(speech_dbov: float, noise: NDArray[np.floating], snr_db: float) -> float:
    """The factor that puts the noise `snr_db` under speech whose active level is known."""
    noise_dbov = rms_dbov(noise)
    if not np.isfinite(speech_dbov + noise_dbov):
        silent = "noise" if np.isfinite(speech_dbov) else "speech"
        raise SorilabError(f"The {silent} is silent, so no signal-to-noise ratio can be set.")
    return float(10 ** ((speech_dbov - noise_dbov - snr_db) / 20))


def mix(
    speech: NDArray[np.floating], noise: NDArray[np.floating], snr_db: float, rate_hz: int
) -> NDArray[np.float32]:
    """Unchanged clean speech plus a noise of its length, `snr_db` under the speech's active level.

    A long recording may have a silent clip, which gets the noise that speech would have had.
    """
    level = active_level(speech, rate_hz)
    gain = noise_gain(level.dbov if level.activity else TARGET_DBOV, noise, snr_db)
    return np.asarray(speech + gain * noise, np.float32)
