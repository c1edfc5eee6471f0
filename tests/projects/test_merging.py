import shutil

import pytest

from sorilab_projects import Project
from sorilab_projects.merging import merge
from sorilab_projects.records.recordings import Recording
from tests.projects.test_store import check
from tests.recordings import add_recording


@pytest.fixture
def copies(project, tmp_path):
    shared = add_recording(project, name="shared", text="a secret sentence")
    project.close()
    return project, Project.open(shutil.copytree(project.root, tmp_path / "copy")), shared


def test_a_merge_is_a_union_and_does_nothing_the_second_time(copies):
    ours, theirs, _ = copies
    add_recording(ours, name="ours")
    add_recording(theirs, name="theirs")
    assert merge(ours, theirs).added == {"recording": 1}
    assert {recording.name for recording in ours.current(Recording)} == {"shared", "ours", "theirs"}
    assert merge(ours, theirs).added == {}


def test_a_damaged_file_is_named_and_the_rest_merges(copies):
    ours, theirs, _ = copies
    add_recording(theirs, name="good")
    bad = theirs.content_path(add_recording(theirs, name="bad"))
    bad.write_bytes(bad.read_bytes()[:-2000])
    merged = merge(ours, theirs)
    assert merged.added == {"recording": 1}
    assert bad.name in merged.problems[0]


def test_a_withdrawal_erases_wherever_it_arrives_and_beats_any_merge(copies):
    ours, theirs, shared = copies
    theirs.revise(shared, name="renamed")
    theirs.close()
    ours.erase([shared])
    merge(ours, theirs)
    merge(theirs, ours)
    for project in (ours, theirs):
        assert project.versions(Recording) == []
        assert list(project.root.glob("records/recording/*")) == []
        assert b"secret" not in project.layout.index.read_bytes()
        assert check(project) == []
