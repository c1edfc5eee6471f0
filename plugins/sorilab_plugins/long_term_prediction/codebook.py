"""What every kind of codebook does: choose a predictor for each frame, and be refitted to its frames."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from sorilab.dsp.lpc import Floats
from sorilab.training.contract import Arrays
from sorilab_plugins.long_term_prediction import loop
from sorilab_plugins.long_term_prediction.front_end import Frames, Indexes, Singles, likely_lags
from sorilab_plugins.long_term_prediction.loop import Layers
from sorilab_plugins.long_term_prediction.settings import PredictionSettings

BLOCK_FRAMES = 256
# 60 dB of gain, past which single precision shows only rounding.
LEAST_LEFT = 1e-6
PROBE_SNR_DB = 10


class Choice(NamedTuple):
    """For each frame: its lag, its predictor, and the share of its energy that is left unpredicted."""

    lags: Indexes
    cells: Indexes
    left: Singles


def gains_db(left: Singles) -> Floats:
    """(frames,) prediction gain, from the share of each frame's energy that is left."""
    gains: Floats = -10 * np.log10(np.maximum(left, LEAST_LEFT), dtype=np.float64)
    return gains


def blocks(frames: Frames) -> Iterator[Frames]:
    """Pieces that fit the processor's cache. There is always one, if only an empty one."""
    for start in range(0, max(len(frames.lags), 1), BLOCK_FRAMES):
        yield frames.take(slice(start, start + BLOCK_FRAMES))


@dataclass(frozen=True)
class Codebook(ABC):
    """Each of `arrays` has a row for each predictor. `level` is the fixed level into tanh, or 0."""

    settings: PredictionSettings
    arrays: Arrays
    level: float = 0.0

    @classmethod
    @abstractmethod
    def started(cls, settings: PredictionSettings, frames: Frames, rng: np.random.Generator) -> Arrays:
        """The arrays that training begins with."""

    @abstractmethod
    def summarised(self, frames: Frames) -> Singles:
        """All that trying and refitting need of each frame, worked out once for many rounds."""

    @abstractmethod
    def left(self, summaries: Singles) -> Singles:
        """(frames, predictors) share of each frame's energy that each predictor leaves."""

    @abstractmethod
    def refitted(self, summaries: Singles, cells: Indexes, left: Singles, pace: float) -> Self:
        """Each predictor fitted to its own frames. `pace` falls from 1 towards 0 over the rounds.

        A frame counts in inverse proportion to what is `left` of it. The mean gain in decibels then
        rises, where the plain squared error would serve the loud frames alone.
        """

    @abstractmethod
    def ceiling(self, summaries: Singles, cells: Indexes) -> Singles:
        """(frames,) what is left by one unquantised, unbounded predictor of this kind for each frame."""

    @abstractmethod
    def bounds(self) -> Floats:
        """(predictors,) the most that each can amplify the energy of noise in its inputs."""

    @abstractmethod
    def general_form(self) -> tuple[Floats, Floats, Floats]:
        """The `direct`, `inner` and `outer` of `Layers`."""

    @cached_property
    def layers(self) -> Layers:
        direct, inner, outer = (np.array(one, np.float64, order="C") for one in self.general_form())
        return Layers(direct, inner, outer, float(self.level), float(self.settings.input_rms))

    def with_arrays(self, arrays: Arrays) -> Self:
        return replace(self, arrays={**self.arrays, **arrays})

    def scales(self, frames: Frames) -> Floats:
        found: Floats = loop.scales(frames.windows, float(self.level), float(self.settings.input_rms))
        return found

    def all_summarised(self, frames: Frames) -> Singles:
        return np.concatenate([self.summarised(block) for block in blocks(frames)])

    def sorted_into_cells(self, summaries: Singles) -> tuple[Indexes, Singles]:
        """Each frame's best predictor, and what that leaves."""
        left = self.left(summaries)
        return left.argmin(axis=1), np.maximum(left.min(axis=1), LEAST_LEFT)

    def choose(self, frames: Frames) -> Choice:
        """The best predictor and lag for each frame, judged on the unquantised residual."""
        chosen = []
        for block in blocks(frames):
            tried = [
                (lags, *self.sorted_into_cells(self.summarised(block._replace(lags=lags))))
                for lags in likely_lags(block, self.settings.lags_tried)
            ]
            lags, cells, left = map(np.stack, zip(*tried, strict=True))
            best = left.argmin(axis=0), np.arange(len(block.lags))
            chosen.append((lags[best], cells[best], left[best]))
        return Choice(*map(np.concatenate, zip(*chosen, strict=True)))

    def predictions(self, frames: Frames, choice: Choice, noise: Floats | float = 0.0) -> Floats:
        """(frames, samples) of ê, perhaps with (frames, taps, samples) of noise on the inputs."""
        inputs = frames._replace(lags=choice.lags).rows(self.layers.direct.shape[2])[:, 1:]
        noisy = np.add(inputs, noise, dtype=np.float64)
        found: Floats = loop.predictions(noisy, choice.cells, self.scales(frames), self.layers)
        return found

    def measured_sensitivities(self, frames: Frames, choice: Choice, rng: np.random.Generator) -> Floats:
        """(predictors,) the highest ρ that noise shows in any sample of its frames; 0 for an unused one.

        ρ is the squared change of one prediction over the energy of the noise in its inputs.
        """
        predictors, _, taps = self.layers.direct.shape
        rms = frames.residual.std(axis=1)[:, None, None] * 10 ** (-PROBE_SNR_DB / 20) + LEAST_LEFT
        noise = rms * rng.standard_normal((len(rms), taps, frames.residual.shape[1]))
        change = self.predictions(frames, choice, noise) - self.predictions(frames, choice)
        highest = np.zeros(predictors)
        np.maximum.at(highest, choice.cells, (change**2 / np.square(noise).sum(axis=1)).max(axis=1))
        return highest
