"""From the workbench's data to a trained model, and how long that will take."""

import time
from dataclasses import replace
from functools import cache

import numpy as np
import torch
from torch import Tensor

from sorilab.training.arithmetic import best_device
from sorilab.training.contract import Curve, Figure, Run, Trained, part_of, prefixed
from sorilab.training.data import Data, Side
from sorilab.training.tensors import load_weights
from sorilab_plugins.doppler_speech.material import Frames, Places, frames_of, spoken_clips, with_noise
from sorilab_plugins.doppler_speech.measures import (
    EPOCH_S,
    SECOND,
    SILENT_TAKES,
    TRAINING_RMSE,
    VALIDATION_RMSE,
)
from sorilab_plugins.doppler_speech.networks import new_network
from sorilab_plugins.doppler_speech.receivers import usual_layout
from sorilab_plugins.doppler_speech.scales import REPRESENTATIONS, Scales, sitting
from sorilab_plugins.doppler_speech.settings import DopplerSettings, NetworkName
from sorilab_plugins.doppler_speech.training import Learner, Training
from sorilab_projects import SorilabError

READING_SHARE = 0.1
TIMED_UNITS, TIMED_LAYERS, TIMED_STEPS = 640, 2, 3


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
    met = {sitting(clip) for side in data for clip in side.speech}.union(earlier.get("sessions", ()))
    weights = prefixed({name: learner.best for name, learner in learners.items()})
    figures = [_curves(learners)] if learners else []
    known = {"sessions": np.array(sorted(met)), "layout": layout}
    return Trained(weights | scales.arrays() | known, scores, figures)


def training_s(settings: DopplerSettings, speech_s: float) -> float:
    """Steps of a small network are timed, and scaled by the count of weights."""
    representation = REPRESENTATIONS[settings.features]
    examples = speech_s * (1 + settings.noisy_copies) / (representation.scored * representation.hop_s)
    small = DopplerSettings(
        features=settings.features,
        units=min(settings.units, TIMED_UNITS),
        layers=TIMED_LAYERS,
        batch=settings.batch,
    )
    step_s = sum(
        _step_s(name, small) * _weight_count(name, settings) / _weight_count(name, small)
        for name in settings.networks
    )
    return settings.epochs * examples / settings.batch * step_s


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


def _weight_count(name: NetworkName, settings: DopplerSettings) -> int:
    """Near enough: the inputs and the top layers are small beside the square matrices."""
    return settings.units**2 * (8 * settings.layers - 3 if name == "lstm" else settings.layers)


@cache
def _step_s(name: NetworkName, settings: DopplerSettings) -> float:
    representation = REPRESENTATIONS[settings.features]
    learner = Learner(new_network(name, settings, representation, 4))
    inputs = torch.ones(
        settings.batch, representation.span, representation.input_count(4), device=best_device()
    )
    targets = torch.ones(settings.batch, representation.scored, representation.bins, device=best_device())
    learner.step(inputs, targets, 0)
    started_s = time.perf_counter()
    for _ in range(TIMED_STEPS):
        learner.step(inputs, targets, 0)
    return (time.perf_counter() - started_s) / TIMED_STEPS
