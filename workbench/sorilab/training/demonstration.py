"""One unseen example through a model, to look at and listen to. Nothing of it is stored."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sorilab.dsp.baseband import HALF_BAND_HZ
from sorilab.dsp.spectrogram import Spectrogram, spectrogram
from sorilab.training.cases import Unseen, has_unprocessed
from sorilab.training.contract import Figure
from sorilab.training.data import Sound
from sorilab.training.figures import marked
from sorilab.training.models import open_model
from sorilab_projects import Project
from sorilab_projects.records.models import Model
from sorilab_projects.records.recordings import Recording

ECHO_SHIFT_HZ, ECHO_WINDOW_S, ECHO_COLUMNS = 260, 0.064, 600
STILL_PERIODS = 301
RINGING_S = 0.02  # of the demodulator, at both ends


class Demonstration(NamedTuple):
    """The sounds by title, the method's own figures, and the noises that could be chosen instead.

    `echoes` holds each Doppler receiver's spectrogram, whose frequencies are shifts from the carrier.
    """

    caption: str
    sounds: dict[str, Sound]
    figures: Sequence[Figure]
    noise: str
    noises: list[str]
    echoes: list[Spectrogram]


def demonstrate(
    project: Project, model: Model, noise: str = "", snr_db: float = 5, turn: int = 0
) -> Demonstration:
    """Runs the model on test clip number `turn`, in this noise if it has not heard it, else in another."""
    opened = open_model(project, model)
    takes = opened.method.takes
    unseen = Unseen(project, takes, [model])
    noises = {one.name: one for one in unseen.every_noise()} if takes == "noisy speech" else {}
    chosen = [noises.get(noise) or noises["white"]] if noises else []
    cases = unseen.cases(chosen, [snr_db], turn + 1)
    example = cases.example(turn % len(cases.cases))
    sounds = {"Clean": example.clean}
    if has_unprocessed(takes):
        sounds["Input"] = example.given
    outputs = opened.engine.named_outputs(example)
    sounds |= {title: output.audio for title, output in outputs.items() if output.audio is not None}
    simulated = model.simulated or project.latest(Recording, example.clip.recording).simulated
    caption = example.clip.name + " (simulated)" * simulated
    figures = marked(opened.engine.explain(example), simulated=simulated)
    receivers, rate_hz = example.given
    echoes = [_echoes(Sound(one, rate_hz)) for one in receivers.T] if takes == "doppler" else []
    return Demonstration(caption, sounds, figures, example.noise, list(noises), echoes)


def _echoes(receiver: Sound) -> Spectrogram:
    """The carrier's slow mean is taken out, since its skirt would hide the mouth."""
    from scipy.ndimage import uniform_filter1d

    samples, rate_hz = receiver
    period = rate_hz // HALF_BAND_HZ
    periods = samples[: len(samples) // period * period].reshape(-1, period)
    moving = (periods - uniform_filter1d(periods, STILL_PERIODS, axis=0)).ravel()
    from_end_s = np.minimum(np.arange(len(moving)), np.arange(len(moving))[::-1]) / rate_hz
    moving *= np.sin(np.pi / 2 * ((from_end_s - RINGING_S) / ECHO_WINDOW_S).clip(0, 1)) ** 2
    whole = spectrogram(moving, rate_hz, 0, len(samples) / rate_hz, ECHO_COLUMNS, ECHO_WINDOW_S)
    shown = np.abs(whole.frequencies_hz - HALF_BAND_HZ) < ECHO_SHIFT_HZ
    reach_hz = (whole.high_hz - whole.low_hz) * float(shown.mean()) / 2
    return whole._replace(db=whole.db[shown], low_hz=-reach_hz, high_hz=reach_hz)
