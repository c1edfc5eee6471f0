"""The refiner: dilated convolutions over time that turn the features into logits for every frame."""

from collections.abc import Mapping

import numpy as np

from sorilab.training.dilated import Array, random_matrix, through_blocks, untrained_blocks
from sorilab_plugins.speech_detection.features import BAND_FEATURES, STATE_FEATURES, STEP_FRAMES
from sorilab_plugins.speech_detection.silero import Floats

CHANNELS = 64
DILATIONS = (1, 2, 4, 8, 16, 32, 6, 2, 1)
CONTEXT_STEPS = sum(DILATIONS) // STEP_FRAMES
PRIOR_LOGITS = (0, -4, -4)


def logits(bands: Array, states: Array, weights: Mapping[str, Array]) -> Array:
    """(frames, ..., 3) from features, time first, with `CONTEXT_STEPS` more at each end.

    They say whether a frame is speech, an onset and an offset. Only the first is used to label, but
    learning the other two sharpens it.
    """
    layer = (bands @ weights["bands"] + weights["bias"]).clip(min=0) @ weights["local"]
    stepped = layer.reshape(len(states), STEP_FRAMES, *layer.shape[1:])
    layer = (stepped + (states @ weights["states"])[:, None]).reshape(layer.shape)
    odds: Array = through_blocks(layer, DILATIONS, weights) @ weights["output"] + weights["output.bias"]
    return odds


def untrained(rng: np.random.Generator) -> dict[str, Floats]:
    return untrained_blocks(rng, len(DILATIONS), CHANNELS) | {
        "bands": random_matrix(rng, BAND_FEATURES, CHANNELS, 1.4),
        "bias": np.zeros(CHANNELS, np.float32),
        "local": random_matrix(rng, CHANNELS, CHANNELS, 1.0),
        "states": random_matrix(rng, STATE_FEATURES, CHANNELS, 1.0),
        "output": random_matrix(rng, CHANNELS, len(PRIOR_LOGITS), 0.2),
        "output.bias": np.array(PRIOR_LOGITS, np.float32),
    }
