"""The method's diagnostic figures."""

import numpy as np
from numpy.typing import NDArray

from sorilab.dsp.telephone import NARROW_HZ
from sorilab.labelling.tiers import FRAMES_PER_S
from sorilab.training.contract import Curve, Figure, Picture
from sorilab_plugins.bandwidth_extension.bands import JOIN_HZ, Floats, LowBand, density_db
from sorilab_plugins.bandwidth_extension.settings import ExtensionSettings

Values = NDArray[np.floating]


def hmm_figures(
    settings: ExtensionSettings, likelihoods: Values, lsds_db: Values, occupancy: Values
) -> list[Figure]:
    """`lsds_db` is (scorings, 2) of the iteration and its LSD."""
    title = "Likelihood given states" if settings.estimator == "jax" else "Likelihood"
    shares = Curve("", np.arange(1.0, len(occupancy) + 1), 100 * np.sort(occupancy)[::-1])
    return [
        Figure(
            title,
            "Iteration",
            "ln P of a training frame",
            [Curve("", np.arange(float(len(likelihoods))), likelihoods)],
        ),
        Figure("Distortion", "Iteration", "Validation LSD (dB)", [Curve("", *lsds_db.T)]),
        Figure("State occupancy", "State, by rank", "Training frames (%)", [shares]),
    ]


def network_figures(history: Values) -> list[Figure]:
    """`history` is (scorings, 3) of the updates so far, and the training and validation LSD."""
    updates, training_db, validation_db = history.T
    curves = [
        Curve("Training, varied", updates[1:], training_db[1:]),
        Curve("Validation", updates, validation_db),
    ]
    return [Figure("Distortion", "Update", "LSD (dB)", curves)]


def envelope_figures(low: LowBand, true_db: Floats, estimated_db: Floats) -> list[Figure]:
    """The envelopes of the frames with the loudest high and low band, and the high band's level over time."""
    frequencies_khz = np.linspace(JOIN_HZ, NARROW_HZ, true_db.shape[1]) / 1000
    frames = {
        "Fricative": true_db.mean(axis=1).argmax(),
        "Vowel": density_db(low.densities.mean(axis=1)).argmax(),
    }
    sides = {"true": true_db, "estimated": estimated_db}
    envelopes = [
        Curve(f"{sound}, {side}", frequencies_khz, values_db[frame])
        for sound, frame in frames.items()
        for side, values_db in sides.items()
    ]
    times_s = (np.arange(len(true_db)) + 0.5) / FRAMES_PER_S
    levels = [Curve(side.capitalize(), times_s, values_db.mean(axis=1)) for side, values_db in sides.items()]
    return [
        Figure("High-band envelopes", "Frequency (kHz)", "Level (dB)", envelopes),
        Figure("High-band level", "Time (s)", "Level (dB)", levels),
    ]


def states_figure(alphas: Floats, gains: Values, seconds: float) -> Figure:
    """The (steps, states) α, with the states in the order of their high band's gain."""
    picture = Picture(alphas[:, gains.argsort()], seconds, alphas.shape[1])
    return Figure("State probabilities", "Time (s)", "State, by gain", picture=picture)
