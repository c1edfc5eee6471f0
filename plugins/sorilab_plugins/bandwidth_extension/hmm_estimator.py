"""The paper's estimator: what it sees of the low band, and how its model is stored."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from sorilab.dsp.telephone import Channel, received
from sorilab.training.contract import Arrays
from sorilab_plugins.bandwidth_extension.bands import WIDE_HZ, Floats, LowBand, density_db
from sorilab_plugins.bandwidth_extension.hmm import Hmm, Mixtures, estimates
from sorilab_plugins.bandwidth_extension.material import Pair

MFCCS, MEL_BANDS = 10, 24
PEAK_FRAMES = 300


def mfccs(low: LowBand) -> Floats:
    """(frames, 10) x: the energy, then c1 to c9.

    The energy is against the loudest frame of the last 3 s, so the level of the input does not matter.
    """
    values: Floats = fft.dct(low.mel_db(MEL_BANDS), norm="ortho")[:, :MFCCS].copy()
    energies_db = density_db(low.densities.mean(axis=1))
    recent_db = sliding_window_view(np.pad(energies_db, (PEAK_FRAMES, 0), mode="edge"), PEAK_FRAMES + 1)
    values[:, 0] = energies_db - recent_db.max(axis=1)
    return values


def joint_vectors(speech: Floats, channel: Channel, step: int) -> Floats:
    """(steps, 21) z = [x, y] of speech at 16 kHz, with x from what the channel delivers of it."""
    low, vectors = Pair.of(speech, received(speech, WIDE_HZ, channel))
    return np.hstack([mfccs(low)[::step], vectors[::step]])


class HmmEstimator(NamedTuple):
    """A model of z = [x, y] in standard units, whose chain moves once in `step` frames."""

    model: Hmm
    centre: Floats
    spread: Floats
    step: int

    def estimates(self, inputs: Sequence[Floats]) -> list[tuple[Floats, Floats]]:
        """For each (frames, 10) x: the (frames, 11) estimate of y, and the (steps, states) α.

        The frames between two steps lie on the line between those steps' estimates.
        """
        chains = [(x[:: self.step] - self.centre[:MFCCS]) / self.spread[:MFCCS] for x in inputs]
        made = []
        for x, (values, alphas) in zip(inputs, estimates(self.model, chains), strict=True):
            places = np.arange(len(x)) / self.step
            vectors = np.column_stack([np.interp(places, np.arange(len(values)), one) for one in values.T])
            vectors = vectors * self.spread[MFCCS:] + self.centre[MFCCS:]
            made.append((vectors.astype(np.float32), alphas.astype(np.float32)))
        return made

    def arrays(self) -> Arrays:
        initial, transitions, mixtures = self.model
        chain = {"initial": initial, "transitions": transitions, "step": np.array(self.step)}
        return chain | mixtures._asdict() | {"centre": self.centre, "spread": self.spread}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "HmmEstimator":
        model = Hmm(
            arrays["initial"], arrays["transitions"], Mixtures(*(arrays[n] for n in Mixtures._fields))
        )
        return cls(model, arrays["centre"], arrays["spread"], int(arrays["step"]))
