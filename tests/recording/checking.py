"""Simulated takes and real files, put through the checks."""

from importlib.resources import files

import numpy as np
import soundfile

from sorilab.recording.checks.take import Delivery, Setup, check_take
from sorilab_devices.drivers.simulated.takes import simulate_take
from sorilab_devices.drivers.simulated.voices import VOICES

RIG = Setup(192_000, ("microphone", "r1", "r2", "r3", "r4"), 0, (1, 2, 3, 4), 40_000)
PHONE = Setup(44_100, ("receiver",), receivers=(0,), carrier_hz=20_000)
PROMPTS = [
    line
    for name in ("english", "korean")
    for line in (files("sorilab_resources") / "prompts" / f"{name}.txt").read_text("utf-8").splitlines()
]


def numbered_take(number, faults=""):
    """Runs through the shipped prompts and the voices."""
    voice = list(VOICES)[(number + number // len(PROMPTS)) % len(VOICES)]
    return simulate_take(PROMPTS[number % len(PROMPTS)], voice, number, faults)


def check_simulated(take):
    return check_take([take.samples], RIG, Delivery(take.clock, take.overflows))


def read_all(folder, pattern):
    return [soundfile.read(path, dtype="int16", always_2d=True)[0] for path in sorted(folder.rglob(pattern))]


def check_speech(samples, prompted=True):
    return check_take([samples], Setup(16_000, ("microphone",), 0, prompted=prompted))


def loudest_place(samples):
    """The middle of the loudest 100 ms of (samples, 1) at 16 kHz."""
    return 800 + 1600 * int(np.argmax(samples[: len(samples) // 1600 * 1600].reshape(-1, 1600).std(axis=1)))


def without(samples, start, count):
    return np.delete(samples, np.s_[start : start + count], axis=0)


def gaps_seen(check):
    return {detector.name: detector.gaps for detector in check.gap_detectors if detector.gaps}
