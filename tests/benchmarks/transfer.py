"""Whole `import` and `export` commands, beside `flac` encoding the same audio. Needs the program `flac`."""

import os
import shutil
import tempfile
from pathlib import Path

import numpy as np
import soundfile

from sorilab_devices.drivers.simulated.takes import simulate_take
from sorilab_projects import Project
from tests.benchmarks.corpora import SENTENCE
from tests.benchmarks.measuring import SORILAB, best_of, seconds


def rig_take(folder, minutes, encoding):
    samples = np.concatenate([simulate_take(SENTENCE, seed=seed).samples for seed in range(3)])
    with soundfile.SoundFile(folder / "take.wav", "w", 192000, 5, encoding, format="WAVEX") as file:
        while file.frames < minutes * 60 * 192000:
            file.write(samples)


def read_speech(folder):
    for path in Path(os.environ["SORILAB_TEST_DATA"], "speech").rglob("*.flac"):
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
        print(
            f"{title}: flac {peer:.2f} s; import {importing:.2f} s ({peer / importing:.2f}x its speed); "
            f"export {exporting:.2f} s ({peer / exporting:.2f}x) (target: at least 0.5x)"
        )


def main():
    compare("5 min of 5 x 192 kHz, 16 bit, simulated", lambda folder: rig_take(folder, 5, "PCM_16"))
    compare("5 min of 5 x 192 kHz, 24 bit, simulated", lambda folder: rig_take(folder, 5, "PCM_24"))
    compare("65 min of speech in 328 files, 16 kHz", read_speech)


if __name__ == "__main__":
    main()
