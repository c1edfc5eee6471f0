"""Makes the tiny, simulated project that is kept as a format version's fixture.

Run `python -m tests.projects.specimen` once for a new format version. A released one's is never made again.
"""

import shutil
import tempfile
from pathlib import Path

import numpy as np

import sorilab
from sorilab.labelling.tiers import speech_tier
from sorilab.labelling.versions import store_tier
from sorilab.recording.prompts import shipped_prompts
from sorilab_devices.drivers.simulated.takes import simulate_take
from sorilab_devices.drivers.simulated.voices import VOICES
from sorilab_projects.records.base import FORMAT_VERSION
from sorilab_projects.records.checklists import Reference
from sorilab_projects.records.housekeeping import Dispatch
from sorilab_projects.records.rigs import RigCheck
from sorilab_projects.records.sessions import Skip
from sorilab_projects.records.subjects import Subject
from tests.recordings import add_recording, blank_recording

RAMP = np.arange(-1600, 1600, dtype=np.int32).reshape(-1, 2) << 8
RAMP_LABELS = np.int8([0] * 3 + [1] * 7)
HISS = np.random.default_rng(0).normal(0, 0.01, 16000).astype(np.float32)
VOTES = 4


def fill(project, scratch):
    for number, voice in enumerate(list(VOICES)[:4]):
        made = simulate_take("Read a line.", voice, seed=number, inputs=1, rate_hz=8000)
        subject = project.add(Subject(name=f"S{number}", simulated=True))
        samples = (made.samples >> 16).astype(np.int16)
        add_recording(project, samples, voice, rate_hz=8000, subject=subject.key, simulated=True)
    sorilab.edit_subject(project, "S0", publishing="refused")
    sorilab.detect_speech(project)
    sorilab.plan_double_labelling(project, 0.5)
    model = sorilab.train(project, "soft-decision", preset="paper", name="model", rows=1000)
    sorilab.evaluate(project, model, snrs_db=[5], sentences=1, measures=["si_sdr_db"])
    test = sorilab.new_test(project, "built", systems=["clean", "noisy"], sentence_count=1, practice=0)
    sorilab.simulate_listeners(project, test, 2, {})
    sorilab.measure_stimuli(project, test, keys=["si_sdr_db"])
    sorilab.write_kit(project, test, scratch / "kit", listeners=1)
    (scratch / "votes.csv").write_text("listener,item,system,score\n1,x,A,5\n2,x,A,4\n1,x,B,1\n2,x,B,2\n")
    sorilab.import_votes(project, scratch / "votes.csv", name="imported")

    take = sorilab.record(project, "S1", "simulated", 0.05, rig="paper")
    project.add(Skip(session=take.take.session, prompt="0001", reason="hard to say"))
    levels = (-20.0,) * 4
    project.add(Reference(subject=take.subject, rig="paper", levels_db=levels, simulated=True))
    found = {"room_noise_dbfs": -70, "levels_db": levels, "fell": (1, 2, 3, 4), "problems": ()}
    project.add(RigCheck(session=take.take.session, rig=take.take.rig, simulated=True, **found))
    shipped_prompts(project, "korean")
    ramp = add_recording(project, RAMP, "ramp", encoding="PCM_24", simulated=True)
    store_tier(project, ramp, speech_tier(RAMP_LABELS), origin="imported", labeller="model")
    sorilab.edit_recordings(project, [ramp], name="경사 ramp")
    sorilab.delete(project, [add_recording(project, RAMP, "unwanted", simulated=True)])
    sorilab.erase(project, [project.add(Subject(name="gone"))])
    project.add(Dispatch(purpose="back-up", destination="E:/back-up"))
    journal = project.journal(blank_recording("left by a crash", 2, "int32", simulated=True))
    journal.append_samples(RAMP)
    journal.abandon()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, sorilab.new(Path(scratch, "specimen")) as project:
        fill(project, Path(scratch))
        project.close()
        shutil.make_archive(Path(__file__).parent / f"fixtures/format-{FORMAT_VERSION}", "zip", project.root)
