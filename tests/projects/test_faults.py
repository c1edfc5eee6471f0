import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import sorilab
from sorilab_projects import Project
from sorilab_projects.records.recordings import Recording
from tests import faults
from tests.corpus.sounds import write_noise
from tests.projects.test_journal import start_take
from tests.recordings import add_recording

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the faults are made with Linux's tools")


@pytest.fixture(scope="module", params=faults.WRITERS, ids=lambda kind: kind.__name__)
def writer(request, material):
    return request.param(material)


@pytest.fixture(scope="module")
def material(tmp_path_factory):
    faults.prepare(folder := tmp_path_factory.mktemp("faults"))
    return folder


@pytest.fixture
def disk(tmp_path):
    with faults.small_disk(tmp_path / "disk") as mounted:
        if not mounted:
            pytest.skip("only root can mount a small disk")
        yield tmp_path / "disk"


def test_a_kill_loses_nothing_that_was_confirmed(writer, tmp_path):
    rng = np.random.default_rng(1)
    for _ in range(2):
        faults.kill(writer, tmp_path / "project", rng)


def test_a_full_disk_gets_a_message_and_loses_nothing(writer, disk):
    rng = np.random.default_rng(4)
    for _ in range(2):
        faults.fill(writer, disk, rng)


def test_a_read_only_folder_opens_for_reading(disk, tmp_path, cli):
    recording = add_recording(project := Project.create(disk / "project"))
    start_take(project).abandon()
    subprocess.run(["mount", "-o", "remount,ro", disk], check=True)
    assert not os.access(project.root, os.W_OK)
    assert Project.open(project.root).current(Recording) == [recording]
    assert len(sorilab.export_sounds(project, tmp_path / "out").files) == 1
    cli("check", project.root)
    assert "Read-only" in cli.error("edit", project.root, "take", "--text", "new")


def test_several_programs_write_at_once(project, tmp_path, cli):
    for number in range(60):
        write_noise(tmp_path / f"S{number % 3}/{number}.wav", number)
    journal = start_take(project)
    with ThreadPoolExecutor(3) as pool:
        imports = [pool.submit(cli, "import", project.root, tmp_path / f"S{number}") for number in range(3)]
        while not all(job.done() for job in imports):
            Project.open(project.root)
    assert all("Imported 20" in job.result() for job in imports)
    journal.end()
    assert not project.seal(Recording, journal.record.id).recovered
    assert len(project.current(Recording)) == 61
    assert sorilab.check(project) == []
