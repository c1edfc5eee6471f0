"""The folder in which the manual's examples run: every file that they speak of, small and simulated."""

import shutil

import numpy as np
import openpyxl
import soundfile

import sorilab
from sorilab.dsp.mixing import mix
from sorilab.dsp.resampling import resample
from sorilab_devices.drivers.simulated.takes import simulate_take
from tests.corpus.sounds import write_noise
from tests.training.corpus import TEXTS, VOICES, spoken


def fill(folder):
    _write_sounds(folder)
    _write_tables(folder)
    (folder / "second-disk").mkdir()
    with sorilab.new(folder / "lab") as project:
        sorilab.import_sounds(project, folder / "speech")
        sorilab.import_sounds(project, folder / "noise", kind="noise")
        sorilab.import_sounds(project, folder / "takes", subject="S01", ultrasonic=[2, 3, 4, 5])
        sorilab.import_labels(project, folder / "aligned", speech_tier="words")
        sorilab.detect_speech(project)
        sorilab.train(project, "soft-decision", name="ours", rows=2000)
        choices = {"noises": ["white"], "snrs_db": [5], "sentence_count": 2}
        test = sorilab.new_test(project, "friday", systems=["clean", "noisy", "ours"], **choices)
        sorilab.simulate_listeners(project, test, 3, {})


def _write(path, samples, rate_hz=16000):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, rate_hz)


def _write_sounds(folder):
    for place, voice in enumerate(VOICES, 1):
        for number, text in enumerate(TEXTS, 1):
            side = "test" if place == len(VOICES) else "train"
            _write(folder / f"speech/{side}/S{place}/take-{place}{number}.wav", spoken(text, voice)[0])
        write_noise(folder / f"noise/hiss/hiss{place}0.wav", place, samples=32000)
    clean = spoken(TEXTS[0], VOICES[0])[0]
    _write(folder / "clean.wav", clean)
    _write(folder / "noisy.wav", mix(clean, np.random.default_rng(0).standard_normal(len(clean)), 10, 16000))
    _write(folder / "call.wav", resample(clean, 16000, 8000), 8000)
    for text in ("Red kite", "Nine ships", "Strong tea", "Warm wind"):
        _write(folder / f"takes/{text}.wav", simulate_take(text).samples, 192_000)
    shutil.copy(folder / "takes/Red kite.wav", folder / "take.wav")
    for seed, suffix in enumerate(("mic", "u1", "u2", "u3", "u4")):
        write_noise(folder / f"split-takes/one_{suffix}.wav", seed, rate_hz=192_000)


def _write_tables(folder):
    votes = (
        f"L{who},s{item},{system},{1 + (who * item + len(system)) % 5}"
        for who in range(4)
        for item in range(3)
        for system in ("opus", "amr")
    )
    (folder / "votes.csv").write_text("\n".join(["listener,item,system,score", *votes]))
    (folder / "aligned").mkdir()
    for name in ("take-11", "take-12", "take-13"):
        (folder / f"aligned/{name}.csv").write_text("tier,start,end,label\nwords,0.3,1.9,words\n")
    book = openpyxl.Workbook()
    for text in ("text", *TEXTS):
        book.active.append([text])
    book.save(folder / "sentences.xlsx")
