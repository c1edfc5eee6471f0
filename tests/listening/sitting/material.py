"""Small projects to build tests in."""

import numpy as np
import soundfile

from sorilab.corpus.voice import read_voice
from sorilab.listening.stimuli import read_sounds
from sorilab_projects.records.listening import Stimulus
from sorilab_projects.records.subjects import Subject
from tests.recordings import add_recording

METHODS = ["mos", "ab", "abx", "cmos", "dmos", "p835", "mushra"]


def utterance(seed, seconds=0.4, rate_hz=16_000):
    """A vowel-like sound that swells and dies away."""
    rng, time_s = np.random.default_rng(seed), np.arange(round(seconds * rate_hz)) / rate_hz
    phase = 2 * np.pi * np.cumsum(rng.uniform(100, 220) * (1 + 0.3 * time_s / seconds)) / rate_hz
    vowel = sum(np.sin(k * phase + rng.uniform(0, 6)) / k for k in range(1, 25))
    return (rng.uniform(0.02, 0.2) * vowel * np.hanning(len(time_s))).astype(np.float32)


def add_speech(project, talkers=2, each=2, seconds=0.4, rate_hz=16_000):
    recordings = []
    for talker in range(talkers):
        subject = project.add(Subject(name=f"talker{talker}", sex=("female", "male")[talker % 2]))
        for number in range(each):
            samples, name = utterance(10 * talker + number, seconds, rate_hz), f"sentence{talker}{number}"
            recordings.append(add_recording(project, samples, name, subject=subject.key, rate_hz=rate_hz))
    return recordings


def write_outputs(project, recordings, folder, change=lambda samples: samples):
    """An outside system's folder, and its spec."""
    folder.mkdir()
    for recording in recordings:
        samples = change(read_voice(project, recording))
        soundfile.write(folder / f"{recording.name}.wav", samples, recording.rate_hz, "FLOAT")
    return f"folder:{folder}"


def key_of(project, test):
    return {row.id: row for row in project.rows(test, "stimuli", Stimulus)}


def sounds_of(project, test, sentence=0):
    """One sentence's samples by system and condition."""
    sounds, key = read_sounds(project, test.sentences[sentence].stimuli)[0], key_of(project, test)
    return {(key[name].system, key[name].condition): samples for name, samples in sounds.items()}


def answer_all(sitting, choose=None, most=10**6):
    """Sits on for up to `most` answers; by default gives each scale's first one."""
    while sitting.stage != "done" and most:
        if sitting.stage != "trial":
            sitting.proceed()
            continue
        count = len(sitting.trial.clips.split()) if sitting.method == "mushra" else 1
        sitting.answer(choose(sitting) if choose else [next(iter(sitting.scale.labels))] * count)
        most -= 1
