"""Training the network on ever new variations of the speech."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import torch

from sorilab.training.arithmetic import best_device
from sorilab.training.contract import Arrays, Run, Trained, part_of, prefixed
from sorilab.training.data import Data
from sorilab.training.shipped import shipped_weights
from sorilab_plugins.bandwidth_extension import network
from sorilab_plugins.bandwidth_extension.bands import HIGH_VALUES, Floats
from sorilab_plugins.bandwidth_extension.material import Pair, Validation, wide_band_speech
from sorilab_plugins.bandwidth_extension.plots import network_figures
from sorilab_plugins.bandwidth_extension.settings import BUILT_IN, ExtensionSettings
from sorilab_plugins.bandwidth_extension.variations import varied
from sorilab_projects.errors import SorilabError

EPOCH_CLIPS, EPOCH_STEPS = 64, 60
CROPS, CROP_FRAMES = 24, 80
WARM_UP_STEPS, DECAY_SHARE = 30, 0.7
WEIGHT_DECAY, LARGEST_GRADIENT = 0.1, 100.0
AVERAGED_STEPS = 300
# A speaker with four times the speech is drawn one and a half times as often.
SPEAKER_BALANCE = 0.7
USABLE_BUDGET = 0.85


class Lesson(NamedTuple):
    """One varied clip: the network's features of the frames and of the clip, and the true vectors."""

    frames: Floats
    clip: Floats
    vectors: Floats


def train_network(settings: ExtensionSettings, data: Data, run: Run) -> Trained:
    training = _Training(settings, data, run)
    training.finish()
    history = np.array(training.history)
    return Trained(training.best, {"validation_lsd_db": history[:, 2].min()}, network_figures(history))


