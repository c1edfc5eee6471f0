"""Fitting the refiner to labelled sound, from nothing or from weights that already work."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from sorilab.progress import Progress
from sorilab.training.arithmetic import quick_arithmetic
from sorilab.training.muon import Optimiser
from sorilab.training.tensors import arrays_of
from sorilab_plugins.speech_detection.features import STEP_FRAMES, describe
from sorilab_plugins.speech_detection.refiner import CONTEXT_STEPS, logits
from sorilab_plugins.speech_detection.silero import Floats, Weights

CROP_STEPS = 160
_DROPPED_SHARE = 0.15
_WARM_UP_SHARE, _DECAY_SHARE, _USABLE_BUDGET = 0.03, 0.7, 0.9
# Few frames lie near a boundary, so a plain cross-entropy would hardly care where it falls.
_NEAR_FRAMES, _NEAR_WEIGHT, _EDGE_WEIGHT = 4, 3.0, 6.0


class Lesson(NamedTuple):
    """A piece of sound's features with their context, in half precision, and its frames' labels."""

    bands: NDArray[np.float16]
    states: NDArray[np.float16]
    speech: NDArray[np.int8]

    @classmethod
    def of(cls, samples: Floats, speech: NDArray[np.int8], weights: Weights) -> "Lesson":
        """A piece shorter than a crop is filled up with frames that have no label."""
        features = describe(samples, weights)
        spare = max(CROP_STEPS - len(features.states), 0)
        bands, states = features.with_context(CONTEXT_STEPS + spare)
        labels = np.full((len(features.states) + spare) * STEP_FRAMES, -1, np.int8)
        labels[: len(speech)] = speech
        return cls(bands[spare * STEP_FRAMES :].astype(np.float16), states[spare:].astype(np.float16), labels)


class Schedule(NamedTuple):
    steps: int
    learning_rate: float
    batch: int


def fit(
    start: Weights,
    lessons: Sequence[Lesson],
    schedule: Schedule,
    rng: np.random.Generator,
    progress: Progress,
    spent: Callable[[], float] = lambda: 0.0,
) -> dict[str, Floats]:
    """The weights with the refiner's fitted to the labelled frames. Silero's stay.

    `spent` gives the share of a time budget that is used. The schedule follows it when it runs ahead.
    """
    tensors = {
        n: torch.tensor(w, requires_grad=True) for n, w in start.items() if not n.startswith("silero.")
    }
    matrices = [tensor for name, tensor in tensors.items() if tensor.ndim == 2 and name != "output"]
    optimiser = Optimiser(tensors.values(), matrices)
    running = 0.0
    for step in progress.each(range(schedule.steps), "Fitting the detector"):
        bands, states, speech = _batch(lessons, schedule.batch, rng)
        with quick_arithmetic():
            odds = logits(bands, states, tensors)
        loss = _loss(odds, speech)
        loss.backward()
        # The warm-up is a share of the run, not the usual count, since teaching may have only 30 steps.
        done = min(max((step + 1) / schedule.steps, spent() / _USABLE_BUDGET), 1)
        optimiser.step(schedule.learning_rate * min(done / _WARM_UP_SHARE, 1, (1.01 - done) / _DECAY_SHARE))
        running += (loss.item() - running) / min(step + 1, 100)
        if step % 10 == 9:
            progress.plot("Loss by step: training", step + 1, running)
        if done == 1:
            break
    return dict(start) | arrays_of(tensors)


def _loss(odds: Tensor, speech: Tensor) -> Tensor:
    """Cross-entropy of (frames, crops, 3) logits over the labelled frames."""
    before = torch.cat([speech[:1], speech[:-1]])
    paired = (speech >= 0) & (before >= 0)
    onsets, offsets = paired & (speech > before), paired & (speech < before)
    near = maximum_filter1d((onsets | offsets).numpy(), 2 * _NEAR_FRAMES, axis=0, origin=-1)
    counted = (speech >= 0) * (1 + (_NEAR_WEIGHT - 1) * torch.from_numpy(near))
    targets = torch.stack([speech > 0, onsets, offsets], dim=2)
    weights = torch.stack([counted, _EDGE_WEIGHT * paired, _EDGE_WEIGHT * paired], dim=2)
    return binary_cross_entropy_with_logits(odds, targets.float(), weights, reduction="none").sum(2).mean()


def _batch(lessons: Sequence[Lesson], size: int, rng: np.random.Generator) -> tuple[Tensor, Tensor, Tensor]:
    """Random crops, time first. Each loses some of Silero's channels, so that no single one is relied on."""
    crops = []
    for index in rng.integers(len(lessons), size=size):
        bands, states, speech = lessons[index]
        first = int(rng.integers(len(speech) // STEP_FRAMES - CROP_STEPS + 1))
        last = first + CROP_STEPS + 2 * CONTEXT_STEPS
        labels = speech[first * STEP_FRAMES :][: CROP_STEPS * STEP_FRAMES]
        crops.append((bands[first * STEP_FRAMES : last * STEP_FRAMES], states[first:last], labels))
    heard, held, labelled = (torch.from_numpy(np.stack(p, axis=1)).float() for p in zip(*crops, strict=True))
    kept = (rng.random(held.shape[1:]) > _DROPPED_SHARE) / (1 - _DROPPED_SHARE)
    kept[:, -1] = 1
    return heard, held * torch.from_numpy(kept).float(), labelled
