"""Levels in decibels, and the level of speech while it is active, following ITU-T P.56 method B."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from sorilab.dsp.resampling import resample
from sorilab_projects.errors import SorilabError

FLOOR_DB = -160.0
TARGET_DBOV = -26.0
SMOOTHING_S = 0.03
HANGOVER_S = 0.2
MARGIN_DB = 15.9
HIGHEST_RATE_HZ = 32_000


class ActiveLevel(NamedTuple):
    """Energy over the active samples, where a full-scale sine is -3.01 dBov, and their share of all."""

    dbov: float
    activity: float


def decibels(power: ArrayLike, floor_db: float = FLOOR_DB) -> NDArray[np.float64]:
    """The levels of powers, where silence is `floor_db`."""
    return np.asarray(10 * np.log10(np.maximum(power, 10 ** (floor_db / 10), dtype=np.float64)))


def rms_dbov(samples: NDArray[np.floating]) -> float:
    """The level over all samples; minus infinity for silence."""
    energy = float(np.square(samples, dtype=np.float64).sum())
    return float(10 * np.log10(energy / samples.size)) if energy else -np.inf


def active_level(samples: NDArray[np.floating], rate_hz: int) -> ActiveLevel:
    """Measures (samples,) of clean speech; silence is minus infinity. Noise would count as speech.

    The offset and all above 16 kHz are removed first, so a leaking carrier does not count.
    """
    band_hz = min(rate_hz, HIGHEST_RATE_HZ)
    speech = resample(samples, rate_hz, band_hz)
    if not len(speech) or not np.ptp(speech):
        return ActiveLevel(-np.inf, 0.0)
    speech = speech - speech.mean()
    envelope = _held_envelope(speech, band_hz)
    thresholds = 2.0 ** (np.floor(np.log2(envelope.max())) - np.arange(24)[::-1])
    activity = 1 - np.searchsorted(np.sort(envelope), thresholds) / len(envelope)
    overall_db = rms_dbov(speech)
    levels_db = overall_db - 10 * np.log10(activity)
    margins_db = levels_db - 20 * np.log10(thresholds)
    # The level is read where it first stands the margin above its threshold. A lone click never does.
    reached = np.flatnonzero(margins_db <= MARGIN_DB)
    upper = int(reached[0]) if len(reached) else len(thresholds) - 1
    around = [upper, upper - 1]
    level_db = float(np.interp(MARGIN_DB, margins_db[around], levels_db[around]))
    return ActiveLevel(level_db, 10 ** ((overall_db - level_db) / 10))


def levelling_gain(samples: NDArray[np.floating], rate_hz: int, target_dbov: float = TARGET_DBOV) -> float:
    """The factor that brings clean speech to the target. Carry it through to its noisy versions."""
    level = active_level(samples, rate_hz)
    if not level.activity:
        raise SorilabError("The sound is silent, so its level cannot be set.")
    return float(10 ** ((target_dbov - level.dbov) / 20))


def _held_envelope(speech: NDArray[np.float32], rate_hz: int) -> NDArray[np.floating]:
    """|speech| through two smoothers, each peak held for the hangover; one value a millisecond.

    The smoothers pass nothing that varies within a millisecond, so averaging first changes no level.
    """
    step = max(rate_hz // 1000, 1)
    step_s = step / rate_hz
    rectified = np.add.reduceat(np.abs(speech), np.arange(0, len(speech), step), dtype=np.float64) / step
    decay = np.exp(-step_s / SMOOTHING_S)
    lags = np.arange(round(20 * SMOOTHING_S / step_s))
    envelope = np.convolve(rectified, (1 - decay) ** 2 * (lags + 1) * decay**lags)[: len(rectified)]
    hangover = round(HANGOVER_S / step_s)
    held: NDArray[np.floating] = sliding_window_view(np.pad(envelope, (hangover, 0)), hangover + 1).max(
        axis=1
    )
    return held
