"""Counts the take checks' false alarms and misses, and times them and the simulated rig.

The real recordings and speech are read from the folder that SORILAB_TEST_DATA names.
"""

import os
import time
import tracemalloc
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from sorilab.recording.checks.take import check_take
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


def report(title, checks):
    checks = list(checks)
    flags = Counter(flag for check in checks for flag in check.flags)
    print(f"{title}: {sum(bool(check.flags) for check in checks)} of {len(checks)} flagged {dict(flags)}")


def count(data):
    # The tests use takes 0 to 199.
    report("Sound takes (simulated)", (check_simulated(numbered_take(n)) for n in range(200, 400)))
    recordings = read_all(data / "doppler/cw20k_gestures", "*.wav")
    report("Real 20 kHz recordings", (check_take([samples], PHONE) for samples in recordings))
    rng = np.random.default_rng(0)
    for lost in (1, 64, 441, 480, 1000):
        cut = (without(x, rng.integers(1000, len(x) - 2000), lost) for x in recordings for _ in range(5))
        report(f"  with {lost} samples cut out", (check_take([samples], PHONE) for samples in cut))
    for part in ("train", "test", "korean"):
        speech = read_all(data / "speech" / part, "*.flac")
        report(f"Real speech, {part}", map(check_speech, speech))
        report("  as unprompted takes", (check_speech(samples, prompted=False) for samples in speech))
        report("  cut at its loudest", (check_speech(x[: loudest_place(x)]) for x in speech))


def measure_speed():
    start = time.thread_time()
    takes = [numbered_take(number) for number in range(10)]
    made_s, start = time.thread_time() - start, time.thread_time()
    for take in takes:
        check_simulated(take)
    checked_s, sound_s = time.thread_time() - start, sum(len(take.samples) for take in takes) / RIG.rate_hz
    print(f"The simulated rig takes {100 * made_s / sound_s:.1f} % of a core")
    print(f"A take of {sound_s / len(takes):.1f} s is checked in {1000 * checked_s / len(takes):.0f} ms")
    for minutes in (6, 60):
        blocks = [takes[0].samples[: 2 * RIG.rate_hz]] * (30 * minutes)
        tracemalloc.start()
        start = time.thread_time()
        check_take(blocks, replace(RIG, prompted=False))
        spent_s, peak = time.thread_time() - start, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"{minutes} minutes are checked in {spent_s:.1f} s and {peak / 1e6:.0f} MB")


if __name__ == "__main__":
    count(Path(os.environ["SORILAB_TEST_DATA"]))
    measure_speed()
