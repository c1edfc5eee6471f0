"""Every kind of writer, in a process that is killed or on a disk that fills.

A writer works until it is stopped, and confirms each piece of work as the product would to its user.
Its `survives` then proves, in the reopened project, that all of that is there.
"""

import itertools
import multiprocessing
import os
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress

import numpy as np

import sorilab
from sorilab.labelling import edits
from sorilab.labelling.open_take import OpenTake
from sorilab.labelling.tiers import speech_tier
from sorilab.labelling.versions import speech_frames, store_tier
from sorilab.listening.tests import sittings
from sorilab_devices.drivers.simulated.takes import simulate_take
from sorilab_devices.drivers.simulated.voices import VOICES
from sorilab_projects import Project, SorilabError
from sorilab_projects.layout import RESERVE_BYTES
from sorilab_projects.records.models import Model
from sorilab_projects.records.recordings import Recording
from sorilab_projects.records.subjects import Subject
from tests.corpus.sounds import stored_samples, write_noise
from tests.recordings import add_recording, blank_recording

FRAMES = 3000
EDITS_A_VERSION = 25
# Imported once before the writers are forked, so that kills land in their work and not in their start.
HEAVY_IMPORTS = (
    "filelock",
    "sorilab.corpus.copies",
    "sorilab.corpus.importing",
    "sorilab.listening.sitting",
    "sorilab.recording.takes",
    "sorilab.training.runs",
    "sorilab_plugins.soft_decision.engine",
)


def prepare(folder):
    """Makes `base`, the project that every round starts from, and what the writers bring into it."""
    with Project.create(folder / "base") as project:
        for number, voice in enumerate(list(VOICES)[:4]):
            made = simulate_take("A short line to read aloud.", voice, seed=number, inputs=1, rate_hz=16000)
            subject = project.add(Subject(name=voice, simulated=True))
            recording = add_recording(project, made.samples, voice, subject=subject.key, simulated=True)
            store_tier(
                project, recording, speech_tier(made.speech_frames), origin="imported", labeller="model"
            )
        sorilab.new_test(project, "test", sentence_count=4)
        add_recording(project, np.zeros(FRAMES * 160, np.int16), "long", kind="noise", split="test")
    other = Project.open(shutil.copytree(project.root, folder / "other"))
    for number in range(40):
        write_noise(folder / f"sounds/S{number % 3}/{number}.wav", number, samples=30000)
    for recording in sorilab.import_sounds(other, folder / "sounds").recordings[::4]:
        other.revise(recording, text="changed")


class Writer:
    """A kill comes up to `span_s` after fewer than `pieces` confirmations, so it meets work under way."""

    pieces, span_s, share_of_kills = 30, 0.05, 0.17

    def __init__(self, folder):
        self.folder = folder

    def set_up(self, project):
        pass

    def survives(self, project, confirmed):
        digests = {recording.digest for recording in project.current(Recording)}
        assert set(confirmed) <= digests


class Capturing(Writer):
    pieces, span_s, share_of_kills = 2, 2.5, 0.08

    def work(self, project, confirm):
        while True:
            confirm(sorilab.record(project, "S1", "simulated", 0.5).digest)

    def survives(self, project, confirmed):
        super().survives(project, confirmed)
        assert all(take.flags for take in project.current(Recording) if take.take and not take.take.check)


class Importing(Writer):
    pieces = 8

    def work(self, project, confirm):
        for path in sorted(self.folder.glob("sounds/*/*")):
            imported = sorilab.import_sounds(project, path)
            if imported.problems:
                raise SorilabError(imported.problems[0])
            confirm(imported.recordings[0].digest)


class Labelling(Writer):
    def work(self, project, confirm):
        for frame in range(0, FRAMES, 2):
            if frame % (2 * EDITS_A_VERSION) == 0:
                take = OpenTake(project, sorilab.find(project, "long"), "model")
            take.apply(edits.paint(take.tier(), frame, frame + 1, "speech", FRAMES))
            confirm(frame)
            if (frame + 2) % (2 * EDITS_A_VERSION) == 0:
                take.store()

    def survives(self, project, confirmed):
        painted = np.flatnonzero(speech_frames(project, sorilab.find(project, "long")).frames == 1).tolist()
        assert painted in (confirmed, [*confirmed, 2 * len(confirmed)])


class Training(Writer):
    pieces, span_s, share_of_kills = 2, 1.5, 0.07

    def work(self, project, confirm):
        for seed in itertools.count():
            confirm(sorilab.train(project, "soft-decision", preset="paper", rows=1000, seed=seed).id)

    def survives(self, project, confirmed):
        models = project.current(Model)
        assert set(confirmed) <= {model.id for model in models}
        assert all(project.arrays(model) for model in models)


