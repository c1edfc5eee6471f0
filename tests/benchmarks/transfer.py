"""Whole `import` and `export` commands, beside `flac` encoding the same audio. Needs the program `flac`."""

import shutil
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import soundfile

from sorilab_devices.drivers.simulated.takes import simulate_take
from sorilab_projects import Project
from tests.benchmarks.corpora import SENTENCE, data
from tests.benchmarks.measuring import SORILAB, best_of, seconds, versus


def rig_take(folder, minutes, encoding):
    samples = np.concatenate([simulate_take(SENTENCE, seed=seed).samples for seed in range(3)])
    with soundfile.SoundFile(folder / "take.wav", "w", 192000, 5, encoding, format="WAVEX") as file:
        while file.frames < minutes * 60 * 192000:
            file.write(samples)


def read_speech(folder):
    for path in data().glob("speech/**/*.flac"):
        soundfile.write(folder / f"{path.stem}.wav", *soundfile.read(path, dtype="int16"))


def compare(title, write):
    with tempfile.TemporaryDirectory() as scratch:
        sounds, project, out = (Path(scratch, name) for name in ("in", "project", "out"))
        sounds.mkdir()
        write(sounds)

        def flac():
            return seconds(
                "flac",
                "--silent",
                "--force",
                "--channel-map=none",
                "--output-prefix",
                f"{scratch}/",
                *(path.name for path in sounds.iterdir()),
                cwd=sounds,
            )

        def bring_in():
            shutil.rmtree(project, ignore_errors=True)
            return seconds(*SORILAB, "import", Project.create(project).root, sounds)

        def take_out():
            shutil.rmtree(out, ignore_errors=True)
            return seconds(*SORILAB, "export", project, out)

        peer, importing, exporting = best_of(3, flac, bring_in, take_out)
    for verb, ours in (("import", importing), ("export", exporting)):
        yield versus(f"`{verb}` {title}", ours, "`flac`", peer, at_least=0.5)


def sounds():
    for bits in (16, 24):
        title = f"5 min of 5 × 192 kHz, {bits} bit (simulated)"
        yield from compare(title, partial(rig_take, minutes=5, encoding=f"PCM_{bits}"))
    yield from compare("65 min of speech in 328 files", read_speech)
