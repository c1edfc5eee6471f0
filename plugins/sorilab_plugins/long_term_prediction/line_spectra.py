"""The paper's baseline: each frame's own three taps, as line spectral pairs, quantised by LBG."""

from typing import Self

import numpy as np

from sorilab.dsp.codebooks import lbg, nearest
from sorilab.dsp.lpc import Floats
from sorilab.training.contract import Arrays
from sorilab_plugins.long_term_prediction.codebook import LEAST_LEFT
from sorilab_plugins.long_term_prediction.front_end import Frames, Indexes, Singles
from sorilab_plugins.long_term_prediction.settings import PredictionSettings
from sorilab_plugins.long_term_prediction.taps import LinearCodebook, solved

SHRINKING = 0.98


class LineSpectralCodebook(LinearCodebook):
    """A frame takes the predictor whose line spectrum is nearest to its own, whatever the error."""

    @classmethod
    def started(cls, settings: PredictionSettings, frames: Frames, rng: np.random.Generator) -> Arrays:
        spectra = lbg(_own_spectra(cls(settings, {}).all_summarised(frames)), 2**settings.codebook_bits)
        return {"taps": taps_of(spectra)[:, None], "spectra": spectra}

    def sorted_into_cells(self, summaries: Singles) -> tuple[Indexes, Singles]:
        cells = nearest(_own_spectra(summaries), self.arrays["spectra"])
        return cells, np.maximum(self.left(summaries)[np.arange(len(cells)), cells], LEAST_LEFT)

    def refitted(self, summaries: Singles, cells: Indexes, left: Singles, pace: float) -> Self:
        """LBG has already placed the code vectors, and the prediction error has no say in them."""
        return self


def line_spectra(taps: Floats) -> Floats:
    """(frames, 3) rising frequencies in radians, of A(z) = 1 − b1 z^-1 − b2 z^-2 − b3 z^-3.

    Only a minimum-phase A(z) has line spectra, and a pitch predictor need not be one. Such taps are
    shrunk until they do.
    """
    a = -np.asarray(taps, np.float64)
    while True:
        # With x = cos ω, the sum polynomial is 2x² + (a1 + a3)x + a2 − 1, and the difference 2x + a1 − a3.
        total = a[:, 0] + a[:, 2]
        root = np.sqrt(np.maximum(total**2 - 8 * (a[:, 1] - 1), 0))
        cosines = np.column_stack([(root - total) / 4, (a[:, 2] - a[:, 0]) / 2, (-root - total) / 4])
        disordered = (np.diff(cosines, prepend=1, append=-1) >= 0).any(axis=1)
        if not disordered.any():
            spectra: Floats = np.arccos(cosines)
            return spectra
        a[disordered] *= SHRINKING


def taps_of(spectra: Floats) -> Floats:
    """The inverse of `line_spectra`."""
    low, middle, high = np.cos(spectra).T
    return np.column_stack([low + high + middle, -1 - 2 * low * high, low + high - middle])


def _own_spectra(summaries: Singles) -> Floats:
    """From the Toeplitz normal equations, which are those that Levinson's recursion solves."""
    sums = summaries[:, 0].astype(np.float64)
    correlations = np.column_stack([sums[:, 1:, 1:].diagonal(lag, 1, 2).mean(axis=1) for lag in range(3)])
    sums[:, 1:, 1:] = correlations[:, np.abs(np.arange(3) - np.arange(3)[:, None])]
    return line_spectra(solved(sums))
