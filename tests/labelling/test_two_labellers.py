import shutil

import pytest

from sorilab.labelling import versions
from sorilab.labelling.comparison import label_agreement
from sorilab.labelling.desk import Desk
from sorilab.labelling.open_take import OpenTake
from sorilab.labelling.opinions import plan_double_labelling
from sorilab.labelling.review import remaining, review_queue
from sorilab.labelling.tiers import NON_SPEECH, SPEECH
from sorilab_projects import Project, SorilabError
from sorilab_projects.merging import merge
from sorilab_projects.records.labels import Labels
from tests.labelling.takes import label, prelabel, prelabelled
from tests.recordings import add_recording


def queue(project, role="correct", labeller=""):
    return [(entry.recording.name, entry.status) for entry in review_queue(project, role, labeller)]


@pytest.fixture
def doubled(project):
    """Ara has speech from frame 18 to 60, and Bo from 20 to 55."""
    recording = prelabelled(project)
    plan_double_labelling(project, 1)
    label(project, recording, "Ara", (18, 20, SPEECH))
    label(project, recording, "Bo", (55, 60, NON_SPEECH), role="second")
    return recording


def test_the_queue_puts_begun_then_least_certain_takes_first_and_counts_what_is_left(project):
    for name, sure in (("sure", 0.99), ("unsure", 0.6), ("middling", 0.8)):
        prelabelled(project, name, sure)
    add_recording(project, name="bare")
    add_recording(project, name="hum", kind="noise")
    label(project, prelabelled(project, "finished", 0.55), "Ara")
    label(project, prelabelled(project, "half"), "Ara", (0, 5, SPEECH), accept=False)
    assert [name for name, _ in queue(project)] == ["half", "unsure", "middling", "sure", "bare", "finished"]
    assert remaining(review_queue(project)) == (5, 6, 5.0)


def test_the_second_labeller_begins_where_the_first_has_finished(project):
    prelabelled(project, "unsure", 0.6)
    label(project, prelabelled(project, "finished", 0.99), "Ara")
    plan_double_labelling(project, 1)
    assert [name for name, _ in queue(project, "second", "Bo")] == ["finished", "unsure"]


def test_two_labellers_who_agree_on_every_frame_leave_nothing_to_adjudicate(project):
    recording = prelabelled(project)
    plan_double_labelling(project, 1)
    label(project, recording, "Ara", (18, 20, SPEECH))
    label(project, recording, "Bo", (18, 20, SPEECH), role="second")
    assert queue(project, "adjudicate") == [("take", "done")]


def test_a_damaged_opinion_does_not_hold_up_the_adjudication_of_other_takes(project, doubled):
    other = prelabelled(project, "other")
    label(project, other, "Ara", (18, 20, SPEECH))
    label(project, other, "Bo", role="second")
    blind = next(one for one in project.current(Labels, naming=doubled.key) if one.blind)
    project.content_path(blind).write_bytes(b"spoilt")
    assert queue(project, "adjudicate") == [("other", "disputed"), ("take", "disputed")]


def test_the_share_is_exact_and_a_larger_one_holds_the_smaller(project):
    for number in range(10):
        add_recording(project, name=str(number))
    few, more = ({each.name for each in plan_double_labelling(project, share)} for share in (0.3, 0.7))
    assert (len(few), len(more), few < more) == (3, 7, True)
    assert {name for name, _ in queue(project, "second", "Bo")} == more
    with pytest.raises(SorilabError, match="from 0 to 1"):
        plan_double_labelling(project, 30)


@pytest.mark.parametrize(("from_prelabels", "speech_frames"), [(True, 40), (False, 0)])
def test_the_second_labeller_sees_nothing_of_the_first(project, from_prelabels, speech_frames):
    recording = prelabelled(project)
    plan_double_labelling(project, 1, from_prelabels=from_prelabels)
    label(project, recording, "Ara", (0, 100, SPEECH)).add_tier("words", "interval")
    take = OpenTake(project, recording, "Bo", "second")
    assert (take.frames() == 1).sum() == speech_frames
    assert (len(take.tiers), take.opinions, take.probability is not None) == (1, [], from_prelabels)
    assert queue(project, "second", "Ara") == []


