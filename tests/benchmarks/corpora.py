"""Projects of many takes, and timing a command in a process of its own."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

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

SORILAB = (sys.executable, "-m", "sorilab")
SENTENCE = "The quick river carried a paper boat under the old stone bridge."
TAKES_A_SESSION = 1000


def project_of(takes):
    """A project whose takes have all the fields of real ones and a label tier each, but few samples.

    It is kept in the system's temporary folder for the next run.
    """
    root = Path(tempfile.gettempdir(), f"sorilab-benchmark-{FORMAT_VERSION}-{takes}")
    if (root / "complete").exists():
        return Project.open(root)
    rig, sound = RIGS.find("doppler"), simulate_take(SENTENCE)
    with tempfile.TemporaryDirectory() as folder, Project.create(root) as project:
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
        project.update_index(always=True)
    (root / "complete").touch()
    return project


def seconds(*command, **options):
    start = time.perf_counter()
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL, **options)
    return time.perf_counter() - start


def best_of(runs, *measures):
    """The least time of each measure. They take turns, so that a busy moment hits them alike."""
    return [
        min(times) for times in zip(*([measure() for measure in measures] for _ in range(runs)), strict=True)
    ]