class _Training:
    """Keeps the running average of the weights that had the lowest validation LSD, the start included.

    The learning rate follows the steps or the time budget, whichever is further on, so a short budget
    gives a finished small run. Memory is that of one epoch's clips, whatever the corpus.
    """

    def __init__(self, settings: ExtensionSettings, data: Data, run: Run) -> None:
        self._settings, self._run, self._clips = settings, run, data.train.speech
        self._validation = Validation(data.validation, settings.channels, run.progress.part(0, 0))
        self._inputs = [network.features(low) for low in self._validation.lows]
        self.best = _first_weights(settings, run)
        self._device = best_device()
        self._weights = {name: self._tensor(value).requires_grad_() for name, value in self.best.items()}
        self._average = {name: self._tensor(value) for name, value in self.best.items()}
        self._optimiser = torch.optim.AdamW(self._weights.values(), weight_decay=WEIGHT_DECAY, fused=True)
        self.history: list[list[float]] = []
        if run.resumed:
            self._resume(run.resumed)
        else:
            self._score(0, np.nan)

    def finish(self) -> None:
        step = int(self.history[-1][0])
        while not step or self._done(step) < 1:
            rng = np.random.default_rng([self._run.seed, 1, step])
            lessons, errors = self._lessons(rng, step), []
            for _ in range(EPOCH_STEPS):
                self._run.progress(self._done(step), f"Epoch {len(self.history)} of {self._settings.epochs}")
                errors.append(self._update(lessons, rng, step))
                if self._done(step := step + 1) >= 1:
                    break
            self._score(step, float(np.sqrt(np.mean(errors))))
            self._run.checkpoint(self._state())

    def _done(self, step: int) -> float:
        return max(step / (self._settings.epochs * EPOCH_STEPS), self._run.spent() / USABLE_BUDGET)

    def _lessons(self, rng: np.random.Generator, step: int) -> list[Lesson]:
        speakers = Counter[str]()
        for clip in self._clips:
            speakers[clip.speaker] += 1 + round(clip.seconds)
        shares = np.array(
            [(1 + round(c.seconds)) / speakers[c.speaker] ** SPEAKER_BALANCE for c in self._clips]
        )
        order = rng.choice(len(shares), len(shares), replace=False, p=shares / shares.sum())
        here = self._run.progress.part(self._done(step), self._done(step))
        lessons: list[Lesson] = []
        for speech in wide_band_speech([self._clips[index] for index in order], "training", here):
            channel = self._settings.channels[len(lessons) % len(self._settings.channels)]
            # A clip that is shorter than a crop is repeated.
            low, vectors = Pair.of(
                *varied(np.resize(speech, max(len(speech), 200 * CROP_FRAMES)), channel, rng)
            )
            lessons.append(Lesson(*network.features(low), vectors))
            if len(lessons) == EPOCH_CLIPS:
                break
        return lessons

    def _update(self, lessons: list[Lesson], rng: np.random.Generator, step: int) -> float:
        """One step on random crops, and their mean squared LSD before it."""
        drawn = [lessons[index] for index in rng.integers(len(lessons), size=CROPS)]
        crops = [(one, rng.integers(len(one.vectors) - CROP_FRAMES + 1)) for one in drawn]
        reach = CROP_FRAMES + 2 * network.CONTEXT_FRAMES
        frames = self._tensor(np.stack([one.frames[start : start + reach] for one, start in crops], axis=1))
        true = self._tensor(
            np.stack([one.vectors[start : start + CROP_FRAMES] for one, start in crops], axis=1)
        )
        clips = self._tensor(np.stack([one.clip for one in drawn]))
        errors = network.outputs(frames, clips, self._weights) * self._tensor(network.SPREADS_DB) - true
        squared = HIGH_VALUES * errors.square().mean()
        loss = squared + (self._settings.hiss_weight - 1) * errors[..., 0].relu().square().mean()
        if not loss.isfinite():
            raise SorilabError("Training became unstable. Lower the learning rate.")
        self._optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self._weights.values(), LARGEST_GRADIENT)
        share = min((step + 1) / WARM_UP_STEPS, 1, max(1 - self._done(step), 0) / DECAY_SHARE)
        self._optimiser.param_groups[0]["lr"] = share * self._settings.learning_rate
        self._optimiser.step()
        for name, weight in self._weights.items():
            self._average[name].lerp_(weight.detach(), max(5 / (step + 5), 1 / AVERAGED_STEPS))
        return squared.item()

    def _score(self, step: int, training_db: float) -> None:
        weights = _arrays(self._average)
        lsd_db = self._validation.lsd_db([network.estimate(given, weights) for given in self._inputs])
        if all(lsd_db < earlier_db for _, _, earlier_db in self.history):
            self.best = weights
        self._note(step, training_db, lsd_db)

    def _note(self, step: float, training_db: float, validation_db: float) -> None:
        self.history.append([step, training_db, validation_db])
        self._run.progress.plot("LSD (dB) by update: validation", step, validation_db)
        if step:
            self._run.progress.plot("LSD (dB) by update: training, varied", step, training_db)

    def _tensor(self, values: Floats) -> torch.Tensor:
        return torch.tensor(values, device=self._device)

    def _state(self) -> Arrays:
        parts = {"best": self.best, "now": _arrays(self._weights), "average": _arrays(self._average)}
        parts |= {f"adam({name})": _arrays(self._optimiser.state[one]) for name, one in self._weights.items()}
        return prefixed(parts) | {"history": np.array(self.history)}

    def _resume(self, state: Arrays) -> None:
        self.best = part_of(state, "best")
        for name, weight in self._weights.items():
            weight.data = self._tensor(state[f"now.{name}"])
            self._average[name] = self._tensor(state[f"average.{name}"])
            moments = part_of(state, f"adam({name})")
            self._optimiser.state[weight] = {key: self._tensor(value) for key, value in moments.items()}
        for row in state["history"].tolist():
            self._note(*row)


def _first_weights(settings: ExtensionSettings, run: Run) -> dict[str, Floats]:
    untrained = network.untrained(np.random.default_rng([run.seed, 0]))
    start = run.start_from or (shipped_weights(BUILT_IN) if settings.from_built_in else untrained)
    if start.keys() != untrained.keys():
        raise SorilabError("The model to start from is an HMM, so the network cannot use it.")
    return {name: start[name] for name in untrained}


def _arrays(tensors: dict[str, torch.Tensor]) -> dict[str, Floats]:
    return {name: np.array(tensor.detach().cpu().numpy()) for name, tensor in tensors.items()}
