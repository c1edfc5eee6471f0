"""How long this computer would train, which the paper's full grid needs to know beforehand."""

import time
from functools import cache

import torch

from sorilab.training.arithmetic import best_device
from sorilab_plugins.doppler_speech.networks import new_network
from sorilab_plugins.doppler_speech.scales import REPRESENTATIONS
from sorilab_plugins.doppler_speech.settings import DopplerSettings, NetworkName
from sorilab_plugins.doppler_speech.training import Learner

TIMED_UNITS, TIMED_LAYERS, TIMED_STEPS = 640, 2, 3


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
