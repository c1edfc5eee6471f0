"""Fitting the refiner to labelled sound, from nothing or from weights that already work."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import binary_cross_entropy_with_logits

from sorilab.progress import Progress
from sorilab_plugins.speech_detection.features import STEP_FRAMES, describe
from sorilab_plugins.speech_detection.refiner import CONTEXT_STEPS, logits
from sorilab_plugins.speech_detection.silero import Floats, Weights

CROP_STEPS = 160
_DROPPED_SHARE = 0.15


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
    batch: int = 16


def fit(
    start: Weights,
    lessons: Sequence[Lesson],
    schedule: Schedule,
    rng: np.random.Generator,
    progress: Progress,
    spent: Callable[[], float] = lambda: 0.0,
) -> dict[str, Floats]:
    """The weights with the refiner's fitted by cross-entropy over the labelled frames. Silero's stay.

    `spent` gives the share of a time budget that is used. The schedule follows it when it runs ahead.
    """
    tensors = {n: torch.tensor(w, requires_grad=True) for n, w in start.items() if n.startswith("refiner.")}
    rate = schedule.learning_rate
    optimisers = [
        torch.optim.Muon(
            [t for t in tensors.values() if t.ndim == 2], rate, 0.05, adjust_lr_fn="match_rms_adamw"
        ),
        torch.optim.AdamW([t for t in tensors.values() if t.ndim != 2], rate, weight_decay=0),
    ]
    running = 0.0
    for step in progress.each(range(schedule.steps), "Fitting the detector"):
        bands, states, speech = _batch(lessons, schedule.batch, rng)
        known = (speech >= 0).float()
        loss = binary_cross_entropy_with_logits(logits(bands, states, tensors), speech * known, known)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(tensors.values(), 1.0)
        done = min(max((step + 1) / schedule.steps, spent() / 0.9), 1)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * min(done / 0.03, 1, (1.01 - done) / 0.7)
            optimiser.step()
            optimiser.zero_grad()
        running += (loss.item() - running) / min(step + 1, 100)
        if step % 10 == 9:
            progress.plot("Cross-entropy by step: training", step + 1, running)
        if done == 1:
            break
    return dict(start) | {name: tensor.detach().numpy() for name, tensor in tensors.items()}


def _batch(
    lessons: Sequence[Lesson], size: int, rng: np.random.Generator
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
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
