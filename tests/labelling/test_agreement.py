import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from sorilab.labelling.agreement import common_frames, compare, disagreements, pool
from sorilab.labelling.doubt import doubtful_places, take_doubt


def frames(length, *speech):
    values = np.zeros(length, np.int8)
    for start, stop in speech:
        values[start:stop] = 1
    return values


def test_kappa_matches_a_table_worked_by_hand():
    # 20 both, 5 and 10 one only, 15 neither: observed 0.7, chance 0.5.
    agreement = compare(frames(50, (0, 25)), frames(50, (5, 35)))
    assert (agreement.share, agreement.kappa) == pytest.approx((0.7, 0.4))
    assert agreement.kappa_note == ""


def test_pooled_kappa_matches_scikit_learn_on_the_frames_that_both_labelled():
    rng = np.random.default_rng(4)
    first = rng.choice(np.int8([-1, 0, 1]), 3000, p=[0.1, 0.3, 0.6])
    second = np.where(rng.random(3000) < 0.7, first, rng.choice(np.int8([-1, 0, 1]), 3000))
    both = (first >= 0) & (second >= 0)
    pooled = pool([compare(first[:500], second[:500]), compare(first[500:], second[500:])])
    assert pooled.frames == both.sum()
    assert pooled.kappa == pytest.approx(cohen_kappa_score(first[both], second[both]))


@pytest.mark.parametrize(
    ("first", "second", "kappa", "cause"),
    [
        ([1, 1], [1, 1], None, "every frame speech"),
        ([0, 0], [0, 0], None, "every frame non-speech"),
        ([1, -1], [-1, 0], None, "no frame that both labelled"),
        ([1, 1, 1], [1, 1, 0], 0, "only one state"),
    ],
)
def test_kappa_explains_itself_where_it_says_nothing(first, second, kappa, cause):
    agreement = compare(np.int8(first), np.int8(second))
    assert agreement.kappa == kappa
    assert cause in agreement.kappa_note


def test_boundary_differences_are_signed_and_lone_boundaries_are_counted():
    agreement = compare(frames(400, (10, 60), (100, 150)), frames(400, (12, 59), (104, 150), (300, 320)))
    assert (agreement.onsets.matched_ms, agreement.offsets.matched_ms) == ((20, 40), (-10, 0))
    assert (agreement.onsets.median_ms, agreement.offsets.bias_ms) == (30, -5)
    assert (agreement.onsets.unmatched, agreement.offsets.unmatched) == (1, 1)


def test_the_edge_of_unlabelled_frames_is_no_boundary():
    agreement = compare(np.int8([-1, 1, 1, -1, 0]), np.int8([0, 1, 1, 0, 0]))
    assert agreement.onsets.matched_ms == agreement.offsets.matched_ms == ()
    assert agreement.onsets.unmatched == agreement.offsets.unmatched == 0


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(-1, 1), st.integers(-1, 1)), min_size=1, max_size=60))
def test_swapping_the_labellers_only_flips_the_signs(rows):
    first, second = np.int8(rows).T
    one, other = compare(first, second), compare(second, first)
    assert (one.share, one.kappa, one.onsets.unmatched) == (other.share, other.kappa, other.onsets.unmatched)
    assert sorted(one.onsets.matched_ms) == sorted(-ms for ms in other.onsets.matched_ms)


def test_disputed_frames_are_left_open_and_undisputed_ones_kept():
    both = [np.int8([1, 1, 0, -1, -1, 0]), np.int8([1, 0, 1, 0, -1, 0])]
    assert common_frames(both).tolist() == [1, -1, -1, 0, -1, 0]
    assert disagreements(both) == [(1, 3)]


def test_a_blurred_boundary_is_checked_before_a_sharp_one():
    probability = np.r_[np.zeros(20), 0.5, np.ones(20), np.linspace(0.75, 0.25, 12), np.zeros(20)]
    assert doubtful_places(probability) == [(41, 53), (20, 21)]
    assert take_doubt(np.array([0.0, 0.9, 0.5, 0.2])) == pytest.approx(0.2)
