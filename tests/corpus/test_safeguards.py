"""What must hold when work overlaps, copies lag behind, or one file is lost."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import sorilab
from sorilab.corpus.removal import still_in_use
from sorilab.corpus.subjects import by_consent, subject_called
from sorilab.labelling.tiers import speech_tier
from sorilab.labelling.versions import speech_frames, store_tier
from sorilab.recording.mirror import Mirror, open_mirror
from sorilab.recording.profiles import RIGS
from sorilab_projects import Project, SorilabError, layout
from sorilab_projects.merging import copy_records
from sorilab_projects.records.base import new_id
from sorilab_projects.records.labels import Labels
from sorilab_projects.records.listening import Kit, ListeningTest, Sentence, Stimuli
from sorilab_projects.records.models import Model, Result, Sides
from sorilab_projects.records.recordings import Recording
from sorilab_projects.records.sessions import Take
from sorilab_projects.records.subjects import Subject
from tests.corpus.test_copies import add_speaker, clone, label
from tests.recordings import add_recording, blank_recording

BLOCK = np.arange(500, dtype=np.int16)[:, None]


def add_model(project, name, *sources):
    sides = Sides(train=(), validation=(), test=(), split_by="speaker")
    made_from = tuple(source.id for source in sources)
    return project.add(Model(name=name, method="m", gives=(), settings={}, sides=sides, made_from=made_from))


def spoil(path):
    content = path.read_bytes()
    path.write_bytes(content[:100] + bytes(len(content) - 100))


@pytest.mark.parametrize("fate", [Path.unlink, spoil])
def test_no_one_lost_file_lets_an_earlier_consent_count(project, fate):
    subject, recording = add_speaker(project, "S1", publishing="granted")
    sorilab.edit_subject(project, subject, publishing="refused")
    for number, version in enumerate(project.versions(Subject)):
        copy = clone(project, f"copy {number}")
        fate(copy.layout.path(version))
        copy.layout.index.unlink()
        assert by_consent(Project.open(copy.root), [recording], "publishing").refused == [recording]


def test_a_newest_version_that_goes_missing_is_named_until_it_is_back(project, tmp_path):
    _, recording = add_speaker(project, "S1")
    newest = label(project, recording, 0)
    project.close()
    sorilab.backup(project, tmp_path / "safe")
    project.layout.path(newest).unlink()
    for _ in range(2):
        [problem] = sorilab.check(Project.open(project.root))
        assert f"{newest.id}.h5 is missing" in problem
    assert sorilab.repair(project, tmp_path / "safe") == 1
    assert sorilab.check(project) == []
    assert Project.open(project.root).current(Labels) == [newest]


def test_a_withdrawal_spares_a_moved_recording_in_a_copy_that_never_saw_the_move(project, tmp_path):
    subject, recording = add_speaker(project, "S1")
    stale = clone(project)
    [moved] = sorilab.edit_recordings(project, [recording], subject="S2")
    sorilab.erase(project, [subject])
    _, other = add_speaker(project, "S3")
    sorilab.merge(stale, sorilab.pack(project, tmp_path / "part.h5", recordings=[other]))
    sorilab.merge(project, stale.root)
    assert project.current(Recording) == [moved, other]


def test_work_that_ends_after_a_withdrawal_is_not_stored(project):
    subject, _ = add_speaker(project, "S1")
    crashed, ended = (project.journal(blank_recording(subject=subject.key)) for _ in range(2))
    for journal in (crashed, ended):
        journal.append_samples(BLOCK)
    sorilab.erase(Project.open(project.root), [subject])
    crashed.abandon()
    ended.end()
    with pytest.raises(SorilabError, match="has been erased"):
        project.seal(Recording, ended.record.id)
    assert ["has been erased" in notice for notice in Project.open(project.root).notices] == [True]
    assert [*project.root.glob("records/recording/*"), *project.layout.work.iterdir()] == []


def test_a_withdrawal_erases_a_damaged_journal_that_gave_no_record(project):
    subject, _ = add_speaker(project, "S1")
    journal = project.journal(blank_recording(subject=subject.key))
    journal.append_samples(BLOCK)
    journal.append_samples(BLOCK)
    journal.abandon()
    path = project.layout.journal(journal.record.id)
    path.write_bytes(path.read_bytes().replace(BLOCK.tobytes(), bytes(BLOCK.nbytes), 1))
    assert "damaged" in Project.open(project.root).notices[0]
    sorilab.erase(project, [subject])
    assert list(project.layout.work.iterdir()) == []


def test_a_withdrawal_names_the_files_whose_owner_cannot_be_read(project):
    subject, recording = add_speaker(project, "S1")
    spoil(project.content_path(recording))
    assert f"{recording.id}.h5 is damaged" in sorilab.erase(Project.open(project.root), [subject]).summary()


def test_a_file_held_open_as_on_windows_delays_only_its_own_erasure(project, monkeypatch):
    subject, recording = add_speaker(project, "S1")
    add_recording(project, subject=subject.key)
    held, unlink = project.content_path(recording), Path.unlink

    def refuse(path, missing_ok=False):
        if path == held:
            raise PermissionError
        unlink(path, missing_ok)

    with monkeypatch.context() as windows:
        windows.setattr(Path, "unlink", refuse)
        with pytest.raises(SorilabError, match="not finished"):
            sorilab.erase(project, [subject])
        assert "not finished" in Project.open(project.root).notices[0]
        assert [path for path in project.files() if path.parent.name not in ("project", "withdrawal")] == [
            held
        ]
    assert Project.open(project.root).versions(Recording) == []


def test_erasing_a_detector_leaves_the_tiers_that_it_began(project):
    recording, detector = add_recording(project), add_model(project, "taught")
    tier = speech_tier(np.zeros(100, np.int8))
    store_tier(project, recording, tier, origin="automatic", labeller="taught", model=detector.id)
    other = clone(project)
    label(other, recording, 1)
    sorilab.erase(project, [detector])
    sorilab.merge(project, other.root)
    assert (speech_frames(project, recording).frames == 1).all()


def test_a_fine_tuned_model_is_marked_though_its_start_is_in_the_trash(project):
    subject, recording = add_speaker(project, "S1")
    start = add_model(project, "start", recording)
    add_model(project, "tuned", start)
    add_model(project, "apart", add_recording(project))
    sorilab.delete(project, [start])
    assert [model.name for model in sorilab.erase(project, [subject]).marked] == ["start", "tuned"]
    assert [row["withdrawn_data"] for row in sorilab.list_records(project, "models")] == [True, False]


def test_a_copy_is_recalled_though_its_recordings_were_moved_or_erased_since(project, tmp_path):
    _, moved = add_speaker(project, "mistaken")
    subject, erased = add_speaker(project, "S1")
    packs = [sorilab.pack(project, tmp_path / f"{one.name}.h5", recordings=[one]) for one in (moved, erased)]
    sorilab.erase(project, [erased])
    assert [one.destination for one in sorilab.holdings(project, [subject]).to_recall] == [str(packs[1])]
    sorilab.edit_recordings(project, [moved], subject="S1")
    assert [Path(one.destination) for one in sorilab.holdings(project, [subject]).to_recall] == packs


def test_bookkeeping_and_tiers_cannot_be_deleted(project):
    add_speaker(project, "S1")
    for thing in (sorilab.find(project, project.name), *project.current(Labels)):
        with pytest.raises(SorilabError, match="can be deleted"):
            sorilab.delete(project, [thing])


def test_a_deleted_subject_comes_back_with_takes_that_a_merge_brings(project):
    subject, dud = add_speaker(project, "S1")
    other = clone(project)
    good = add_recording(other, name="good", subject=subject.key)
    sorilab.delete(project, [subject])
    sorilab.merge(project, other.root)
    assert sorilab.list_trash(project) == [dud]
    sorilab.erase(project, sorilab.list_trash(project))
    assert (project.current(Subject), project.current(Recording)) == ([subject], [good])


def test_stimuli_are_in_use_until_their_test_is_deleted_and_then_go_with_it(project, cli):
    speech, noise = add_recording(project), add_recording(project, kind="noise")
    stimuli = project.add(Stimuli(rate_hz=16000, recordings=(speech.key, noise.key)), arrays={"a": BLOCK})
    sentence = Sentence(name="a", recording=speech.id, duration_s=1, stimuli=stimuli.id)
    test = project.add(ListeningTest(name="mos", sentences=(sentence,)))
    sorilab.delete(project, [noise])
    assert "also erase 1 stimulus set" in cli.error("erase", project.root, "--all")
    sorilab.delete(project, [test])
    assert still_in_use(project, [noise, test]) == []
    sorilab.erase(project, [test])
    assert project.versions(Stimuli) == []


def test_a_backup_replaces_copies_that_were_cut_or_changed(project, tmp_path):
    subject, recording = add_speaker(project, "S1")
    sorilab.backup(project, tmp_path / "safe")
    safe = Project.open(tmp_path / "safe")
    cut, changed = safe.layout.path(recording), safe.layout.path(subject)
    os.truncate(cut, 5000)
    os.utime(cut, (0, 0))
    spoil(changed)
    os.utime(changed, (0, changed.stat().st_mtime + 5))
    assert sorilab.backup(project, safe.root).added == {"recording": 1, "subject": 1}
    assert sorilab.check(safe) == []


def test_a_repair_goes_on_past_a_file_that_the_backup_lacks_too(project, tmp_path):
    _, recording = add_speaker(project, "S1")
    sorilab.backup(project, tmp_path / "safe")
    spoil(Project.open(tmp_path / "safe").content_path(recording))
    for path in project.files():
        path.unlink()
    with pytest.raises(SorilabError, match=f"(?s)Restored 4 files.*{recording.id}"):
        sorilab.repair(Project.open(project.root), tmp_path / "safe")


def test_a_project_on_a_full_disk_can_still_be_copied_out(project, tmp_path, monkeypatch):
    add_speaker(project, "S1")
    usage = shutil.disk_usage(tmp_path)
    free = lambda folder: usage._replace(free=0) if folder.is_relative_to(project.root) else usage  # noqa: E731
    monkeypatch.setattr(layout.shutil, "disk_usage", free)
    assert sorilab.backup(project, tmp_path / "safe").added["recording"] == 1
    assert len(sorilab.export_sounds(project, tmp_path / "out").files) == 1


def test_a_subject_typed_in_another_case_is_the_same_person(project):
    subject = subject_called(project, "S1")
    assert subject_called(project, "s1 ") == subject


def test_the_short_id_of_a_revised_thing_finds_it(project):
    revised = project.revise(add_recording(project), text="new")
    assert sorilab.find(project, revised.id[:8]) == revised


def test_only_a_kit_that_holds_the_voice_is_recalled_and_a_merge_cleans_it(project, tmp_path):
    heard, sentence = add_speaker(project, "heard")
    unheard, lesson = add_speaker(project, "only trained on")
    stimuli = project.add(Stimuli(rate_hz=16000, recordings=(sentence.key,)), arrays={"a": BLOCK})
    test = project.add(ListeningTest(name="mos", made_from=(add_model(project, "model", lesson).id,)))
    fields = {"name": "K1", "method": "mos", "wording": {}, "slots": (0,), "made_from": (stimuli.id,)}
    kit = project.add(Kit(test=test.key, version=test.id, **fields))
    carrier = Project.create(tmp_path / "kit")
    copy_records(project, carrier, [stimuli, kit])
    assert sorilab.holdings(project, [unheard]).to_recall == []
    assert sorilab.erase(project, [heard]).to_recall == [kit]
    assert sorilab.merge(carrier, project.root).added == {"withdrawal": 1}
    assert {path.parent.name for path in carrier.files()} == {"project", "kit", "withdrawal"}


def test_a_mirror_is_listed_once_among_the_copies_to_recall(project, tmp_path):
    subject, recording = add_speaker(project, "S1")
    (tmp_path / "disk").mkdir()
    mirror = Mirror(project, open_mirror(project, tmp_path / "disk"))
    mirror.add([recording, add_recording(project, subject=subject.key)])
    mirror.close()
    assert [one.purpose for one in sorilab.holdings(project, [subject]).to_recall] == ["mirror"]


def test_a_model_of_a_retake_is_not_made_from_the_take_that_it_replaced(project):
    first = add_recording(project)
    take = Take(session=new_id(), retake_of=first.key, rig=RIGS.find("doppler"), driver="simulated")
    retake = add_recording(project, take=take)
    assert sorilab.provenance(project, add_model(project, "model", retake)).made_from == [retake]


def test_a_model_is_still_found_by_name_once_it_is_evaluated(project):
    model = add_model(project, "mine")
    project.add(Result(name="mine", made_from=(model.id,)))
    assert sorilab.find(project, "mine") == model


def test_a_read_only_project_tells_of_work_that_it_cannot_recover(project, monkeypatch):
    journal = project.journal(blank_recording())
    journal.append_samples(BLOCK)
    journal.abandon()
    monkeypatch.setattr(os, "access", lambda *_: False)  # Permissions do not hold root.
    assert "unfinished work" in Project.open(project.root).notices[0]
