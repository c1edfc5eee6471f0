"""One member of the network as it learns: its tensors, its loss and its optimiser."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch

from sorilab.training.arithmetic import best_device, quick_arithmetic
from sorilab.training.contract import Arrays, part_of, prefixed
from sorilab.training.muon import Optimiser
from sorilab.training.tensors import arrays_of
from sorilab_plugins.bandwidth_extension import network
from sorilab_plugins.bandwidth_extension.bands import HIGH_VALUES, Floats
from sorilab_projects.errors import SorilabError

CROPS, CROP_FRAMES = 12, 200
WEIGHT_DECAY, USUAL_LOSS = 0.1, 100.0
# Without these, a member learns an hour of speech by heart. The noises are in the features' unit.
DROPPED_SHARE, FRAME_NOISE, CLIP_NOISE = 0.15, 0.15, 0.3


class Lesson(NamedTuple):
    """One varied clip: the network's features of the frames and of the clip, and the true vectors."""

    frames: Floats
    clip: Floats
    vectors: Floats


class Learner:
    def __init__(self, weights: Mapping[str, Floats], hiss_weight: float) -> None:
        self._device, self._hiss_weight = best_device(), hiss_weight
        self._weights = {name: self._tensor(value).requires_grad_() for name, value in weights.items()}
        matrices = [
            w
            for name, w in self._weights.items()
            if w.ndim == 2 and name not in ("clip", "output", "voice.out")
        ]
        self._optimiser = Optimiser(self._weights.values(), matrices, WEIGHT_DECAY)

    def update(self, lessons: Sequence[Lesson], learning_rate: float, rng: np.random.Generator) -> float:
        """One step on random crops, and their mean squared LSD before it."""
        frames, clips, true = map(self._tensor, _crops(lessons, rng))
        with quick_arithmetic():
            estimated = network.outputs(frames, clips, self._thinned(rng))
        errors = estimated * self._tensor(network.SPREADS_DB) - true
        squared = HIGH_VALUES * errors.square().mean()
        loss = squared + (self._hiss_weight - 1) * errors[..., 0].relu().square().mean()
        if not loss.isfinite():
            raise SorilabError("Training became unstable. Lower the learning rate.")
        (loss / USUAL_LOSS).backward()
        self._optimiser.step(learning_rate)
        return squared.item()

    def weights(self) -> dict[str, Floats]:
        return arrays_of(self._weights)

    def state(self) -> Arrays:
        return prefixed({"weights": self.weights(), "optimiser": self._optimiser.arrays()})

    def resume(self, state: Arrays) -> None:
        for name, value in part_of(state, "weights").items():
            self._weights[name].data = self._tensor(value)
        self._optimiser.load(part_of(state, "optimiser"))

    def _thinned(self, rng: np.random.Generator) -> dict[str, torch.Tensor]:
        """The weights with dropout: for each crop, a huge negative bias shuts some of each block's units."""
        weights = dict(self._weights)
        for block in range(network.BLOCKS):
            shut = rng.random((CROPS, network.CHANNELS)) < DROPPED_SHARE
            weights[f"{block}.bias"] = weights[f"{block}.bias"] - self._tensor(np.float32(1e4) * shut)
            weights[f"{block}.out"] = weights[f"{block}.out"] / (1 - DROPPED_SHARE)
        return weights

    def _tensor(self, values: Floats) -> torch.Tensor:
        return torch.tensor(values, device=self._device)


def _crops(lessons: Sequence[Lesson], rng: np.random.Generator) -> Lesson:
    """Random crops side by side, time first, each with its own offset on every feature."""
    drawn = [lessons[index] for index in rng.integers(len(lessons), size=CROPS)]
    crops = [(one, rng.integers(len(one.vectors) - CROP_FRAMES + 1)) for one in drawn]
    reach = CROP_FRAMES + 2 * network.CONTEXT_FRAMES
    frames = np.stack([one.frames[start : start + reach] for one, start in crops], axis=1)
    clips = np.stack([one.clip for one in drawn])
    frames += rng.normal(0, FRAME_NOISE, frames.shape[1:])
    clips += rng.normal(0, CLIP_NOISE, clips.shape)
    return Lesson(
        frames, clips, np.stack([one.vectors[start : start + CROP_FRAMES] for one, start in crops], axis=1)
    )