class Voting(Writer):
    def work(self, project, confirm):
        for listener in itertools.count():
            with sorilab.sit(project, "test", f"L{listener}") as sitting:
                while sitting.stage != "done":
                    if sitting.stage == "trial":
                        vote = (sitting.code, sitting.done, 1 + (listener + sitting.done) % 5)
                        sitting.answer(vote[2])
                        confirm(vote)
                    else:
                        sitting.proceed()

    def survives(self, project, confirmed):
        sats = sittings(project, sorilab.find(project, "test").key)
        stored = [(sat.record.listener, vote.trial, vote.score) for sat in sats for vote in sat.votes]
        assert set(confirmed) <= set(stored)
        assert len(stored) <= len(confirmed) + 1


class Merging(Writer):
    def work(self, project, confirm):
        sorilab.merge(project, self.folder / "other", progress=sorilab.Progress(confirm))

    def survives(self, project, confirmed):
        sorilab.merge(project, self.folder / "other")
        assert project.current(Recording) == Project.open(self.folder / "other").current(Recording)


class Recovering(Writer):
    pieces, span_s = 1, 0.2
    SAMPLES = np.random.default_rng(0).integers(-30000, 30000, (12, 60000, 1), dtype=np.int16)

    def set_up(self, project):
        for number, samples in enumerate(self.SAMPLES):
            journal = project.journal(blank_recording(f"left {number}"))
            journal.append_samples(samples)
            journal.sync()
            journal.abandon()

    def work(self, project, confirm):
        for notice in Project.open(project.root).notices:
            if "could not be recovered yet" in notice:
                raise SorilabError(notice)

    def survives(self, project, confirmed):
        for number, samples in enumerate(self.SAMPLES):
            assert np.array_equal(stored_samples(project, sorilab.find(project, f"left {number}")), samples)


WRITERS = (Capturing, Importing, Labelling, Training, Voting, Merging, Recovering)


def _serve(writer, root, pipe):
    os.setpgrp()  # So that a kill takes the capture process too.
    pipe.send(("started", None))
    try:
        writer.work(Project(root), lambda piece: pipe.send(("confirmed", piece)))
    except SorilabError as error:
        pipe.send(("refused", str(error)))


def _run(writer, root, kill_after=None):
    """What the writer confirmed, the message that it ended with, and its exit code."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__, *HEAVY_IMPORTS])
    ours, theirs = context.Pipe(duplex=False)
    process = context.Process(target=_serve, args=(writer, root, theirs))
    process.start()
    theirs.close()
    said = [ours.recv()]
    with suppress(EOFError):
        if kill_after is not None:
            pieces, delay_s = kill_after
            while len(said) <= pieces:
                said.append(ours.recv())
            deadline = time.monotonic() + delay_s
            while (left_s := deadline - time.monotonic()) > 0 and ours.poll(left_s):
                said.append(ours.recv())
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        while True:
            said.append(ours.recv())
    process.join()
    confirmed = [piece for kind, piece in said if kind == "confirmed"]
    return confirmed, next((text for kind, text in said if kind == "refused"), ""), process.exitcode


def _verify(writer, root, confirmed):
    for _ in range(100):  # A killed capture process takes a moment to let go of its lock.
        project = Project.open(root)
        if not any(project.layout.work.iterdir()):
            break
        time.sleep(0.05)
    assert {path.suffix for path in root.rglob("*") if path.is_file()} == {".h5"}
    assert sorilab.check(project) == []
    assert {path.name for path in Project(writer.folder / "base").files()} <= {
        path.name for path in project.files()
    }
    writer.survives(project, confirmed)


def kill(writer, root, rng):
    """One round. Returns how much had been confirmed, and whether the kill came before the work's end."""
    writer.set_up(Project(shutil.copytree(writer.folder / "base", root)))
    confirmed, message, code = _run(
        writer, root, (rng.integers(writer.pieces), rng.uniform(0, writer.span_s))
    )
    assert (message, code) in (("", 0), ("", -signal.SIGKILL))
    _verify(writer, root, confirmed)
    shutil.rmtree(root)
    return len(confirmed), code != 0


@contextmanager
def small_disk(folder):
    """Mounts 32 MB on the folder, which only root may do. Yields whether it could."""
    folder.mkdir()
    mounted = (
        subprocess.run(
            ["mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", folder], capture_output=True
        ).returncode
        == 0
    )
    try:
        yield mounted
    finally:
        if mounted:
            subprocess.run(["umount", "--lazy", folder], check=True)


def fill(writer, disk, rng):
    """One round on a disk with no room, or a little. Returns how much had been confirmed."""
    root = shutil.copytree(writer.folder / "base", disk / "project")
    writer.set_up(Project(root))
    room = int(rng.choice([0, 20_000, RESERVE_BYTES + rng.integers(300_000)]))
    (disk / "ballast").write_bytes(bytes(shutil.disk_usage(disk).free - room))
    confirmed, message, code = _run(writer, root)
    assert code == 0
    # Recovery frees each journal as it goes, so a little room can be enough for all of it.
    assert "full" in message or (not message and room > RESERVE_BYTES and isinstance(writer, Recovering)), (
        message
    )
    (disk / "ballast").unlink()
    _verify(writer, root, confirmed)
    shutil.rmtree(root)
    return len(confirmed)
