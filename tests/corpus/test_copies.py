import shutil

import h5py
import numpy as np
import pytest

import sorilab
from sorilab.labelling.tiers import speech_tier
from sorilab.labelling.versions import speech_frames, store_tier
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.labels import Labels
from sorilab_projects.records.recordings import Recording
from sorilab_projects.records.subjects import Consent, Subject
from tests.corpus.sounds import stored_samples
from tests.recordings import add_recording


def label(project, recording, value=1, labeller="A"):
    return store_tier(
        project, recording, speech_tier(np.full(100, value, np.int8)), origin="corrected", labeller=labeller
    )


def add_speaker(project, name, **consent):
    subject = project.add(Subject(name=name, consent=Consent(**consent)))
    recording = add_recording(project, name=f"{name}_1", subject=subject.key)
    label(project, recording)
    return subject, recording


def clone(project, name="copy"):
    return Project.open(shutil.copytree(project.root, project.root.with_name(name)))


def test_a_merge_keeps_both_sides_labels_as_a_conflict_that_does_not_train(project):
    _, recording = add_speaker(project, "S1")
    other = clone(project)
    ours, theirs = label(project, recording, 1), label(other, recording, 0, "B")
    assert sorilab.merge(project, other.root).added == {"labels": 1}
    assert {head.id for head in project.heads_of(Labels, ours.key)} == {ours.id, theirs.id}
    assert (speech_frames(project, recording).frames == -1).all()
    assert sorilab.status(project).labels == {recording.key: "in conflict"}
    assert sorilab.merge(project, other.root).summary() == "There was nothing new to copy."


def test_namesakes_stay_apart_until_they_are_declared_one_person(project):
    other = clone(project)
    ours, _ = add_speaker(project, "S1", training="granted", listening="granted")
    theirs, _ = add_speaker(other, "S1", training="refused", listening="granted")
    assert sorilab.merge(project, other.root).namesakes == [(ours, theirs)]
    assert len(project.current(Subject)) == 2
    united = sorilab.unite_subjects(project, ours, theirs)
    assert project.current(Subject) == [united]
    assert united.consent == Consent(training="refused", listening="granted")

    add_recording(other, name="later", subject=theirs.key)
    sorilab.edit_subject(other, theirs, listening="refused")
    assert sorilab.merge(project, other.root).namesakes == []
    assert [recording.subject for recording in project.current(Recording)] == [ours.key] * 3
    assert project.current(Subject)[0].consent.listening == "refused"

    sorilab.erase(other, [theirs])
    sorilab.merge(project, other.root)
    assert project.versions(Recording) == project.versions(Subject) == []


def test_a_backup_copies_only_what_is_new_and_opens(project, tmp_path):
    add_speaker(project, "S1")
    assert sorilab.status(project).backed_up is None
    assert sorilab.backup(project, tmp_path / "safe").added == {"labels": 1, "recording": 1, "subject": 1}
    add_recording(project, name="new")
    assert sorilab.backup(project, tmp_path / "safe").added == {"recording": 1}
    assert Project.open(tmp_path / "safe").current(Recording) == project.current(Recording)
    assert sorilab.status(project).backed_up is not None


def test_a_backup_goes_neither_into_the_project_nor_into_another(project, tmp_path):
    with pytest.raises(SorilabError, match="another project"):
        sorilab.backup(project, Project.create(tmp_path / "other").root)
    with pytest.raises(SorilabError, match="inside the project"):
        sorilab.backup(project, project.root / "safe")


def test_damaged_and_missing_files_are_repaired_from_a_backup(project, tmp_path):
    subject, recording = add_speaker(project, "S1")
    sorilab.backup(project, tmp_path / "safe")
    project.content_path(subject).unlink()
    with project.content_path(recording).open("r+b") as file:
        file.seek(20000)
        file.write(b"rot")
    assert any(recording.id in problem for problem in sorilab.check(project))
    assert sorilab.repair(project, tmp_path / "safe") == 2
    assert sorilab.check(project) == []


def test_a_pack_is_one_file_that_opens_for_reading_and_merges(project, tmp_path):
    _, recording = add_speaker(project, "민수")
    packed = sorilab.open(sorilab.pack(project, tmp_path / "all 소리.h5"))
    assert packed.current(Recording) == [recording]
    assert np.array_equal(stored_samples(packed, recording), stored_samples(project, recording))
    assert sorilab.check(packed) == []
    assert len(sorilab.export_sounds(packed, tmp_path / "out").files) == 1
    with pytest.raises(SorilabError, match="read-only"):
        add_recording(packed)
    fresh = Project.create(tmp_path / "fresh")
    sorilab.merge(fresh, packed.root)
    assert (speech_frames(fresh, recording).frames == 1).all()
    assert sorilab.check(fresh) == []
    with h5py.File(packed.root) as file:
        assert file[f"records/recording/{recording.id}.h5/samples"].shape == (16000, 1)


def test_a_pack_of_a_selection_holds_nobody_else(project, tmp_path):
    subject, _ = add_speaker(project, "S1")
    _, other = add_speaker(project, "S2")
    chosen = add_recording(project, name="chosen", subject=subject.key, made_from=(other.id,))
    label(project, chosen)
    packed = sorilab.open(sorilab.pack(project, tmp_path / "part.h5", recordings=["chosen"]))
    assert (packed.versions(Recording), packed.versions(Subject)) == ([chosen], [subject])
    assert len(packed.versions(Labels)) == 1
    assert sorilab.check(packed) == []
