import shutil

import pytest

from sorilab.training.runs import train
from sorilab_projects import Project
from tests.training.corpus import add_hiss, add_takes


@pytest.fixture(scope="session")
def trained_folder(tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("trained") / "project")
    add_takes(project)
    for seed, name in enumerate(("fan", "rain", "road", "train")):
        add_hiss(project, name, seed, kind="noise")
    train(project, "soft-decision", name="svm", rows=4000)
    train(project, "soft-decision", name="baseline", decision="gaussian", rows=4000)
    return project.root


@pytest.fixture
def trained(trained_folder, tmp_path):
    """Four simulated voices, four noises, and the soft-decision models `svm` and `baseline`."""
    return Project.open(shutil.copytree(trained_folder, tmp_path / "학습 project"))
