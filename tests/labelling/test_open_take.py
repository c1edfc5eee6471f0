import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sorilab.labelling import edits, versions
from sorilab.labelling.open_take import OpenTake
from sorilab.labelling.tiers import NON_SPEECH, SPEECH, UNLABELLED, Label
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.labels import Labels
from sorilab_projects.verification import problems
from tests.conftest import ROOT
from tests.labelling.strategies import LENGTH, edit
from tests.labelling.takes import label, paint, prelabel, prelabelled
from tests.recordings import add_recording


def frames_of(project, recording):
    return versions.speech_frames(project, recording).frames


def test_looking_at_a_take_stores_nothing(project):
    recording = prelabelled(project)
    before = set(project.root.rglob("*.*"))
    OpenTake(project, recording, "Ara").store()
    assert set(project.root.rglob("*.*")) == before


def test_edits_that_are_all_undone_store_nothing(project):
    take = OpenTake(project, prelabelled(project), "Ara")
    paint(take, 0, 10, SPEECH)
    take.undo()
    take.store()
    assert [version.origin for version in Project.open(project.root).versions(Labels)] == ["automatic"]


def test_a_visit_becomes_one_version_that_knows_its_labeller_and_its_start(project):
    recording = prelabelled(project)
    label(project, recording, "아라", (10, 20, SPEECH), (90, 100, UNLABELLED), accept=False)
    reopened = Project.open(project.root)
    corrected, automatic = versions.history(reopened, recording)
    assert (corrected.origin, corrected.labeller, corrected.accepted) == ("corrected", "아라", False)
    assert corrected.parents == (automatic.id,) == (corrected.began_from,)
    assert frames_of(reopened, recording).tolist() == [0] * 10 + [1] * 50 + [0] * 30 + [-1] * 10
    assert problems(reopened, lambda _: None) == []


def test_accepting_untouched_prelabels_makes_them_a_persons_once(project):
    recording = prelabelled(project)
    label(project, recording, "Ara")
    label(project, recording, "Bo")
    assert [(each.labeller, each.accepted) for each in versions.history(project, recording)] == [
        ("Ara", True),
        ("detector", False),
    ]


def test_a_take_with_no_labels_cannot_be_accepted_and_trains_on_nothing(project):
    recording = add_recording(project)
    with pytest.raises(SorilabError, match="Nothing is labelled"):
        label(project, recording, "Ara")
    assert frames_of(project, "take").tolist() == [-1] * 100


def test_prelabels_stored_during_an_edit_never_displace_it(project):
    recording = prelabelled(project)
    take = OpenTake(project, recording, "Ara")
    paint(take, 0, 100, SPEECH)
    prelabel(project, recording, speech=())
    take.store()
    prelabel(project, recording, speech=())
    assert frames_of(project, recording).all()


def test_two_windows_on_one_take_make_a_conflict_that_keeps_both_and_does_not_train(project):
    recording = prelabelled(project)
    ara, bo = OpenTake(project, recording, "Ara"), OpenTake(project, recording, "Bo")
    paint(ara, 10, 20, SPEECH)
    paint(bo, 50, 60, NON_SPEECH)
    ara.store()
    bo.store()
    assert versions.speech_frames(project, recording).version is None
    assert (frames_of(project, recording) == -1).all()
    again = OpenTake(project, recording, "Cy")
    assert (again.role, [opinion.labeller for opinion in again.opinions]) == ("adjudicate", ["Ara", "Bo"])


def test_an_earlier_version_can_be_restored_and_the_later_one_stays(project):
    recording = prelabelled(project)
    label(project, recording, "Ara", (0, 100, SPEECH))
    corrected, automatic = versions.history(project, recording)
    versions.restore(project, automatic)
    assert frames_of(project, recording).sum() == 40
    assert OpenTake(project, recording, "Ara").probability is not None
    versions.restore(project, corrected)
    assert frames_of(project, recording).sum() == 100


def test_text_tiers_are_added_renamed_removed_and_brought_back(project):
    recording = prelabelled(project)
    take = OpenTake(project, recording, "Ara")
    take.add_tier("words", "interval")
    take.add_tier("notes", "point")
    take.apply(edits.paint(take.tier("words"), 1234, 5679, "소리 <b>", 16000))
    take.rename_tier("words", "낱말")
    take.remove_tier("notes")
    with pytest.raises(SorilabError, match="already"):
        take.add_tier("speech", "interval")
    take.store()
    tiers = versions.current_tiers(project, recording)
    assert [tier.name for tier in tiers] == ["speech", "낱말"]
    assert tiers[1].labels == (Label(1234, 5679, "소리 <b>"),)
    versions.restore(project, versions.history(project, recording)[-3])
    assert [tier.name for tier in versions.current_tiers(project, recording)] == ["speech", "낱말", "notes"]


@settings(max_examples=25)
@given(st.data())
def test_any_edits_undos_and_pauses_are_stored_as_shown_and_undo_to_the_start(data):
    with tempfile.TemporaryDirectory() as folder:
        project = Project.create(Path(folder) / "project")
        recording = add_recording(project, np.zeros(LENGTH, np.int16), rate_hz=100)
        prelabel(project, recording, speech=[(10, 30)])
        take = OpenTake(project, recording, "Ara")
        take.add_tier("words", "interval")
        take.add_tier("notes", "point")
        start = take.tiers
        for _ in range(15):
            step = data.draw(st.sampled_from([None, None, None, None, "undo", "redo", "store"]))
            if step:
                getattr(take, step)()
            else:
                take.apply(data.draw(edit(data.draw(st.sampled_from(take.tiers)))))
        take.store()
        assert versions.current_tiers(project, recording) == take.tiers
        while take.undo():
            pass
        take.store()
        assert versions.current_tiers(project, recording) == take.tiers == start


KILLED_LABELLER = """
import sys
from sorilab.labelling.open_take import OpenTake
from sorilab_projects import Project
from sorilab_projects.records.recordings import Recording
from tests.labelling.takes import paint

project = Project.open(sys.argv[1])
take = OpenTake(project, project.current(Recording)[0], "Ara")
for done in range(int(sys.argv[2]), take.frame_count // 2):
    paint(take, 2 * done, 2 * done + 1, "speech")
    print(done + 1, flush=True)
    if done % 7 == 6:
        take.store()
"""


def test_a_kill_loses_at_most_the_edit_in_hand(project):
    recording = add_recording(project, np.zeros(20_000, np.int16), rate_hz=100)
    prelabel(project, recording, speech=())
    kept = 0
    # Kills fall in the first edit, in a later one, and while a journal is turned into a version.
    for edits_before_the_kill in (1, 6, 7, 12, 23):
        command = [sys.executable, "-c", KILLED_LABELLER, project.root, str(kept)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=ROOT) as labeller:
            shown = [int(labeller.stdout.readline()) for _ in range(edits_before_the_kill)]
            labeller.kill()
            confirmed = max(shown + [int(word) for word in labeller.stdout.read().split()])
        reopened = Project.open(project.root)
        frames = frames_of(reopened, recording)
        kept = int(frames.sum())
        assert kept in (confirmed, confirmed + 1)
        assert np.flatnonzero(frames).tolist() == list(range(0, 2 * kept, 2))
        assert problems(reopened, lambda _: None) == []
