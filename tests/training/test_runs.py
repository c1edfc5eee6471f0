import subprocess
import sys

import numpy as np
import pytest

from sorilab.corpus.lookup import named
from sorilab.labelling.versions import speech_versions
from sorilab.progress import Cancelled, Point, Progress
from sorilab.training import checkpoints
from sorilab.training.checkpoints import unfinished_runs
from sorilab.training.figures import stored_figures
from sorilab.training.models import export_model, import_model, open_model
from sorilab.training.runs import resume, train
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.models import Checkpoint, Model
from sorilab_projects.records.subjects import Consent, Subject
from sorilab_projects.verification import problems
from tests.training.corpus import TEXTS, VOICES, add_takes, spoken

CRASH = """
import os, sys
from sorilab import Progress, Project
from sorilab.training import checkpoints
from sorilab.training.runs import train
from sorilab_projects.records.models import Checkpoint

checkpoints.EVERY_S = 0
project = Project.open(sys.argv[1])
die = Progress(lambda update: project.current(Checkpoint) and os._exit(9))
train(project, "soft-decision", name="crashed", rows=8000, progress=die)
"""


def weights(project, model):
    return open_model(project, model).weights["coefficients"]


def stop_after_a_checkpoint(project, monkeypatch, during=lambda: None):
    def stop(update):
        if project.current(Checkpoint):
            during()
            raise Cancelled

    monkeypatch.setattr(checkpoints, "EVERY_S", 0)
    with pytest.raises(Cancelled):
        train(project, "soft-decision", name="stopped", rows=8000, progress=Progress(stop))


def test_a_model_records_what_it_was_made_from(trained):
    model = named(trained, Model, "svm")
    used = {version.id for key, version in speech_versions(trained).items() if key in model.trained_on}
    assert len(used) == 9
    assert set(model.made_from) == used | set(model.trained_on)
    assert (model.settings["rows"], model.seed, model.simulated, len(model.speakers)) == (4000, 0, True, 3)
    assert [figure.title for figure in stored_figures(trained, model)] == [
        "Learning curve (simulated)",
        "Calibration (simulated)",
        "ROC (simulated)",
    ]
    assert problems(trained, lambda done: None) == []


def test_the_same_seed_and_data_give_the_same_model_in_any_project(tmp_path):
    found = []
    for name, voices, seed in (("a", VOICES, 0), ("b", VOICES[::-1], 0), ("c", VOICES, 1)):
        add_takes(project := Project.create(tmp_path / name), voices)
        found.append(weights(project, train(project, "soft-decision", rows=1000, seed=seed)))
    assert np.array_equal(found[0], found[1])
    assert not np.array_equal(found[0], found[2])


def test_models_get_distinct_names_and_a_taken_one_is_refused(trained):
    names = [
        train(trained, "soft-decision", preset="paper", decision="gaussian", rows=1000).name for _ in "12"
    ]
    assert names == ["soft-decision-paper-gaussian", "soft-decision-paper-gaussian-2"]
    with pytest.raises(SorilabError, match="taken"):
        train(trained, "soft-decision", name="SVM")


def test_a_spent_time_budget_still_gives_a_model(trained):
    updates = []
    model = train(trained, "soft-decision", minutes=1e-9, progress=Progress(updates.append))
    assert 0 < model.scores["rows"] < 1000
    assert any(isinstance(update, Point) for update in updates)


def test_a_crashed_run_resumes_to_the_model_that_it_would_have_been(trained):
    assert subprocess.run([sys.executable, "-c", CRASH, trained.root], check=False).returncode == 9
    project = Project.open(trained.root)
    assert [run.name for run in unfinished_runs(project)] == ["crashed"]
    resumed = resume(project, "crashed")
    assert np.array_equal(
        weights(project, resumed), weights(project, train(project, "soft-decision", rows=8000))
    )
    assert project.versions(Checkpoint) == []
    assert not list(project.layout.work.iterdir())


def test_a_live_run_is_not_offered_for_resuming(trained, monkeypatch):
    offered = []
    stop_after_a_checkpoint(trained, monkeypatch, lambda: offered.append(unfinished_runs(trained)))
    assert offered == [[]]
    assert len(unfinished_runs(trained)) == 1


def test_a_run_does_not_resume_on_a_subject_who_has_since_refused(trained, monkeypatch):
    stop_after_a_checkpoint(trained, monkeypatch)
    subject = trained.latest(Subject, unfinished_runs(trained)[0].speakers[0])
    trained.revise(subject, consent=Consent(training="refused"))
    with pytest.raises(SorilabError, match="refused training"):
        resume(trained, "stopped")


def test_fine_tuning_starts_from_the_model_and_inherits_what_it_saw(trained):
    first = named(trained, Model, "svm")
    tuned = train(trained, "soft-decision", start_from="svm", subjects=first.speakers[:1], cost=1e-9)
    assert tuned.settings["rows"] == 4000
    assert set(tuned.speakers) == set(first.speakers)
    assert first.id in tuned.made_from
    np.testing.assert_allclose(weights(trained, tuned), weights(trained, first), atol=0.01)


def test_an_exported_model_gives_the_same_sound_as_a_file_and_in_another_project(trained, project, tmp_path):
    speech = spoken(TEXTS[0], VOICES[0])[0]
    expected = open_model(trained, "svm").process(speech, 16000)
    trained.revise(named(trained, Model, "svm"), name="renamed")
    file = export_model(trained, "renamed", tmp_path / "모델")
    imported = import_model(project, file)
    assert (imported.name, imported.simulated) == ("renamed", True)
    for model in (open_model(None, file), open_model(project, "renamed")):
        np.testing.assert_array_equal(model.process(speech, 16000), expected)
    assert problems(project, lambda done: None) == []
    with pytest.raises(SorilabError, match="already"):
        import_model(project, file)


@pytest.mark.parametrize("content", [b"", b"not HDF5", None])
def test_a_file_that_is_no_model_changes_nothing(project, tmp_path, content):
    file = tmp_path / "model.h5"
    file.write_bytes(next(project.layout.records.rglob("*.h5")).read_bytes() if content is None else content)
    with pytest.raises(SorilabError, match="not a model"):
        import_model(project, file)
    assert project.current(Model) == []
