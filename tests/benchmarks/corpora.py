"""What the benchmarks work on. Projects are kept in the system's temporary folder for the next run."""

import itertools
import os
import shutil
import tempfile
from pathlib import Path

import numpy as np

import sorilab
from sorilab.labelling.tiers import speech_tier
from sorilab.labelling.versions import store_tier
from sorilab.recording.profiles import RIGS
from sorilab.recording.saving import check_recording, draft_take
from sorilab.recording.sessions import new_session
from sorilab_devices.drivers.simulated.takes import simulate_take
from sorilab_projects import Project
from sorilab_projects.records.base import FORMAT_VERSION, new_id
from sorilab_projects.records.sessions import Take
from sorilab_projects.records.subjects import Subject
from tests.corpus.sounds import write_noise

SENTENCE = "The quick river carried a paper boat under the old stone bridge."
TAKES_A_SESSION = 1000
SEEDS = itertools.count()


def data():
    """The folder of real speech, noise, labels and ratings."""
    return Path(os.environ["SORILAB_TEST_DATA"])


def kept(name, fill):
    """The project that `fill(project)` makes. It is shared, so a benchmark that writes works on a copy."""
    root = Path(tempfile.gettempdir(), f"sorilab-benchmark-{FORMAT_VERSION}-{name}")
    if not (root / "complete").exists():
        shutil.rmtree(root, ignore_errors=True)
        with Project.create(root) as project:
            fill(project)
            project.update_index(always=True)
        (root / "complete").touch()
    return Project.open(root)


def lab():
    """The real speech and noise, on their training and test sides, and pre-labelled."""

    def fill(project):
        for kind in ("speech", "noise"):
            for split in ("train", "test"):
                sorilab.import_sounds(project, data() / kind / split, kind=kind, split=split)
        sorilab.detect_speech(project)

    return kept("lab", fill)


def new_file(project):
    """Five seconds of sound that the project lacks, written beside it."""
    write_noise(path := project.root.parent / "S0" / "new.wav", next(SEEDS), samples=80000)
    return path


def project_of(takes):
    """A project whose takes have all the fields of real ones and a label tier each, but few samples."""
    return kept(takes, lambda project: add_takes(project, takes))


def add_takes(project, takes):
    rig, sound = RIGS.find("doppler"), simulate_take(SENTENCE)
    with tempfile.TemporaryDirectory() as folder:
        for number in range(takes):
            if number % TAKES_A_SESSION == 0:
                subject = project.add(Subject(name=f"S{number // TAKES_A_SESSION}", simulated=True))
                session = project.add(new_session(project, subject, rig))
                scratch = Project.create(Path(folder, str(number)))
                draft = draft_take(session, Take(session=session.key, rig=rig, driver="simulated"), SENTENCE)
                checked = check_recording(scratch, scratch.add(draft, sound=[sound.samples]))
            fresh = new_id()
            take = draft.replace(
                id=fresh, key=fresh, name=f"{session.name}_{number:05}", flags=(), take=checked.take
            )
            stored = project.add(take, sound=[sound.samples[:1920] + number])
            store_tier(
                project,
                stored,
                speech_tier(np.ones(1, np.int8)),
                origin="corrected",
                labeller="model",
                heads=[],
            )
