"""The take checks' false alarms and misses, and their speed and the simulated rig's."""

import tracemalloc
from collections import Counter
from dataclasses import replace

import numpy as np

from sorilab.recording.checks.take import check_take
from tests.benchmarks.corpora import data
from tests.benchmarks.measuring import alone, cpu_s, timed
from tests.recording.checking import (
    PHONE,
    RIG,
    check_simulated,
    check_speech,
    loudest_place,
    numbered_take,
    read_all,
    without,
)


def tally(sound, checks, wanted):
    checks = list(checks)
    flags = Counter(flag for check in checks for flag in check.flags)
    return {
        "Sound": sound,
        "Flagged": f"{sum(bool(check.flags) for check in checks)} of {len(checks)}",
        "As": ", ".join(f"`{flag}`" for flag, _ in flags.most_common()),
        "Goal": wanted,
    }


def flags():
    # The tests use takes 0 to 199.
    yield tally("Simulated takes", (check_simulated(numbered_take(n)) for n in range(200, 400)), "none")
    echoes, rng = read_all(data() / "doppler/cw20k_gestures", "*.wav"), np.random.default_rng(0)
    yield tally("Real 20 kHz echoes", (check_take([samples], PHONE) for samples in echoes), "few")
    english = [one for side in ("train", "test") for one in read_all(data() / "speech" / side, "*.flac")]
    korean = read_all(data() / "speech/korean", "*.flac")
    yield tally("Real read English", map(check_speech, english), "few")
    yield tally("Fragments cut out of real Korean talks", map(check_speech, korean), "")
    speech = english + korean
    yield tally("Both, as unprompted takes", (check_speech(one, prompted=False) for one in speech), "few")
    yield tally("Both, cut at their loudest", (check_speech(x[: loudest_place(x)]) for x in speech), "most")
    for lost, note in ((1, ""), (64, " (a turn of 9°)"), (441, " (no turn)"), (480, ""), (1000, "")):
        cut = (without(x, rng.integers(1000, len(x) - 2000), lost) for x in echoes for _ in range(5))
        checks = (check_take([samples], PHONE) for samples in cut)
        yield tally(f"The echoes, with a gap of {lost:,}{note}", checks, "" if note else "most")


def speed():
    takes, made_s = timed(lambda: [numbered_take(number) for number in range(10)])
    sound_s = sum(len(take.samples) for take in takes) / RIG.rate_hz
    yield alone("Simulating the rig, against real time", sound_s / made_s, "×", at_least=1)
    checked_s = sum(cpu_s(check_simulated, take) for take in takes)
    yield alone(f"Checking a take of {sound_s / len(takes):.1f} s", checked_s / len(takes), "s")
    for minutes in (3, 30):
        blocks = [takes[0].samples[: 2 * RIG.rate_hz]] * (30 * minutes)
        tracemalloc.start()
        spent_s = cpu_s(check_take, blocks, replace(RIG, prompted=False))
        yield alone(f"Checking {minutes} minutes", spent_s, "s")
        yield alone("Its arrays at the peak", tracemalloc.get_traced_memory()[1] / 1e6, "MB")
        tracemalloc.stop()
