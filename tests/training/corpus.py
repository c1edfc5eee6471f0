"""Small projects to train on."""

from functools import cache
from typing import get_args

import numpy as np

from sorilab.corpus.subjects import subject_called
from sorilab.dsp.resampling import resample
from sorilab.labelling.tiers import speech_tier
from sorilab.labelling.versions import store_tier
from sorilab_devices.drivers.simulated.takes import simulate_take
from sorilab_devices.drivers.simulated.voices import VoiceName
from sorilab_projects.sound import to_floats
from tests.recordings import add_recording

VOICES = get_args(VoiceName)[:4]
TEXTS = ("The red kite rose over the hill", "Nine ships left at dawn", "She made a pot of strong tea")


@cache
def spoken(text, voice):
    """A simulated sentence at 16 kHz, with its true labels."""
    take = simulate_take(text, voice, rate_hz=48000, inputs=1)
    samples = resample(to_floats(take.samples)[:, 0], 48000, 16000)
    return samples, take.speech_frames[: len(samples) // 160]


def add_takes(project, voices=VOICES, labelled=True):
    recordings = []
    for voice in voices:
        subject = subject_called(project, voice, simulated=True)
        for number, text in enumerate(TEXTS):
            samples, frames = spoken(text, voice)
            fields = {"subject": subject.key, "text": text, "simulated": True}
            recordings.append(add_recording(project, samples, f"{voice}-{number}", **fields))
            if labelled:
                store_tier(project, recordings[-1], speech_tier(frames), origin="automatic", labeller="rig")
    return recordings


def add_hiss(project, name, seed, **fields):
    """A second of sound that no other seed gives."""
    samples = np.random.default_rng(seed).integers(-3000, 3000, 16000, dtype=np.int16)
    return add_recording(project, samples, name, **fields)
