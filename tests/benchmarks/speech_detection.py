"""The detector beside Silero VAD on TEN VAD's test set, which nothing shipped was fitted or chosen on."""

import sys
import tempfile
from contextlib import contextmanager
from functools import cache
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
from tests.benchmarks.corpora import data
from tests.benchmarks.measuring import SORILAB, alone, amount, best_of, cpu_s, goal, seconds, timed, versus
from tests.recordings import add_recording

MINUTE_SAMPLES = 960_000
GOALS = {"Frame error": (6.7, "%"), "Boundary error": (20, "ms"), "Frame error in noise": (9.5, "%")}
SILERO_SCRIPT = (
    "import sys, soundfile, torch, silero_vad as s;"
    "sound = torch.from_numpy(soundfile.read(sys.argv[1], dtype='float32')[0]);"
    "s.get_speech_timestamps(sound, s.load_silero_vad())"
)

silero = cache(load_silero_vad)


def accuracy():
    clean, truths = zip(*ten_clips(), strict=True)
    rng = np.random.default_rng(0)
    noisy = [in_white_noise(samples, truth, rng) for samples, truth in zip(clean, truths, strict=True)]
    for name, detect in (
        ("Silero, probability over 0.5", silero_frames),
        ("Silero, `get_speech_timestamps`", silero_segments),
        ("Sorilab", pre_labels),
    ):
        found = list(map(detect, clean))
        distances_ms, boundaries = boundary_distances_ms(found, truths)
        errors = (
            error_percent(found, truths),
            np.median(distances_ms),
            error_percent(map(detect, noisy), truths),
        )
        figures = list(zip(GOALS.items(), errors, strict=True))
        yield {
            "Detector": name,
            **{heading: amount(round(error, 1), unit) for (heading, (_, unit)), error in figures},
            "Boundaries within 20 ms": f"{np.mean(distances_ms <= 20):.0%}".replace("%", " %"),
            "Boundaries found": f"{boundaries} for {len(distances_ms)}",
        }
    yield {"Detector": "Goal"} | {
        title: goal(error, unit, at_most=most) for (title, (most, unit)), error in figures
    }


def speed():
    paths = sorted((data() / "speech/test").glob("*/*.flac"))
    speech = np.concatenate([soundfile.read(path, dtype="int16")[0] for path in paths])
    floats = speech[: 2 * MINUTE_SAMPLES] / np.float32(2**15)
    rig = np.tile((resample(floats[:MINUTE_SAMPLES], 16000, 192000) * 2**14).astype(np.int16)[:, None], 5)
    channels = [Channel(name="mic"), *(Channel(name=name, sensor="ultrasonic") for name in "abcd")]
    with new_project() as project:
        add_recording(project, soundfile.read(paths[0], dtype="int16")[0])
        ours_s, theirs_s = best_of(
            3,
            lambda: seconds(*SORILAB, "labels", "detect", project.root, "--again"),
            lambda: seconds(sys.executable, "-c", SILERO_SCRIPT, paths[0]),
        )
        yield versus("One short file, as a whole command", ours_s, "a Silero script", theirs_s, at_least=2)
        detect_speech(project, again=True)
        silero_frames(floats[:160_000])
        take = add_recording(project, speech[: len(floats)])
        ours_s, theirs_s = cpu_s(detect_speech, project, [take]), cpu_s(silero_frames, floats)
        yield versus("2 minutes at 16 kHz", ours_s, "Silero", theirs_s, at_least=2)
        for work, take in (
            ("6 minutes at 16 kHz", add_recording(project, speech[: 6 * MINUTE_SAMPLES])),
            ("60 minutes at 16 kHz", add_recording(project, np.resize(speech, 60 * MINUTE_SAMPLES))),
            ("A minute of 5 × 192 kHz", add_recording(project, rig, rate_hz=192000, channels=channels)),
        ):
            times = take.duration_s / cpu_s(detect_speech, project, [take])
            yield alone(f"{work}, against real time", times, "×", at_least=100)


def learning():
    thirds = [
        (samples[third * 160_000 :][:160_000], turns[third * 1000 :][:1000])
        for samples, turns in map(meeting, sorted((data() / "vad/ami").glob("dev*.flac")))
        for third in range(3)
    ]
    for title, clips in (("TEN's clips", ten_clips()), ("Two AMI meetings, labelled by whole turns", thirds)):
        with new_project() as project:
            for number, (samples, truth) in enumerate(clips):
                take = add_recording(project, samples, f"take {number}")
                store_tier(project, take, speech_tier(truth), origin="imported", labeller="corpus")
            lesson, spent_s = timed(learn_detector, project)
        yield {
            "Labels": title,
            "Takes": len(lesson.takes),
            "Built in": f"{100 * lesson.error_before:.1f} %",
            "Taught": f"{100 * lesson.error_after:.1f} %",
            "Time": amount(spent_s),
        }


@contextmanager
def new_project():
    with (
        tempfile.TemporaryDirectory() as folder,
        threadpool_limits(1),
        Project.create(Path(folder, "lab")) as project,
    ):
        yield project


def frames_of(spans_s, count):
    """A frame is speech if its middle is."""
    middles = (np.arange(count) + 0.5) / 100
    return sum(((start <= middles) & (middles < end) for start, end in spans_s), np.zeros(count)) > 0


def ten_clips():
    for path in sorted((data() / "vad/ten").glob("*.wav")):
        samples = soundfile.read(path, dtype="float32")[0]
        rows = np.array(path.with_suffix(".scv").read_text().strip().split(",")[1:], float).reshape(-1, 3)
        yield samples, frames_of(rows[rows[:, 2] == 1, :2], len(samples) // 160)


def in_white_noise(samples, truth, rng):
    """5 dB under the power of the labelled speech."""
    level = samples[: len(truth) * 160].reshape(-1, 160)[truth].std()
    return (samples + rng.normal(0, level * 10 ** (-5 / 20), len(samples))).astype(np.float32)


def pre_labels(samples):
    with new_project() as project:
        take = add_recording(project, samples)
        detect_speech(project, [take])
        return speech_frames(project, take).frames == 1


def silero_frames(samples):
    chances = silero().audio_forward(torch.from_numpy(samples), 16000).numpy().ravel()
    return chances[(np.arange(len(samples) // 160) * 160 + 80) // 512] > 0.5


def silero_segments(samples):
    found = get_speech_timestamps(torch.from_numpy(samples), silero())
    return frames_of([(one["start"] / 16000, one["end"] / 16000) for one in found], len(samples) // 160)


def error_percent(found, truths):
    return 100 * np.mean(np.concatenate(list(found)) != np.concatenate(truths))


def boundary_distances_ms(found, truths):
    """From each true boundary to the nearest found one of its kind; and how many were found."""
    distances_ms, boundaries = [], 0
    for ours, truth in zip(found, truths, strict=True):
        for kind in (1, -1):
            at, true_at = (np.flatnonzero(np.diff(one.astype(int)) == kind) for one in (ours, truth))
            distances_ms += [10 * np.abs(at - frame).min() if len(at) else np.inf for frame in true_at]
            boundaries += len(at)
    return np.array(distances_ms), boundaries
