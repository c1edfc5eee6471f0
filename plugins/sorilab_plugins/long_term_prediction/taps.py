"""Codebooks whose predictors are linear in their weights, so that each cell is fitted exactly.

A frame is summarised by the products of its residual and its inputs with each other. The errors of all
predictors on all frames are then one matrix product.
"""

from typing import Self

import numpy as np
from scipy.sparse import csr_array

from sorilab.dsp.codebooks import lbg
from sorilab.dsp.lpc import Floats
from sorilab.training.contract import Arrays
from sorilab_plugins.long_term_prediction.codebook import Codebook
from sorilab_plugins.long_term_prediction.front_end import Frames, Indexes, Singles
from sorilab_plugins.long_term_prediction.settings import FRAME_SAMPLES, MOST_TAPS, PredictionSettings

RIDGE = 1e-4
GLIDING_PARTS = 6
TANH_TAPS = 5
# The gliding codebook starts as low-pass interpolators with these spreads of gain and of change in lag.
START_BAND = 0.8
START_GAINS = (0.4, 0.9)
START_GLIDE_SAMPLES = 2.0


class LinearCodebook(Codebook):
    """Three taps for a frame, trained and chosen by their error. `taps` is (predictors, parts, inputs)."""

    @classmethod
    def started(cls, settings: PredictionSettings, frames: Frames, rng: np.random.Generator) -> Arrays:
        own = solved(LinearCodebook(settings, {}).all_summarised(frames))[:, 0]
        return {"taps": lbg(np.clip(own, -1.5, 1.5), 2**settings.codebook_bits)[:, None]}

    def summarised(self, frames: Frames) -> Singles:
        return products(frames.rows(3), parts=1)

    def left(self, summaries: Singles) -> Singles:
        forms = _quadratic_forms(self.arrays["taps"])
        left: Singles = summaries.reshape(-1, forms.shape[1]) @ forms.T
        return left

    def refitted(self, summaries: Singles, cells: Indexes, left: Singles, pace: float) -> Self:
        taps = self.arrays["taps"]
        members = csr_array((1 / left, (cells, np.arange(len(cells)))), (len(taps), len(cells)))
        sums = (members @ summaries.reshape(len(cells), -1)).reshape(-1, *summaries.shape[1:])
        used = np.bincount(cells, minlength=len(taps))[:, None, None] > 0
        return self.with_arrays({"taps": np.where(used, solved(sums), taps)})

    def ceiling(self, summaries: Singles, cells: Indexes) -> Singles:
        left: Singles = np.vecdot(summaries.reshape(len(cells), -1), _quadratic_forms(solved(summaries)))
        return left

    def bounds(self) -> Floats:
        bounds: Floats = np.square(self.arrays["taps"]).sum(axis=2).max(axis=1)
        return bounds

    def general_form(self) -> tuple[Floats, Floats, Floats]:
        count, parts, taps = self.arrays["taps"].shape
        return self.arrays["taps"], np.zeros((count, 0, taps)), np.zeros((count, parts, 0))


class GlidingCodebook(LinearCodebook):
    """Nine taps for each sixth of a frame, which follow a fractional lag as it glides.

    With `tanh_taps`, the middle five inputs come a second time through tanh. The pitch pulses, which
    repeat, then get more gain than the noise between them, which does not.
    """

    @classmethod
    def started(cls, settings: PredictionSettings, frames: Frames, rng: np.random.Generator) -> Arrays:
        shape = (2**settings.codebook_bits, 1, 1)
        times = (np.arange(GLIDING_PARTS)[:, None] + 0.5) / GLIDING_PARTS - 0.5
        delays = rng.uniform(-0.5, 0.5, shape) + rng.normal(0, START_GLIDE_SAMPLES, shape) * times
        pulses = START_BAND * np.sinc(START_BAND * (np.arange(MOST_TAPS) - MOST_TAPS // 2 - delays))
        taps = rng.uniform(*START_GAINS, shape) * pulses
        return {"taps": np.pad(taps, ((0, 0), (0, 0), (0, TANH_TAPS * settings.tanh_taps)))}

    def summarised(self, frames: Frames) -> Singles:
        rows = frames.rows(MOST_TAPS)
        if self.settings.tanh_taps:
            scales = self.scales(frames).astype(np.float32)[:, None]
            squashed = frames._replace(windows=scales * np.tanh(frames.windows / scales))
            rows = np.concatenate([rows, squashed.rows(TANH_TAPS)[:, 1:]], axis=1)
        return products(rows, GLIDING_PARTS)

    def bounds(self) -> Floats:
        direct, inner, outer = self.general_form()
        # The slope of tanh lies between 0 and 1, so an input's whole gain lies between these two.
        steepest = np.maximum(np.abs(direct), np.abs(direct + outer @ inner))
        bounds: Floats = np.square(steepest).sum(axis=2).max(axis=1)
        return bounds

    def general_form(self) -> tuple[Floats, Floats, Floats]:
        direct, outer = np.split(self.arrays["taps"], [MOST_TAPS], axis=2)
        middle = np.eye(outer.shape[2], MOST_TAPS, (MOST_TAPS - TANH_TAPS) // 2)
        return direct, np.tile(middle, (len(direct), 1, 1)), outer


def products(rows: Singles, parts: int) -> Singles:
    """(frames, parts, rows, rows) sums of products of (frames, rows, samples), over each frame's energy."""
    pieces = rows.reshape(*rows.shape[:2], parts, FRAME_SAMPLES // parts).swapaxes(1, 2)
    sums: Singles = pieces @ np.ascontiguousarray(pieces.swapaxes(2, 3))
    sums /= sums[:, :, :1, :1].sum(axis=1, keepdims=True)
    return sums


def solved(sums: Singles | Floats) -> Floats:
    """(..., inputs) least-squares weights. A little ridge keeps a silent past or a pure tone solvable."""
    exact = sums.astype(np.float64)
    inputs = exact[..., 1:, 1:]
    size = exact[..., :1, :1] + np.max(inputs, axis=(-2, -1), keepdims=True) / 100 + RIDGE**2
    ridged = inputs + RIDGE * size * np.eye(inputs.shape[-1])
    weights: Floats = np.linalg.solve(ridged, exact[..., 1:, :1])[..., 0].astype(np.float64)
    return weights


def _quadratic_forms(taps: Floats) -> Singles:
    signed = np.concatenate([np.ones((*taps.shape[:2], 1)), -taps], axis=2)
    return (signed[..., None] * signed[..., None, :]).reshape(len(taps), -1).astype(np.float32)
