"""The pre-labeller beside Silero VAD on TEN VAD's test set, which nothing shipped was fitted or chosen on.

SORILAB_TEST_DATA=... python -m tests.benchmarks.speech_detection [accuracy] [speed] [learning]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile
import torch
from silero_vad import get_speech_timestamps, load_silero_vad
from threadpoolctl import threadpool_limits

from sorilab.dsp.resampling import resample
from sorilab.labelling.learning import learn_detector
from sorilab.labelling.prelabelling import detect_speech
from sorilab.labelling.tiers import speech_tier
from sorilab.labelling.versions import speech_frames, store_tier
from sorilab_plugins.speech_detection.recipe.material import meeting
from sorilab_projects import Project
from sorilab_projects.records.recordings import Channel
from tests.recordings import add_recording

DATA = Path(os.environ["SORILAB_TEST_DATA"])
SILERO = load_silero_vad()
SILERO_SCRIPT = (
    "import sys, soundfile, torch, silero_vad as s;"
    "sound = torch.from_numpy(soundfile.read(sys.argv[1], dtype='float32')[0]);"
    "s.get_speech_timestamps(sound, s.load_silero_vad())"
)


def frames_of(spans_s, count):
    """A frame is speech if its middle is."""
    middles = (np.arange(count) + 0.5) / 100
    return sum(((start <= middles) & (middles < end) for start, end in spans_s), np.zeros(count)) > 0


def ten_clips():
    for path in sorted((DATA / "vad/ten").glob("*.wav")):
        samples = soundfile.read(path, dtype="float32")[0]
        rows = np.array(path.with_suffix(".scv").read_text().strip().split(",")[1:], float).reshape(-1, 3)
        yield samples, frames_of(rows[rows[:, 2] == 1, :2], len(samples) // 160)


def in_white_noise(samples, truth, rng):
    """5 dB under the power of the labelled speech."""
    level = samples[: len(truth) * 160].reshape(-1, 160)[truth].std()
    return (samples + rng.normal(0, level * 10 ** (-5 / 20), len(samples))).astype(np.float32)


def silero_frames(samples):
    chances = SILERO.audio_forward(torch.from_numpy(samples), 16000).numpy().ravel()
    return chances[(np.arange(len(samples) // 160) * 160 + 80) // 512] > 0.5


def silero_segments(samples):
    found = get_speech_timestamps(torch.from_numpy(samples), SILERO)
    return frames_of([(one["start"] / 16000, one["end"] / 16000) for one in found], len(samples) // 160)


def scores(found, truths):
    """Frame error in %, the median ms from a true boundary to the nearest found of its kind, and counts."""
    distances_ms, boundaries = [], 0
    for ours, truth in zip(found, truths, strict=True):
        for kind in (1, -1):
            at, true_at = (np.flatnonzero(np.diff(one.astype(int)) == kind) for one in (ours, truth))
            distances_ms += [10 * np.abs(at - frame).min() if len(at) else np.inf for frame in true_at]
            boundaries += len(at)
    error = 100 * np.mean(np.concatenate(found) != np.concatenate(truths))
    return f"{error:5.1f} %  {np.median(distances_ms):3.0f} ms  {boundaries:4}/{len(distances_ms)} boundaries"


def accuracy(folder):
    project = Project.create(folder / "accuracy")

    def sorilab(samples):
        take = add_recording(project, samples)
        detect_speech(project, [take])
        return speech_frames(project, take).frames == 1

    clean, truths = zip(*ten_clips(), strict=True)
    rng = np.random.default_rng(0)
    noisy = [in_white_noise(samples, truth, rng) for samples, truth in zip(clean, truths, strict=True)]
    for title, clips in (("as recorded", clean), ("in 5 dB white noise", noisy)):
        print(title)
        for detect in (sorilab, silero_frames, silero_segments):
            print(f"  {detect.__name__:16}", scores([detect(samples) for samples in clips], truths))


def speed(folder):
    """CPU time on one thread. Ours includes reading the project and storing the labels."""
    paths = sorted((DATA / "speech/test").glob("*/*.flac"))
    speech = np.concatenate([soundfile.read(path, dtype="float32")[0] for path in paths])
    project = Project.create(folder / "speed")

    def report(title, seconds, work):
        started = time.process_time()
        work()
        print(f"{title:36}{seconds / (time.process_time() - started):6.0f} x real time")

    detect_speech(project, [add_recording(project, speech[:16000])])
    for minutes in (6, 60):
        take = add_recording(project, (np.resize(speech, minutes * 960_000) * 32767).astype(np.int16))
        report(
            f"sorilab, {minutes} min at 16 kHz",
            60 * minutes,
            lambda take=take: detect_speech(project, [take]),
        )
    channels = [Channel(name="mic"), *(Channel(name=name, sensor="ultrasonic") for name in "abcd")]
    rig = np.tile((resample(speech[:960_000], 16000, 192000) * 32767).astype(np.int16)[:, None], 5)
    take = add_recording(project, rig, rate_hz=192000, channels=channels)
    report("sorilab, 1 min of 5 x 192 kHz", 60, lambda: detect_speech(project, [take]))
    silero_frames(speech[:160_000])
    report("Silero, 2 min in memory", 120, lambda: silero_frames(speech[:1_920_000]))

    short = Project.create(folder / "short")
    add_recording(short, soundfile.read(paths[0], dtype="int16")[0])
    for title, command in (
        ("labels detect, one short file", ["-m", "sorilab", "labels", "detect", short.root]),
        ("a Silero script, the same file", ["-c", SILERO_SCRIPT, paths[0]]),
    ):
        before = sum(os.times()[2:4])
        subprocess.run([sys.executable, *command], check=True, capture_output=True)
        print(f"{title:36}{sum(os.times()[2:4]) - before:6.2f} s")


def learning(folder):
    meetings = map(meeting, sorted((DATA / "vad/ami").glob("dev*.flac")))
    thirds = [
        (samples[third * 160_000 :][:160_000], turns[third * 1000 :][:1000])
        for samples, turns in meetings
        for third in range(3)
    ]
    for title, clips in (("TEN", ten_clips()), ("AMI", thirds)):
        project = Project.create(folder / title)
        for number, (samples, truth) in enumerate(clips):
            take = add_recording(project, samples, f"{title} {number}")
            store_tier(project, take, speech_tier(truth), origin="imported", labeller=title)
        started = time.process_time()
        print(title, learn_detector(project).summary(), f"({time.process_time() - started:.0f} s of CPU)")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, speed, learning)}
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        for name in sys.argv[1:] or parts:
            parts[name](Path(scratch))
