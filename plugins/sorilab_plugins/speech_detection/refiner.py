"""The refiner: dilated convolutions over time that turn the features into a logit for every frame.

It uses only operators that numpy and torch share. Labelling runs it on arrays, without the seconds
that importing torch takes, and fitting runs the same lines on tensors.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from sorilab_plugins.speech_detection.features import BAND_FEATURES, STATE_FEATURES, STEP_FRAMES
from sorilab_plugins.speech_detection.silero import Floats

if TYPE_CHECKING:
    from torch import Tensor

Array = TypeVar("Array", Floats, "Tensor")

CHANNELS = 64
DILATIONS = (1, 2, 4, 8, 16, 32, 6, 2, 1)
CONTEXT_STEPS = sum(DILATIONS) // STEP_FRAMES
_TAPS = ("before", "now", "after")


def logits(bands: Array, states: Array, weights: Mapping[str, Array]) -> Array:
    """(frames, ...) logits of speech from features, time first, with `CONTEXT_STEPS` more at each end."""
    local = (bands @ weights["refiner.bands"] + weights["refiner.bias"]).clip(min=0)
    layer = local @ weights["refiner.local"]
    stepped = layer.reshape(len(states), STEP_FRAMES, *layer.shape[1:])
    layer = (stepped + (states @ weights["refiner.states"])[:, None]).reshape(layer.shape)
    for block, reach in enumerate(DILATIONS):
        before, now, after, bias, out = (weights[f"refiner.{block}.{n}"] for n in (*_TAPS, "bias", "out"))
        centre = layer[reach:-reach]
        mixed = layer[: -2 * reach] @ before + centre @ now + layer[2 * reach :] @ after + bias
        layer = centre + mixed.clip(min=0) @ out
    odds: Array = layer @ weights["refiner.output.weight"] + weights["refiner.output.bias"]
    return odds


def untrained(rng: np.random.Generator) -> dict[str, Floats]:
    """Random weights, small enough that every block starts near the identity."""

    def matrix(inputs: int, outputs: int, scale: float) -> Floats:
        return rng.normal(0, scale / inputs**0.5, (inputs, outputs)).astype(np.float32)

    weights = {
        "refiner.bands": matrix(BAND_FEATURES, CHANNELS, 1.4),
        "refiner.bias": np.zeros(CHANNELS, np.float32),
        "refiner.local": matrix(CHANNELS, CHANNELS, 1.0),
        "refiner.states": matrix(STATE_FEATURES, CHANNELS, 1.0),
        "refiner.output.weight": matrix(CHANNELS, 1, 0.5)[:, 0],
        "refiner.output.bias": np.zeros(1, np.float32),
    }
    for block in range(len(DILATIONS)):
        weights |= {f"refiner.{block}.{tap}": matrix(CHANNELS, CHANNELS, 0.8) for tap in _TAPS}
        weights[f"refiner.{block}.bias"] = np.zeros(CHANNELS, np.float32)
        weights[f"refiner.{block}.out"] = matrix(CHANNELS, CHANNELS, 0.3)
    return weights
