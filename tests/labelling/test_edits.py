import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sorilab.labelling import edits
from sorilab.labelling.edits import Splice
from sorilab.labelling.tiers import (
    FRAME_VALUES,
    NON_SPEECH,
    SPEECH,
    Label,
    Tier,
    speech_tier,
    tier_frames,
    whole_frames,
)
from sorilab_projects.errors import SorilabError
from tests.labelling.strategies import LENGTH, edit, messy_intervals, messy_points, states, times

quick = settings(max_examples=120, derandomize=True, deadline=None)
frames = st.lists(st.sampled_from([-1, 0, 1]), min_size=LENGTH, max_size=LENGTH).map(np.int8)
WORDS = Tier.of("words", "interval", [Label(5, 10, "a"), Label(10, 20, "b"), Label(30, 35, "c")])


@quick
@given(st.one_of(frames.map(speech_tier), messy_intervals, messy_points), st.data())
def test_any_edits_leave_a_valid_tier_and_undo_exactly(tier, data):
    history = []
    for _ in range(12):
        edited = data.draw(edit(tier))
        edited.check(LENGTH)
        splice = Splice.between(tier, edited)
        assert splice.apply(tier) == edited
        history.append((splice, tier))
        tier = edited
    for splice, before in reversed(history):
        tier = splice.inverse().apply(tier)
        assert tier == before


@quick
@given(st.data())
def test_edits_never_make_labels_overlap(data):
    tier = WORDS
    for _ in range(12):
        tier = data.draw(edit(tier))
        assert (tier.starts[1:] >= tier.stops[:-1]).all()
        assert (tier.stops > tier.starts).all()


@quick
@given(frames, st.lists(st.tuples(times, times, states), max_size=8))
def test_painting_equals_assigning_to_an_array_of_frames(expected, strokes):
    tier = speech_tier(expected)
    for start, stop, state in strokes:
        tier = edits.paint(tier, start, stop, state, LENGTH)
        expected[max(start, 0) : max(stop, 0)] = FRAME_VALUES[state]
    assert tier == speech_tier(expected)


@quick
@given(frames, times)
def test_a_split_changes_no_frame(expected, time):
    assert (tier_frames(edits.split(speech_tier(expected), time, LENGTH), LENGTH) == expected).all()


def test_unlabelled_frames_are_not_silence():
    tier = edits.paint(Tier("speech", "speech"), 2, 4, SPEECH, 6)
    assert tier_frames(edits.paint(tier, 4, 5, NON_SPEECH, 6), 6).tolist() == [-1, -1, 1, 1, 0, -1]


def test_boundaries_can_be_placed_before_anything_is_labelled():
    tier = edits.split(edits.split(Tier("speech", "speech"), 10, LENGTH), 25, LENGTH)
    assert tier.segment_at(12, LENGTH) == (10, 25, "")


def test_a_split_leaves_the_text_on_the_left_and_a_merge_joins_texts():
    assert edits.split(WORDS, 14, LENGTH).labels[1:3] == ((10, 14, "b"), (14, 20, ""))
    assert edits.merge(WORDS, 10, 10, LENGTH).labels[0] == (5, 20, "a b")
    assert edits.merge(WORDS, 10, 30, LENGTH).labels == ((5, 35, "a b c"),)


def test_merging_speech_keeps_the_left_state():
    assert edits.merge(speech_tier(np.int8([0, 0, 1])), 2, 2, 3).labels == ((0, 3, NON_SPEECH),)


def test_a_boundary_stops_short_of_emptying_a_label_but_may_close_a_gap():
    assert edits.move_boundary(WORDS, 10, 99, LENGTH).labels[:2] == ((5, 19, "a"), (19, 20, "b"))
    assert edits.move_boundary(WORDS, 20, 99, LENGTH).labels[1:] == ((10, 30, "b"), (30, 35, "c"))


def test_an_edit_leaves_odd_imported_labels_elsewhere_alone():
    odd = (Label(-9, 2, "early"), Label(0, 4, "overlap"), Label(38, 90, "late"))
    assert set(odd) < set(edits.paint(Tier("words", "interval", odd), 10, 20, "new", LENGTH).labels)


def test_removing_one_of_two_equal_labels_keeps_the_other():
    twice = Tier("words", "interval", (Label(1, 2, "a"),) * 2)
    assert edits.remove(twice, twice.labels[0]).labels == ((1, 2, "a"),)


def test_only_whole_frames_count_at_any_rate():
    assert [whole_frames(n, 22050) for n in (220, 221, 441, 22050 * 3600)] == [0, 1, 2, 360_000]


@pytest.mark.parametrize(
    ("tier", "cause"),
    [
        (Tier("speech", "speech", (Label(0, 5, SPEECH), Label(4, 9, SPEECH))), "overlap"),
        (Tier("speech", "speech", (Label(0, 41, SPEECH),)), "within the sound"),
        (Tier("speech", "speech", (Label(0, 4, "cough"),)), "holds only"),
        (Tier("speech", "interval"), "belongs to"),
        (Tier(" ", "point"), "needs a name"),
    ],
)
def test_an_invalid_tier_is_refused_with_its_cause(tier, cause):
    with pytest.raises(SorilabError, match=cause):
        tier.check(LENGTH)
