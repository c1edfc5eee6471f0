"""`sorilab score` beside a script that calls pystoi."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile

from tests.benchmarks.corpora import data
from tests.benchmarks.measuring import SORILAB, best_of, command_cost, versus

PYSTOI = """
import pathlib, sys, pystoi, soundfile
for path in pathlib.Path(sys.argv[1]).iterdir():
    (clean, rate), (noisy, _) = soundfile.read(path), soundfile.read(pathlib.Path(sys.argv[2], path.name))
    print(pystoi.stoi(clean, noisy, rate), pystoi.stoi(clean, noisy, rate, extended=True))
"""


def speed():
    paths = sorted((data() / "speech/test").rglob("*.flac"))
    for chosen in (paths[:1], paths[:40]):
        with tempfile.TemporaryDirectory() as scratch:
            yield _row(chosen, Path(scratch, "clean"), Path(scratch, "noisy"))


def _row(paths, *folders):
    rng, length_s = np.random.default_rng(0), 0
    for path in paths:
        clean, rate_hz = soundfile.read(path)
        length_s += len(clean) / rate_hz
        for folder, noise in zip(folders, (0, rng.normal(0, 0.02, len(clean))), strict=True):
            folder.mkdir(exist_ok=True)
            soundfile.write(folder / f"{path.stem}.wav", clean + noise, rate_hz)
    ours, theirs = best_of(
        2,
        lambda: command_cost(*SORILAB, "score", *folders, "--measures", "stoi", "estoi").cpu_s,
        lambda: command_cost(sys.executable, "-c", PYSTOI, *folders).cpu_s,
    )
    return versus(f"STOI and ESTOI of {length_s:.0f} s of speech", ours, "pystoi", theirs, at_least=2)
