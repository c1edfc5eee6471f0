"""The codebook of networks, and back-propagation under a Kuhn-Tucker bound on their sensitivity."""

from dataclasses import replace
from typing import Self

import numpy as np

from sorilab.dsp.lpc import Floats
from sorilab.training.contract import Arrays
from sorilab_plugins.long_term_prediction import networks
from sorilab_plugins.long_term_prediction.codebook import Codebook
from sorilab_plugins.long_term_prediction.front_end import Frames, Indexes, Singles
from sorilab_plugins.long_term_prediction.settings import PredictionSettings
from sorilab_plugins.long_term_prediction.taps import LinearCodebook

LINEAR_ROUNDS = 10
START_SLOPES = (0.25, 1.5)
START_NOISE = 0.2
MOMENTUM, SQUARES_MEMORY = 0.9, 0.99
OPTIMISER = ("means", "squares", "multipliers", "steps")
CEILING_ROUNDS = 10
# Single precision must not round a network back over its bound.
INSIDE_BOUND = 1 - 1e-5


class NetworkCodebook(Codebook):
    """`units` is (networks, hidden units, 4): each unit's three v, then its w."""

    @classmethod
    def started(cls, settings: PredictionSettings, frames: Frames, rng: np.random.Generator) -> Arrays:
        """Each network starts as one of the linear codebook's predictors, carried by a nearly linear unit.

        The other units are steeper, point about the same way, and have no weight yet.
        """
        linear = LinearCodebook(settings, LinearCodebook.started(settings, frames, rng))
        summaries = linear.all_summarised(frames)
        for _ in range(LINEAR_ROUNDS):
            linear = linear.refitted(summaries, *linear.sorted_into_cells(summaries), 1)
        taps = linear.arrays["taps"]
        gains = np.maximum(np.linalg.norm(taps, axis=2, keepdims=True), 1e-3)
        slopes = np.geomspace(*START_SLOPES, settings.hidden_units)[:, None]
        units = np.zeros((len(taps), settings.hidden_units, 4))
        units[..., :3] = slopes * taps / gains
        units[:, 1:, :3] += START_NOISE * slopes[1:] * rng.standard_normal(units[:, 1:, :3].shape)
        units[:, 0, 3] = gains[:, 0, 0] / slopes[0]
        if settings.bound:
            # The idle units give way first, since shrinking them costs no gain.
            room = np.maximum(settings.bound / gains**2 - 1, 1e-2) * slopes[0] ** 2
            used = np.square(units[:, 1:]).sum(axis=(1, 2), keepdims=True)
            units[:, 1:] *= np.sqrt(room / np.maximum(used, room))
        return {"units": _bounded(units.astype(np.float32), settings.bound)}

    def summarised(self, frames: Frames) -> Singles:
        return networks.padded(frames.rows(3) / self.scales(frames).astype(np.float32)[:, None, None])

    def left(self, summaries: Singles) -> Singles:
        errors: Singles = networks.errors(summaries, *_split(self.arrays["units"]))
        return errors / _energies(summaries)[:, None]

    def refitted(self, summaries: Singles, cells: Indexes, left: Singles, pace: float) -> Self:
        """Adam on L = error + λ (‖W‖² ‖V‖² − α), with the error of each cell scaled to start at 1."""
        settings = self.settings
        units = self.arrays["units"]
        at_rest = np.zeros((len(units), 1, 1), np.float32)
        means, squares, multipliers, done = (self.arrays.get(name, at_rest) for name in OPTIMISER)
        shares = (1 / (left * _energies(summaries) * np.bincount(cells)[cells])).astype(np.float32)
        for step in range(1, settings.steps + 1):
            _, by_inner, by_outer = networks.gradients(summaries, cells, shares, *_split(units))
            slope = np.dstack([by_inner, by_outer]) + multipliers * bound_gradients(units)
            means = means + (1 - MOMENTUM) * (slope - means)
            squares = squares + (1 - SQUARES_MEMORY) * (slope**2 - squares)
            spread = np.sqrt(squares / (1 - SQUARES_MEMORY ** (done + step))) + 1e-8
            units = units - pace * settings.learning_rate * means / (1 - MOMENTUM ** (done + step)) / spread
            if settings.bound:
                excess = bounds(units) - settings.bound
                change = np.maximum(excess, 0) if settings.multiplier == "only-grows" else excess
                multipliers = np.maximum(multipliers + settings.multiplier_rate * change, 0)
        optimiser = dict(zip(OPTIMISER, (means, squares, multipliers, done + settings.steps), strict=True))
        return self.with_arrays(optimiser | {"units": _bounded(units, settings.bound)})

    def ceiling(self, summaries: Singles, cells: Indexes) -> Singles:
        """Each frame's network starts from the codebook's, and keeps the best that it reaches."""
        free = self.settings.model_copy(update={"bound": 0.0})
        own = replace(self, settings=free, arrays={"units": self.arrays["units"][cells]})
        each, energies = np.arange(len(cells)), _energies(summaries)
        least = np.full(len(cells), np.inf, np.float32)
        for done in range(CEILING_ROUNDS + 1):
            errors = networks.gradients(summaries, each, energies, *_split(own.arrays["units"]))[0]
            least = np.minimum(least, errors / energies)
            if done < CEILING_ROUNDS:
                own = own.refitted(summaries, each, np.ones_like(least), 3 * (1 - done / CEILING_ROUNDS))
        return least

    def bounds(self) -> Floats:
        return bounds(self.arrays["units"].astype(np.float64)).ravel().astype(np.float64)

    def general_form(self) -> tuple[Floats, Floats, Floats]:
        units = self.arrays["units"].astype(np.float64)
        return np.zeros((len(units), 1, 3)), units[..., :3], units[:, None, :, 3]


def bounds(units: Singles | Floats) -> Singles | Floats:
    """(networks, 1, 1) of ‖W‖² ‖V‖²."""
    inner, outer = _norms(units)
    return inner * outer


def bound_gradients(units: Singles) -> Singles:
    """The gradient of ‖W‖² ‖V‖² by each v and w."""
    inner, outer = _norms(units)
    return np.dstack([2 * outer * units[..., :3], 2 * inner * units[..., 3:]]).astype(units.dtype)


def _norms(units: Singles | Floats) -> list[Singles | Floats]:
    return [np.square(part).sum(axis=(1, 2), keepdims=True) for part in np.dsplit(units, [3])]


def _bounded(units: Singles, bound: float) -> Singles:
    """The multiplier only presses a network towards its bound. Scaling guarantees it."""
    if not bound:
        return units
    allowed = bound * INSIDE_BOUND
    return (units * (allowed / np.maximum(bounds(units), allowed)) ** 0.25).astype(np.float32)


def _split(units: Singles) -> tuple[Singles, Singles]:
    return np.ascontiguousarray(units[..., :3]), np.ascontiguousarray(units[..., 3])


def _energies(summaries: Singles) -> Singles:
    energies: Singles = np.vecdot(summaries[:, 0], summaries[:, 0])
    return energies
