"""From the workbench's data to a trained model."""

from dataclasses import replace

import numpy as np
from torch import Tensor

from sorilab.training.contract import Curve, Figure, Run, Trained, part_of, prefixed
from sorilab.training.data import Data, Side
from sorilab.training.tensors import load_weights
from sorilab_plugins.doppler_speech.frames import Frames, Places
from sorilab_plugins.doppler_speech.material import frames_of, spoken_clips, with_noise
from sorilab_plugins.doppler_speech.measures import (
    EPOCH_S,
    SECOND,
    SILENT_TAKES,
    TRAINING_RMSE,
    VALIDATION_RMSE,
)
from sorilab_plugins.doppler_speech.networks import new_network
from sorilab_plugins.doppler_speech.receivers import usual_layout
from sorilab_plugins.doppler_speech.scales import REPRESENTATIONS, Scales, session_key
from sorilab_plugins.doppler_speech.settings import DopplerSettings
from sorilab_plugins.doppler_speech.training import Learner, Training
from sorilab_projects import SorilabError

READING_SHARE = 0.1


def learn(settings: DopplerSettings, data: Data, run: Run) -> Trained:
    train, validation = sides = _sides(settings, data, run)
    if train.doppler.row_shape != validation.doppler.row_shape:
        raise SorilabError("The takes have different numbers of receivers. Choose the sessions of one rig.")
    earlier = run.start_from or {}
    scales = Scales.stored(settings, earlier) if earlier else Scales(settings, *train.moments)
    if scales.doppler.mean.shape != train.doppler.row_shape:
        raise SorilabError("The model to start from had other features, or a rig with other receivers.")

    def batcher(frames: Frames, places: Places, rng: np.random.Generator | None) -> tuple[Tensor, Tensor]:
        analysed, targets = frames.examples(places)
        return scales.inputs(analysed, rng), scales.targets(targets)

    learners = {}
    for name in settings.networks:
        network = new_network(name, settings, train.representation, len(scales.columns), run.seed)
        if earlier:
            load_weights(network, part_of(earlier, name))
        learners[str(name)] = Learner(network)
    training = Training(
        learners, batcher, sides, settings, replace(run, progress=run.progress.part(READING_SHARE, 1))
    )
    if learners:
        training.finish()
    losses = [one.loss for one in learners.values()] or [lambda inputs, targets: targets.square().mean()]
    scores = {
        prefix + key: training.rmse(frames, loss)
        for prefix, loss in zip(("", SECOND), losses, strict=False)
        for key, frames in ((TRAINING_RMSE, train), (VALIDATION_RMSE, validation))
    }
    for prefix, learner in zip(("", SECOND), learners.values(), strict=False):
        scores[prefix + EPOCH_S] = learner.busy_s / training.epochs
    if silent := sum(len(side.speech) - len(spoken_clips(side)) for side in data):
        scores[SILENT_TAKES] = silent
    layout = usual_layout(spoken_clips(data.train), len(scales.doppler.mean))
    met = {session_key(clip) for side in data for clip in side.speech}.union(earlier.get("sessions", ()))
    weights = prefixed({name: learner.best for name, learner in learners.items()})
    figures = [_curves(learners)] if learners else []
    known = {"sessions": np.array(sorted(met)), "layout": layout}
    return Trained(weights | scales.arrays() | known, scores, figures)


def _sides(settings: DopplerSettings, data: Data, run: Run) -> tuple[Frames, Frames]:
    """Validation stays clean of added noise, like the test side."""
    representation, reading = REPRESENTATIONS[settings.features], run.progress.part(0, READING_SHARE)
    train = frames_of(data.train, representation, settings.channels, reading.part(0, 0.7))
    validation = frames_of(data.validation, representation, settings.channels, reading.part(0.7, 0.85))
    if copies := settings.noisy_copies:
        train = with_noise(data.train, train, copies, settings.snr_db, run.seed, reading.part(0.85, 1))
    if settings.control != "wrong-sentences":
        return train, validation
    rng = np.random.default_rng(run.seed)
    return train.mismatched(_texts(data.train), rng), validation.mismatched(_texts(data.validation), rng)


def _texts(side: Side) -> list[str]:
    return [clip.text.casefold() or clip.name for clip in spoken_clips(side)]


def _curves(learners: dict[str, Learner]) -> Figure:
    curves = []
    for name, learner in learners.items():
        epochs, *sides = np.array(learner.history).T
        curves += [
            Curve(f"{name.upper()}, {side}", epochs, rmse)
            for side, rmse in zip(("training", "validation"), sides, strict=True)
        ]
    return Figure("Normalised RMSE by epoch", "Epoch", "Normalised RMSE", curves)
