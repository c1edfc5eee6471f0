"""Fitting the networks. Where there are two, they see the same examples for the same number of steps."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor, nn

from sorilab.training.arithmetic import quick_arithmetic
from sorilab.training.contract import Arrays, Run, part_of, prefixed
from sorilab.training.schedule import rate_share
from sorilab.training.tensors import load_optimiser, load_weights, optimiser_arrays, weights_of
from sorilab_plugins.doppler_speech.frames import Frames, Places
from sorilab_plugins.doppler_speech.settings import DopplerSettings
from sorilab_projects import SorilabError

WEIGHT_DECAY = 0.1
USABLE_BUDGET = 0.9
SCORED_S = 300
"""So much speech of a side is enough for its score."""

Batcher = Callable[[Frames, Places, np.random.Generator | None], tuple[Tensor, Tensor]]
"""Gives the networks' inputs, and the standardised targets."""


class Learner:
    """One network with its optimiser, its validation scores and its best weights so far."""

    def __init__(self, network: nn.Module) -> None:
        self.network = network
        self.history: list[tuple[float, float, float]] = []
        """The epoch, its training RMSE and its validation RMSE."""
        self.best: Arrays = {}
        self.busy_s = 0.0
        self._losses: list[float] = []
        self._adam = torch.optim.AdamW(
            network.parameters(), betas=(0.9, 0.98), weight_decay=WEIGHT_DECAY, fused=True
        )

    def step(self, inputs: Tensor, targets: Tensor, learning_rate: float) -> None:
        with self._timed():
            loss = self.loss(inputs, targets)
            if not loss.isfinite():
                raise SorilabError("Training became unstable. Lower the learning rate.")
            loss.backward()
            self._adam.param_groups[0]["lr"] = learning_rate
            self._adam.step()
            self._adam.zero_grad()
            self._losses.append(loss.item())

    def loss(self, inputs: Tensor, targets: Tensor) -> Tensor:
        with quick_arithmetic():
            return nn.functional.mse_loss(self.network(inputs).float(), targets)

    def end_epoch(self, epoch: float, validation_rmse: float) -> None:
        if all(validation_rmse < earlier for *_, earlier in self.history):
            self.best = weights_of(self.network)
        training_rmse = float(np.sqrt(np.mean(self._losses))) if self._losses else np.nan
        self.history.append((epoch, training_rmse, validation_rmse))
        self._losses = []

    def state(self) -> Arrays:
        adam = optimiser_arrays(self._adam)
        own = {"history": np.array(self.history), "busy_s": np.array(self.busy_s)}
        return own | prefixed({"now": weights_of(self.network), "best": self.best, "adam": adam})

    def resume(self, state: Arrays) -> None:
        load_weights(self.network, part_of(state, "now"))
        self.best, self.busy_s = part_of(state, "best"), float(state["busy_s"])
        self.history = list(map(tuple, state["history"].tolist()))
        load_optimiser(self._adam, part_of(state, "adam"))

    @contextmanager
    def _timed(self) -> Iterator[None]:
        """The shorter of the two clocks leaves out the waiting for other programs."""
        clocks = (time.perf_counter, time.process_time)
        starts = [clock() for clock in clocks]
        yield
        self.busy_s += min(clock() - start for clock, start in zip(clocks, starts, strict=True))


class Training:
    """Fits the learners, and leaves each with its best weights.

    Attributes:
        epochs: How many are done, with the share of an unfinished one.
    """

    def __init__(
        self,
        learners: Mapping[str, Learner],
        batcher: Batcher,
        sides: tuple[Frames, Frames],
        settings: DopplerSettings,
        run: Run,
    ) -> None:
        self._learners, self._batcher, self._settings, self._run = learners, batcher, settings, run
        self._train, self._validation = sides
        self.epochs, self._steps = 0.0, 0
        # Reading the takes may have used the budget up, and a model that has learnt nothing helps nobody.
        reading = 0.0 if run.resumed else run.spent()
        self._overdraft, self._spent_before = max(reading - 0.5, 0), min(reading, 0.5)

    def finish(self) -> None:
        if state := self._run.resumed:
            self.epochs, self._steps = float(state["epochs"]), int(state["steps"])
            for name, learner in self._learners.items():
                learner.resume(part_of(state, name))
        elif self._run.start_from:
            self._validate()
        while self._done() < 1 or not self._steps:
            self._epoch()
            self._validate()
            if self._done() < 1:
                position = {"epochs": np.array(self.epochs), "steps": np.array(self._steps)}
                self._run.checkpoint(
                    position | prefixed({n: one.state() for n, one in self._learners.items()})
                )
        for learner in self._learners.values():
            load_weights(learner.network, learner.best)

    @torch.no_grad()
    def rmse(self, frames: Frames, loss: Callable[[Tensor, Tensor], Tensor]) -> float:
        representation = frames.representation
        count = round(SCORED_S / (representation.scored * representation.hop_s))
        places, total = frames.places(np.random.default_rng(0))[:count], 0.0
        for batch in np.array_split(places, -(-len(places) // (4 * self._settings.batch))):
            self._run.progress(self._done(), "Scoring")
            total += len(batch) * loss(*self._batcher(frames, batch, None)).item()
        return float(np.sqrt(total / len(places)))

    def _done(self) -> float:
        spent = self._run.spent() - self._overdraft - self._spent_before
        return max(self.epochs / self._settings.epochs, spent / (USABLE_BUDGET - self._spent_before))

    def _epoch(self) -> None:
        settings, epoch = self._settings, int(self.epochs)
        rng = np.random.default_rng([self._run.seed, epoch])
        places = self._train.places(rng)
        batches = np.array_split(places, -(-len(places) // settings.batch))
        for number, batch in enumerate(batches, 1):
            self._run.progress(done := min(self._done(), 1), f"Epoch {epoch + 1} of {settings.epochs}")
            rate = rate_share(self._steps, done)
            self._steps += 1
            inputs, targets = self._batcher(self._train, batch, rng)
            for name, learner in self._learners.items():
                learner.step(inputs, targets, rate * settings.peak_rate(name))
            self.epochs = epoch + number / len(batches)
            if self._done() >= 1:
                return

    def _validate(self) -> None:
        for name, learner in self._learners.items():
            learner.end_epoch(self.epochs, self.rmse(self._validation, learner.loss))
            for side, rmse in zip(("training", "validation"), learner.history[-1][1:], strict=True):
                if np.isfinite(rmse):
                    self._run.progress.plot(
                        f"Normalised RMSE by epoch: {name.upper()}, {side}", self.epochs, rmse
                    )
