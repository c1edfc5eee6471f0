"""Every long job through the API, the command line and the window, on a usual input and on ten times it."""

import shutil
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

import sorilab
from sorilab.dsp.resampling import resample
from sorilab.labelling.open_take import OpenTake
from sorilab_devices.drivers.simulated.takes import simulate_take
from tests.benchmarks.corpora import data
from tests.benchmarks.doppler_corpus import sentences
from tests.benchmarks.measuring import SORILAB, amount, apart, command_cost, goal
from tests.benchmarks.watching import STALL_LIMIT_S, display, opened, pause, watch

SCALES = (1, 10)
UTTERANCES, ACCEPTED, RIG_TAKES, TEST_SENTENCES, VOTES = 24, 4, 8, 2, 5000


class Job(NamedTuple):
    title: str
    screen: str
    command: tuple
    call: Callable


def write_inputs(folder, scale):
    for name in ("narrow", "words", "rig"):
        (folder / name).mkdir()
    turns = sorted(data().glob("speech/train/*/*.flac"), key=lambda path: path.stem[::-1])
    for path in turns[: UTTERANCES * scale]:
        (folder / "speech" / path.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copy(path, folder / "speech" / path.parent.name)
        wide = soundfile.read(path, dtype="float32")[0]
        soundfile.write(folder / "narrow" / path.name, resample(wide, 16_000, 8000), 8000)
        words = (f"words,{n / 4},{(n + 1) / 4},word {n}" for n in range(len(wide) // 4000))
        (folder / "words" / f"{path.stem}.csv").write_text("\n".join(["tier,start_s,end_s,label", *words]))
    with soundfile.SoundFile(folder / "long.wav", "w", 192_000, 5) as joined:
        for seed, text in enumerate(sentences(RIG_TAKES * scale)):
            samples = simulate_take(text, seed=seed).samples
            soundfile.write(folder / "rig" / f"{seed}.wav", samples, 192_000)
            joined.write(samples)
    scores = np.random.default_rng(0).integers(1, 6, VOTES * scale)
    votes = (f"L{n // 250},I{n // 5 % 50},S{n % 5},{score}" for n, score in enumerate(scores))
    (folder / "votes.csv").write_text("\n".join(["listener,item,system,score", *votes]))


def jobs(project, inputs, scale):
    """A lab's week in order. What stands between two jobs prepares the next, and is not timed."""
    root, out = project.root, project.root.parent

    def job(title, screen, words, verb, *arguments, **options):
        """For a verb that takes the project first, and whose options have the names of the command's."""
        flags = [
            word
            for name, value in options.items()
            for word in (f"--{name.replace('_', '-')}", *(value if isinstance(value, list) else [value]))
        ]
        command = (*words.split(), root, *arguments, *flags)
        return Job(title, screen, command, partial(verb, project, *arguments, **options))

    def train(method, **options):
        return job(f"Train `{method}`", "train", "train", sorilab.train, method, name=method, **options)

    def apply(model, folder="speech"):
        paths = (inputs / folder, out / model)
        call = partial(sorilab.apply, model, *paths, project=project)
        return Job(f"Apply `{model}`", "train", ("apply", model, *paths, "--project", root), call)

    yield job("Import speech", "project", "import", sorilab.import_sounds, inputs / "speech")
    yield job("Export it", "project", "export", sorilab.export_sounds, out / "sounds")
    yield job("Detect speech", "label", "labels detect", sorilab.detect_speech)
    yield job("Export labels", "label", "labels export", sorilab.export_labels, out / "labels")
    yield job("Import labels", "label", "labels import", sorilab.import_labels, inputs / "words")
    for entry in sorilab.review_queue(project)[: ACCEPTED * scale]:
        OpenTake(project, entry.recording, "model").accept()
    yield job("Learn a detector", "label", "labels learn", sorilab.learn_detector)
    yield job("Check", "project", "check", sorilab.check)
    yield job("Pack", "project", "pack", sorilab.pack, out / "pack.h5")
    yield job("Back up", "project", "backup", sorilab.backup, out / "backup")
    with sorilab.open(out / "backup") as copy:
        sorilab.import_sounds(copy, sorted(data().glob("noise/train/*/*.flac"))[:: 10 // scale], kind="noise")
    yield job("Merge", "project", "merge", sorilab.merge, out / "backup")
    yield train("soft-decision")
    yield train("unet-denoise", epochs=1, epoch_steps=10)
    yield train("bandwidth-extension", epochs=1)
    yield train("long-term-prediction", rounds=3)
    yield from (apply("soft-decision"), apply("denoise"), apply("extend", "narrow"))
    yield apply("long-term-prediction")
    pair = (out / "sounds", out / "denoise")
    call = partial(sorilab.score, *pair, measures=["stoi"])
    yield Job("Score STOI", "train", ("score", *pair, "--measures", "stoi"), call)
    cases = {"noises": ["white"], "snrs_db": [0, 10], "sentences": TEST_SENTENCES * scale}
    yield job("Evaluate", "train", "evaluate", sorilab.evaluate, "soft-decision", **cases)
    design = {"systems": ["clean", "noisy", "soft-decision"], "sentence_count": TEST_SENTENCES * scale}
    yield job("Build a test", "listen", "listen new", sorilab.new_test, "test", **design)
    yield job("Write a kit", "listen", "listen kit", sorilab.write_kit, "test", out / "kit")
    yield job("Merge it", "listen", "listen merge", sorilab.merge_kit, out / "kit")
    yield job("Import votes", "results", "listen import", sorilab.import_votes, inputs / "votes.csv")
    yield job("Results", "results", "listen results", sorilab.listen_results, "votes")
    yield job("Export them", "results", "listen export", sorilab.export_results, "votes", out / "results")
    take = {"subject": "S1", "device": "simulated", "seconds": scale}
    yield job("Record (simulated)", "project", "record", sorilab.record, **take)
    pair = (inputs / "long.wav", out / "demodulated.wav")
    yield Job("Demodulate (simulated)", "project", ("demodulate", *pair), partial(sorilab.demodulate, *pair))
    sorilab.import_sounds(project, inputs / "rig", ultrasonic=(2, 3, 4, 5))
    yield train("doppler-speech", epochs=1, subjects=["rig"])


def by_api(project, week):
    for job in week:
        started_s = time.perf_counter()
        job.call()
        yield job.title, (time.perf_counter() - started_s,)


def by_command(project, week):
    for job in week:
        cost = command_cost(*SORILAB, *job.command)
        yield job.title, (cost.wall_s, cost.peak_mb)


def by_window(project, week):
    """Each job is started as its button starts it, with its screen following what it stores."""
    with opened(project) as window:
        pause(window, 3)
        for job in week:
            watch(window, partial(window.go_to, job.screen))
            yield job.title, watch(window, partial(window.workspace.run, job.title, job.call))


def go_through(face, inputs, scale):
    with tempfile.TemporaryDirectory() as scratch, sorilab.new(Path(scratch, "project")) as project:
        return dict(face(project, jobs(project, inputs, scale)))


def faces():
    found = []
    with display():
        for scale in SCALES:
            with tempfile.TemporaryDirectory() as inputs:
                write_inputs(Path(inputs), scale)
                faces = (by_api, by_command, by_window)
                found.append([apart(go_through, face, Path(inputs), scale) for face in faces])
    for title in found[0][0]:
        api, command, peak_mb, window, stall = zip(
            *([figure for face in one for figure in face[title]] for one in found), strict=True
        )
        yield {
            "Job": title,
            "API": " / ".join(map(amount, api)),
            "Command": " / ".join(map(amount, command)),
            "Its peak memory": " / ".join(amount(one, "MB") for one in peak_mb),
            "Window": " / ".join(map(amount, window)),
            "Longest stall": amount(max(stall)),
            "Goal": goal(max(stall), "s", at_most=STALL_LIMIT_S),
        }
