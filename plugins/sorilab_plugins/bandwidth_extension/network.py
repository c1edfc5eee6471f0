"""The estimator of `best`: dilated convolutions over the low band's spectrum.

It is the mean of several small networks. Each learns other accidents of the training voices, which cancel.
"""

from collections.abc import Mapping

import numpy as np

from sorilab.training.contract import part_of, prefixed
from sorilab.training.dilated import Array, random_matrix, through_blocks, untrained_blocks
from sorilab_plugins.bandwidth_extension.bands import (
    FLOOR,
    HIGH_VALUES,
    NARROW_STFT,
    Floats,
    LowBand,
    density_db,
)

MEMBERS, CHANNELS = 6, 64
EARLY_DILATIONS, LATE_DILATIONS = (1, 2), (4, 8, 16, 1)
BLOCKS = len(EARLY_DILATIONS + LATE_DILATIONS)
CONTEXT_FRAMES = sum(EARLY_DILATIONS + LATE_DILATIONS)
BINS, SUMMARY_BANDS = NARROW_STFT.window_samples // 2 + 1, 12
FRAME_FEATURES, CLIP_FEATURES = BINS + 2, 3 * SUMMARY_BANDS
UNIT_DB, RANGE_DB = 10, 80
PEAK_FRAMES, SPEECH_RANGE_DB = 20, 25
# Roughly the spread of each high-band value, so that the outputs are of one size.
SPREADS_DB = np.array([10] + [2] * (HIGH_VALUES - 1), np.float32)
MOST_SPREADS = 8


def features(low: LowBand) -> tuple[Floats, Floats]:
    """(frames + 2 × context, features) of each frame, and (features,) of the clip. Level has no part in them.

    The clip's quiet, usual and loud spectra tell of the voice, the microphone, the noise and the channel.
    """
    levels_db = low.residual_db
    # By rank and not by share, so that long pauses or digital silence around the speech change nothing.
    speech = levels_db >= np.sort(levels_db)[-PEAK_FRAMES:][0] - SPEECH_RANGE_DB
    # Changing the rate leaves digital silence not quite zero, but far under 16-bit rounding noise.
    sounding = speech | (low.densities.mean(axis=1) > FLOOR / 100)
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
    """One member's (frames, ..., 11) high-band vectors in `SPREADS_DB`, from features with time first.

    The late blocks also get a mean of what the early ones found, so each sound is judged against the same
    voice's others. Pauses have no part in that mean: their length must not matter.
    """
    layer = (frames @ weights["frame"] + weights["bias"]).clip(min=0) @ weights["mix"]
    layer = through_blocks(layer + clip @ weights["clip"], EARLY_DILATIONS, weights)
    reach = sum(EARLY_DILATIONS)
    shares = (frames[reach:-reach, ..., BINS : BINS + 1] + 1.5).clip(min=1e-6, max=1)
    voice = (shares * (layer @ weights["voice"]).clip(min=0)).sum(0) / shares.sum(0)
    layer = through_blocks(
        layer + voice @ weights["voice.out"], LATE_DILATIONS, weights, len(EARLY_DILATIONS)
    )
    values: Array = layer @ weights["output"] + weights["output.bias"]
    return values


def estimate(given: tuple[Floats, Floats], weights: Mapping[str, Floats]) -> Floats:
    """(frames, 11) high-band vectors from a clip's `features`, kept within what speech can have."""
    mean = np.mean([outputs(*given, member) for member in members(weights)], axis=0)
    vectors: Floats = np.clip(mean, -MOST_SPREADS, MOST_SPREADS) * SPREADS_DB
    return vectors


def members(weights: Mapping[str, Floats]) -> list[dict[str, Floats]]:
    return [part_of(weights, str(number)) for number in range(MEMBERS)]


def untrained(rng: np.random.Generator) -> dict[str, Floats]:
    return prefixed({str(number): _untrained_member(rng) for number in range(MEMBERS)})


def _untrained_member(rng: np.random.Generator) -> dict[str, Floats]:
    return untrained_blocks(rng, BLOCKS, CHANNELS) | {
        "frame": random_matrix(rng, FRAME_FEATURES, 2 * CHANNELS, 1.0),
        "bias": np.zeros(2 * CHANNELS, np.float32),
        "mix": random_matrix(rng, 2 * CHANNELS, CHANNELS, 1.0),
        "clip": random_matrix(rng, CLIP_FEATURES, CHANNELS, 0.1),
        "voice": random_matrix(rng, CHANNELS, CHANNELS, 1.4),
        "voice.out": random_matrix(rng, CHANNELS, CHANNELS, 0.1),
        "output": random_matrix(rng, CHANNELS, HIGH_VALUES, 0.1),
        "output.bias": np.zeros(HIGH_VALUES, np.float32),
    }
