"""The method's diagnostic figures."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from sorilab.labelling.tiers import FRAMES_PER_S
from sorilab.training.contract import Curve, Figure
from sorilab.training.data import Example
from sorilab.training.waveforms import waveform_curve

Presences = Mapping[str, NDArray[np.floating]]

SVM, GAUSSIAN = "SVM", "Gaussian model"
CALIBRATION_BINS, FEWEST_IN_BIN = 10, 20
ROC_POINTS = 200


def error_percent(presence: NDArray[np.floating], speech: NDArray[np.bool_]) -> float:
    return 100 * float(np.mean((presence > 0.5) != speech))


def learning_figure(curves: Sequence[Curve]) -> Figure:
    return Figure("Learning curve", "Training frames", "Validation frame error (%)", curves)


def validation_figures(presences: Presences, speech: NDArray[np.bool_]) -> list[Figure]:
    ideal = Curve("Ideal", np.array([0.0, 1.0]), np.array([0.0, 1.0]))
    calibration = [_calibration(name, presence, speech) for name, presence in presences.items()]
    roc = [_roc(name, presence, speech) for name, presence in presences.items()]
    return [
        Figure("Calibration", "Stated speech probability", "Share labelled speech", [*calibration, ideal]),
        Figure("ROC", "Non-speech taken for speech", "Speech found", roc),
    ]


def absence_figure(example: Example, presences: Presences) -> Figure:
    """The paper's figure: the speech absence probabilities over the noisy and the clean waveform."""
    scale = 2 * (float(np.abs(example.given.samples).max(initial=0)) or 1.0)
    curves = [
        Curve(name, (np.arange(len(presence)) + 0.5) / FRAMES_PER_S, 1 - presence)
        for name, presence in presences.items()
    ]
    # The waveforms lie between -1 and 0, under the probabilities.
    waveforms = waveform_curve("Noisy", example.given), waveform_curve("Clean", example.clean)
    curves += [one._replace(y=one.y / scale - 0.55) for one in waveforms]
    return Figure("Speech absence", "Time (s)", "P(no speech), over the waveform", curves)


def _calibration(name: str, presence: NDArray[np.floating], speech: NDArray[np.bool_]) -> Curve:
    bins = np.minimum(presence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    counts = np.bincount(bins)
    filled = counts >= FEWEST_IN_BIN
    stated, found = (np.bincount(bins, values)[filled] / counts[filled] for values in (presence, speech))
    return Curve(name, stated, found)


def _roc(name: str, presence: NDArray[np.floating], speech: NDArray[np.bool_]) -> Curve:
    thresholds = np.append(np.inf, np.quantile(presence, np.linspace(1, 0, ROC_POINTS)))
    false_alarms, hits = (
        1 - np.searchsorted(np.sort(presence[frames]), thresholds) / frames.sum()
        for frames in (~speech, speech)
    )
    return Curve(name, false_alarms, hits)
