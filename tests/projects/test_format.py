"""The format is open, and what a released Sorilab stored keeps opening."""

import shutil
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pytest

import sorilab
from sorilab.listening.counting import counted_votes
from sorilab_projects.records.base import FORMAT_VERSION, KINDS
from sorilab_projects.records.listening import ListeningTest
from sorilab_projects.records.recordings import Recording
from tests.conftest import ROOT
from tests.projects import specimen
from tests.test_manual import blocks

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def folder(request, tmp_path):
    shutil.unpack_archive(FIXTURES / f"format-{request.param}.zip", tmp_path / "old")
    return tmp_path / "old"


def test_a_project_of_every_format_opens_whole(folder):
    project = sorilab.open(folder)
    assert ["left by a crash" in notice for notice in project.notices] == [True]
    assert sorilab.check(project) == []
    assert len(project.everything()) == len(project.files())
    ramp = sorilab.find(project, "경사 ramp")
    with project.sound(ramp) as sound:
        assert np.array_equal(sound.read(), specimen.RAMP)
    assert np.array_equal(sorilab.speech_frames(project, ramp).frames, specimen.RAMP_LABELS)
    assert [row["publishing"] for row in sorilab.list_records(project, "subjects")][:2] == [
        "refused",
        "not recorded",
    ]
    assert [thing.title for thing in sorilab.list_trash(project)] == ["unwanted"]
    built, imported = project.current(ListeningTest)
    assert len(counted_votes(project, built).rows) == specimen.VOTES
    assert [row.mean for row in sorilab.listen_results(project, imported).systems] == [4.5, 1.5]
    cleaned = sorilab.open_model(project, "model").process(specimen.HISS, 16000)
    assert 0 < np.std(cleaned) < np.std(specimen.HISS) / 2


def test_the_newest_fixture_holds_every_kind():
    names = zipfile.ZipFile(FIXTURES / f"format-{FORMAT_VERSION}.zip").namelist()
    absent = {kind for kind in KINDS if f"records/{kind}/" not in names}
    assert absent == {"checkpoint", "excerpt"}  # One ends with its run, and the other is only in packs.


def test_the_format_page_alone_reads_a_project(folder):
    page = {}
    exec(next(code for _, language, code in blocks(ROOT / "docs/format.md") if language == "python"), page)
    found = page["recordings"](folder)
    rate_hz, samples, speech = found["경사 ramp"]
    assert (rate_hz, speech) == (16000, [(0, 3, "non-speech"), (3, 10, "speech")])
    assert np.array_equal(samples, specimen.RAMP)
    assert found.keys() == {one.name for one in sorilab.Project(folder).current(Recording)}


@pytest.mark.skipif(not shutil.which("h5dump"), reason="HDF5's own tools are not installed")
def test_h5dump_reads_every_file(folder, tmp_path):
    project = sorilab.open(folder)
    pack = sorilab.pack(project, tmp_path / "pack.h5", recordings=["경사 ramp"])
    for path in (*project.files(), project.layout.index, pack):
        dump = subprocess.run(
            ["h5dump", "--enable-error-stack", path], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        )
        assert (dump.returncode, dump.stderr) == (0, b""), path
