import pytest

import sorilab
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.housekeeping import Withdrawal
from sorilab_projects.records.labels import Labels
from sorilab_projects.records.recordings import Recording
from sorilab_projects.records.subjects import Subject
from tests.corpus.test_copies import add_speaker, clone, label
from tests.recordings import add_recording


def test_deleting_says_what_depends_on_it_and_can_be_undone(project):
    subject, recording = add_speaker(project, "S1")
    second = add_recording(project, name="second", subject=subject.key)
    said = sorilab.delete(project, [subject])
    assert said == "Moved 1 subject, 2 recordings to the trash. Made from that, and kept: 1 label tier."
    assert project.current(Recording) == []
    sorilab.restore(project, [second])
    assert (project.current(Subject), project.current(Recording)) == ([subject], [second])
    assert sorilab.list_trash(project) == [recording]
    sorilab.restore(project, [recording])
    assert sorilab.list_trash(project) == []


def test_lineage_runs_both_ways(project):
    subject, recording = add_speaker(project, "S1")
    [labels] = project.current(Labels)
    assert sorilab.provenance(project, labels).made_from == [recording, subject]
    assert sorilab.provenance(project, subject).made_into == [recording, labels]


def test_a_withdrawal_lists_the_copies_and_erases_the_trash_too(project, tmp_path):
    subject, recording = add_speaker(project, "secret name")
    _, other = add_speaker(project, "S2")
    sorilab.pack(project, tmp_path / "theirs.h5", recordings=[recording])
    sorilab.pack(project, tmp_path / "other.h5", recordings=[other])
    sorilab.backup(project, tmp_path / "safe")
    sorilab.delete(project, [recording])
    project.close()
    held = sorilab.holdings(project, [subject])
    assert [entry.destination for entry in held.to_recall] == [
        str(tmp_path / "theirs.h5"),
        str(tmp_path / "safe"),
    ]
    assert len(project.versions(Recording)) == 2

    assert sorilab.erase(project, [subject]) == held
    sorilab.backup(project, tmp_path / "safe")
    sorilab.merge(project, tmp_path / "theirs.h5")
    for copy in (project, Project.open(tmp_path / "safe")):
        assert copy.versions(Recording) == [other]
        assert len(list(copy.root.glob("records/labels/*"))) == 1
        assert b"secret name" not in copy.layout.index.read_bytes()
        assert sorilab.check(copy) == []


def test_a_withdrawal_covers_work_that_it_never_saw(project):
    subject, recording = add_speaker(project, "S1")
    other = clone(project)
    label(other, recording, 0)
    label(other, add_recording(other, name="later", subject=subject.key))
    sorilab.erase(project, [subject])
    sorilab.merge(project, other.root)
    sorilab.merge(other, project.root)
    for copy in (project, other):
        assert copy.versions(Recording) == copy.versions(Labels) == []
        assert sorilab.check(copy) == []
    sorilab.merge(project, other.root)
    assert sorilab.merge(project, other.root).added == {}


def test_a_recording_moved_to_another_subject_outlives_the_first(project):
    subject, recording = add_speaker(project, "S1")
    stale = clone(project)
    [moved] = sorilab.edit_recordings(project, [recording], subject="S2")
    sorilab.erase(project, [subject])
    sorilab.merge(project, stale.root)
    assert project.current(Recording) == [moved]
    assert sorilab.check(project) == []


def test_the_next_open_finishes_an_erasure_that_was_cut_short(project):
    subject, _ = add_speaker(project, "S1")
    project.add(Withdrawal(erased=(subject.key,)))
    assert Project.open(project.root).versions(Recording) == []


def test_a_bulk_edit_is_checked_before_any_of_it_is_stored(project):
    _, recording = add_speaker(project, "S1")
    for change in ({"split": "sometimes"}, {"samples": 3}, {"name": " "}, {"ultrasonic": [2]}):
        with pytest.raises((SorilabError, ValueError)):
            sorilab.edit_recordings(project, [recording], subject="S2", **change)
    assert project.versions(Recording) == [recording]
    assert len(project.current(Subject)) == 1
