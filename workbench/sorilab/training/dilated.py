"""Residual blocks of dilated convolutions over time, in operators that numpy and torch share.

An engine applies them to arrays, without the seconds that importing torch takes, and trains the same
lines on tensors.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from torch import Tensor

Floats = NDArray[np.float32]
Array = TypeVar("Array", Floats, "Tensor")

_TAPS = ("before", "now", "after")


def through_blocks(
    layer: Array, dilations: Sequence[int], weights: Mapping[str, Array], first: int = 0
) -> Array:
    """(frames, ..., channels), shorter at each end by the sum of the dilations. Blocks count from `first`."""
    for block, reach in enumerate(dilations, first):
        before, now, after, bias, out = (weights[f"{block}.{name}"] for name in (*_TAPS, "bias", "out"))
        centre = layer[reach:-reach]
        mixed = layer[: -2 * reach] @ before + centre @ now + layer[2 * reach :] @ after + bias
        layer = centre + mixed.clip(min=0) @ out
    return layer


def random_matrix(rng: np.random.Generator, inputs: int, outputs: int, gain: float) -> Floats:
    return rng.normal(0, gain / inputs**0.5, (inputs, outputs)).astype(np.float32)


def untrained_blocks(rng: np.random.Generator, count: int, channels: int) -> dict[str, Floats]:
    """Random weights, small enough that every block starts near the identity."""
    weights: dict[str, Floats] = {}
    for block in range(count):
        weights |= {f"{block}.{tap}": random_matrix(rng, channels, channels, 0.8) for tap in _TAPS}
        weights[f"{block}.bias"] = np.zeros(channels, np.float32)
        weights[f"{block}.out"] = random_matrix(rng, channels, channels, 0.3)
    return weights
