"""A few simulated takes, at the lowest rate that holds the carrier."""

from functools import cache

import numpy as np
import soundfile

import sorilab
from sorilab.training.data import Data, Example, MemoryClip, Noise, Side, Sound, demodulated
from sorilab_devices.drivers.simulated.takes import simulate_take
from sorilab_projects.sound import to_floats
from tests.benchmarks.doppler_corpus import sentences

RATE_HZ = 96_000
TEXTS = sentences(20)
TINY = {"units": 8, "layers": 1, "epochs": 1}


@cache
def take(number, faults=""):
    """(samples, 5) of floats. The same number with `quiet:120` is the same sentence, silently mouthed."""
    made = simulate_take(TEXTS[number], seed=number, faults=faults, rate_hz=RATE_HZ, seconds=1.8)
    return to_floats(made.samples)


@cache
def clip(number):
    samples = take(number)
    return MemoryClip(
        name=f"take {number}",
        speaker="ara",
        session="first",
        text=TEXTS[number],
        sound=Sound(Sound(samples[:, 0], RATE_HZ).at(16000), 16000),
        receivers=demodulated(Sound(samples[:, 1:], RATE_HZ)),
    )


def example(one):
    return Example(one, one.doppler(), one.sound)


def data(train=range(14), validation=range(14, 16)):
    return Data(*(Side(tuple(map(clip, numbers)), (Noise("white"),)) for numbers in (train, validation)))


def import_takes(project, folder, count=7):
    """As a lab's old data comes: five-channel files, here with the microphone last."""
    folder.mkdir()
    for number in range(count):
        soundfile.write(folder / f"{number}.wav", np.roll(take(number), -1, axis=1), RATE_HZ, "PCM_16")
    sorilab.import_sounds(project, folder, subject="ara", ultrasonic=[1, 2, 3, 4])
