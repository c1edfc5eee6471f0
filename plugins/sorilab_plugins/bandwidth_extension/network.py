"""The estimator of `best`: dilated convolutions over the low band's spectrum.

It uses only operators that numpy and torch share. Applying runs it on arrays, without the seconds that
importing torch takes, and training runs the same lines on tensors.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from sorilab_plugins.bandwidth_extension.bands import HIGH_VALUES, NARROW_STFT, Floats, LowBand, density_db

if TYPE_CHECKING:
    from torch import Tensor

Array = TypeVar("Array", Floats, "Tensor")

CHANNELS = 64
DILATIONS = (1, 2, 4, 8, 1)
CONTEXT_FRAMES = sum(DILATIONS)
BINS, SUMMARY_BANDS = NARROW_STFT.window_samples // 2 + 1, 12
FRAME_FEATURES, CLIP_FEATURES = BINS + 2, 3 * SUMMARY_BANDS
UNIT_DB, RANGE_DB = 10, 80
PEAK_FRAMES, SPEECH_RANGE_DB = 20, 25
# Roughly the spread of each high-band value, so that the outputs are of one size.
SPREADS_DB = np.array([10] + [2] * (HIGH_VALUES - 1), np.float32)
MOST_SPREADS = 8
_TAPS = ("before", "now", "after")


def features(low: LowBand) -> tuple[Floats, Floats]:
    """(frames + 2 × context, features) of each frame, and (features,) of the clip. Level has no part in them.

    The clip's quiet, usual and loud spectra tell of the voice, the microphone, the noise and the channel.
    """
    levels_db = low.residual_db
    # By rank and not by share, so that long pauses or digital silence around the speech change nothing.
    speech = levels_db >= np.sort(levels_db)[-PEAK_FRAMES:][0] - SPEECH_RANGE_DB
    sounding = speech | low.densities.any(axis=1)
    loud_db = np.percentile(levels_db[speech], 80)
    bins_db = np.maximum(density_db(low.densities) - levels_db[:, None], -RANGE_DB / 2)
    level_db = np.maximum(levels_db - loud_db, -RANGE_DB)
    above_noise_db = level_db - np.percentile(level_db[sounding], 10)
    bands_db = np.maximum(low.mel_db(SUMMARY_BANDS) - loud_db, -RANGE_DB)
    summary_db = np.vstack(
        [np.percentile(bands_db[sounding], 10, 0), np.percentile(bands_db[speech], (50, 90), 0)]
    )
    framed = np.column_stack([bins_db, level_db + 15, above_noise_db - 15]) / UNIT_DB
    padded = np.pad(framed, ((CONTEXT_FRAMES, CONTEXT_FRAMES), (0, 0)), mode="edge")
    return padded.astype(np.float32), (summary_db.ravel() / UNIT_DB).astype(np.float32)


def outputs(frames: Array, clip: Array, weights: Mapping[str, Array]) -> Array:
    """(frames, ..., 11) high-band vectors in `SPREADS_DB`, from features with time first."""
    layer = (frames @ weights["frame"] + weights["bias"]).clip(min=0) @ weights["mix"] + clip @ weights[
        "clip"
    ]
    for block, reach in enumerate(DILATIONS):
        before, now, after, bias, out = (weights[f"{block}.{name}"] for name in (*_TAPS, "bias", "out"))
        centre = layer[reach:-reach]
        mixed = layer[: -2 * reach] @ before + centre @ now + layer[2 * reach :] @ after + bias
        layer = centre + mixed.clip(min=0) @ out
    values: Array = layer @ weights["output"] + weights["output.bias"]
    return values


def estimate(given: tuple[Floats, Floats], weights: Mapping[str, Floats]) -> Floats:
    """(frames, 11) high-band vectors from a clip's `features`, kept within what speech can have."""
    vectors: Floats = np.clip(outputs(*given, weights), -MOST_SPREADS, MOST_SPREADS) * SPREADS_DB
    return vectors


def untrained(rng: np.random.Generator) -> dict[str, Floats]:
    """Random weights, small enough that every block starts near the identity."""

    def matrix(inputs: int, outputs: int, scale: float) -> Floats:
        return rng.normal(0, scale / inputs**0.5, (inputs, outputs)).astype(np.float32)

    weights = {
        "frame": matrix(FRAME_FEATURES, 2 * CHANNELS, 1.0),
        "bias": np.zeros(2 * CHANNELS, np.float32),
        "mix": matrix(2 * CHANNELS, CHANNELS, 1.0),
        "clip": matrix(CLIP_FEATURES, CHANNELS, 0.1),
        "output": matrix(CHANNELS, HIGH_VALUES, 0.1),
        "output.bias": np.zeros(HIGH_VALUES, np.float32),
    }
    for block in range(len(DILATIONS)):
        weights |= {f"{block}.{tap}": matrix(CHANNELS, CHANNELS, 0.8) for tap in _TAPS}
        weights[f"{block}.bias"] = np.zeros(CHANNELS, np.float32)
        weights[f"{block}.out"] = matrix(CHANNELS, CHANNELS, 0.3)
    return weights