def test_a_second_opinion_never_trains_or_shows_to_the_first_labeller(project):
    recording = prelabelled(project)
    plan_double_labelling(project, 1)
    label(project, recording, "Bo", (0, 100, SPEECH), role="second")
    assert versions.speech_frames(project, recording).frames.sum() == 40
    assert OpenTake(project, recording, "Ara").frames().sum() == 40
    assert [version.labeller for version in versions.history(project, recording)] == ["detector"]
    assert (queue(project, "correct", "Ara"), queue(project, "correct", "Bo")) == (
        [("take", "pre-labelled")],
        [],
    )


def test_agreement_gives_the_figures_and_says_that_both_began_from_the_same_prelabels(project, doubled):
    (pair,) = label_agreement(project)
    # 35 frames both, 7 Ara only, 58 neither: chance is 0.42 × 0.35 + 0.58 × 0.65 = 0.524.
    assert (pair.first, pair.second, pair.agreement.share) == ("Ara", "Bo", 0.93)
    assert pair.agreement.kappa == pytest.approx((0.93 - 0.524) / (1 - 0.524))
    assert (pair.agreement.onsets.bias_ms, pair.agreement.offsets.bias_ms) == (20, -50)
    assert "same pre-labels" in pair.summary()


def test_unfinished_work_is_not_compared(project):
    recording = prelabelled(project)
    label(project, recording, "Ara", (0, 5, SPEECH), accept=False)
    label(project, recording, "Bo", role="second")
    assert label_agreement(project) == []


def test_adjudication_walks_the_disagreements_and_leaves_the_agreement_as_it_was(project, doubled):
    before = label_agreement(project)[0].agreement
    assert queue(project, "adjudicate") == [("take", "disputed")]
    desk = Desk(OpenTake(project, doubled, "Cy", "adjudicate"))
    assert desk.step_place(1) == "Disagreement 1 of 2"
    desk.adopt(0)
    desk.take.store()
    assert versions.speech_frames(project, doubled).frames[55:60].tolist() == [-1] * 5

    desk = Desk(OpenTake(project, doubled, "Cy"))
    assert desk.open_disputes().tolist() == [[55, 60]]
    desk.fill(desk.take.opinions[1].frames)
    desk.take.accept()
    assert versions.speech_frames(project, doubled).frames.tolist() == [0] * 18 + [1] * 37 + [0] * 45
    assert versions.speech_versions(project)[doubled.key].origin == "adjudicated"
    assert queue(project, "adjudicate") == [("take", "done")]
    (after,) = label_agreement(project)
    assert (after.agreement, after.takes[0].adjudicated) == (before, True)


def test_a_second_labellers_later_change_reopens_the_adjudication(project, doubled):
    label(project, doubled, "Cy", (18, 60, SPEECH), role="adjudicate")
    label(project, doubled, "Bo", (80, 90, SPEECH), role="second")
    assert queue(project, "adjudicate") == [("take", "disputed")]
    assert label_agreement(project)[0].agreement.second_only == 10


def test_copies_labelled_apart_conflict_after_a_merge_until_they_are_adjudicated(project, tmp_path):
    recording = add_recording(project)
    copy = Project.open(shutil.copytree(project.root, tmp_path / "copy"))
    for place, name, stroke in ((project, "Ara", (18, 20, SPEECH)), (copy, "Bo", (55, 60, NON_SPEECH))):
        prelabel(place, recording)
        label(place, recording, name, stroke)
    merge(project, copy)
    assert queue(project) == [("take", "conflict")]
    assert label_agreement(project)[0].takes[0].same_prelabels
    label(project, recording, "Cy", (18, 60, SPEECH))
    assert queue(project) == [("take", "done")]
    assert versions.speech_frames(project, recording).frames.sum() == 42
    assert label_agreement(project)[0].agreement.share == 0.93


def test_the_command_line_plans_and_reports(project, doubled, cli):
    assert cli.json("labels", "double", project.root, "--share", "0.5") == ["take"]
    (pair,) = cli.json("labels", "agreement", project.root)
    assert (pair["agreement"], pair["offset_median_ms"], pair["by_take"][0]["disagreements"]) == (0.93, 50, 2)
    assert "Cohen's kappa is 0.853" in cli("labels", "agreement", project.root, "--takes")


def test_agreement_on_a_simulated_take_says_so(project, doubled):
    assert "simulated" not in label_agreement(project)[0].summary()
    project.revise(doubled, simulated=True)
    assert "simulated data" in label_agreement(project)[0].summary()
