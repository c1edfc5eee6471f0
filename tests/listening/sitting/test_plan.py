from collections import Counter, defaultdict
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sorilab.listening.blocks import block_cells, treatments
from sorilab.listening.plan import in_blocks, plan, sitting_s
from sorilab.listening.size import size_of
from sorilab_projects import SorilabError
from sorilab_projects.records.listening import Condition, Design, ListeningTest, Sentence, System
from tests.listening.sitting.material import METHODS

SEEDS = range(40)


def sketch(method="mos", systems=3, sentences=8, conditions=1, blocks=1, quiet=0, **design):
    """The first `quiet` systems take no noise."""
    has_reference = method in ("cmos", "dmos", "mushra")
    return ListeningTest(
        name="",
        method=method,
        systems=[
            System(name=f"s{n}", in_noise=n >= quiet, role="reference" * (has_reference and n == 0))
            for n in range(systems)
        ],
        sentences=[
            Sentence(name=f"u{n}", recording="0" * 32, talker=f"t{n % 4}", duration_s=5)
            for n in range(sentences)
        ],
        conditions=[Condition(noise="white", snr_db=5 * n) for n in range(conditions)],
        blocks=blocks,
        design=Design(method=method, **design),
    )


def scored(test, slot):
    return [trial for trial in plan(test, slot) if trial.purpose == "test"]


def spread(counts):
    return max(counts) - min(counts)


@given(st.integers(1, 6), st.integers(1, 15), st.integers(1, 6), st.integers(1, 12), st.integers(0, 99))
def test_blocks_hold_every_cell_once_and_are_even(systems, sentences, conditions, blocks, seed):
    test = sketch("mos", systems, sentences, conditions, blocks, seed=seed)
    parts = [block_cells(test, block) for block in range(blocks)]
    cells = [cell for part in parts for cell in part]
    assert len(set(cells)) == len(cells) == systems * sentences * conditions
    assert spread(list(map(len, parts))) <= 1
    for part in parts:
        by_sentence, by_system = Counter(c.sentence for c in part), Counter(c.systems[0] for c in part)
        assert spread([by_sentence[n] for n in range(sentences)]) <= 1
        assert spread([by_system[f"s{n}"] for n in range(systems)]) <= 2


def test_as_many_blocks_as_systems_make_a_latin_square():
    for seed in SEEDS:
        test = sketch(systems=4, sentences=12, blocks=4, seed=seed)
        for slot in range(4):
            assert sorted(trial.sentence for trial in scored(test, slot)) == list(range(12))
            assert set(Counter(trial.clips for trial in scored(test, slot)).values()) == {3}


def test_a_system_without_noise_is_heard_once_and_not_once_for_each_noise():
    assert Counter(kind.systems for kind in treatments(sketch(conditions=4, quiet=1))) == {
        ("s0",): 1, ("s1",): 4, ("s2",): 4
    }  # fmt: skip


@pytest.mark.parametrize("method", METHODS)
def test_a_plan_follows_from_the_seed_and_the_slot(method):
    test = sketch(method, practice=2, repeats=1, checks=0)
    assert plan(test, 3) == plan(sketch(method, practice=2, repeats=1), 3)
    assert plan(test, 3) != plan(test, 5)
    assert plan(test, 3) != plan(sketch(method, practice=2, repeats=1, seed=1), 3)


@pytest.mark.parametrize("method", ["ab", "abx", "cmos"])
def test_each_pair_comes_equally_often_in_each_order(method):
    for seed in SEEDS:
        test = sketch(method, sentences=7, conditions=2, blocks=2, seed=seed)
        overall = Counter()
        for slot in range(4):
            orders = Counter(trial.clips for trial in scored(test, slot))
            assert all(abs(count - orders[clips[::-1]]) <= 1 for clips, count in orders.items())
            overall.update((trial.clips, trial.sentence, trial.condition) for trial in scored(test, slot))
        assert all(count == overall[clips[::-1], *cell] for (clips, *cell), count in overall.items())


def test_x_is_each_side_and_each_system_equally_often():
    for seed in SEEDS:
        test = sketch("abx", systems=2, seed=seed)
        assert set(Counter((trial.clips, trial.reference) for trial in scored(test, 0)).values()) == {2}
        four = {(t.sentence, t.clips, t.reference) for slot in range(4) for t in scored(test, slot)}
        assert len(four) == 8 * 4


def test_p835_asks_about_signal_and_background_first_in_half_the_trials_each():
    for seed in SEEDS:
        orders = Counter((trial.clips, trial.scales) for trial in scored(sketch("p835", seed=seed), 0))
        assert orders == {((f"s{n}",), order): 4 for n in range(3) for order in ((0, 1, 2), (1, 0, 2))}


def test_mushra_puts_each_system_at_each_slider_equally_often():
    for seed in SEEDS:
        trials = scored(sketch("mushra", systems=5, sentences=10, seed=seed), 0)
        places = Counter(place for trial in trials for place in enumerate(trial.clips))
        assert (len(places), set(places.values())) == (25, {2})


@pytest.mark.parametrize("method", ["dmos", "cmos"])
def test_each_talker_has_a_null_pair(method):
    test = sketch(method)
    nulls = [trial for trial in scored(test, 0) if set(trial.clips) == {"s0"}]
    assert sorted(test.sentences[trial.sentence].talker for trial in nulls) == ["t0", "t1", "t2", "t3"]


def test_position_cancels_over_two_listeners_and_no_sentence_comes_twice_running():
    for seed in SEEDS:
        test, positions = sketch(seed=seed), defaultdict(int)
        for slot in (0, 1):
            trials = scored(test, slot)
            assert all(first.sentence != second.sentence for first, second in pairwise(trials))
            assert spread(Counter(trial.clips for trial in trials[:12]).values()) <= 2
            for position, trial in enumerate(trials):
                positions[trial.clips, trial.sentence] += position
        assert set(positions.values()) == {23}


def test_practice_comes_first_and_covers_the_systems_and_repeats_follow_their_originals():
    for seed in SEEDS:
        trials = plan(sketch(blocks=2, practice=3, repeats=2, checks=2, seed=seed), 0)
        assert {(trial.purpose, *trial.clips) for trial in trials[:3]} == {
            ("practice", f"s{n}") for n in range(3)
        }
        assert Counter(trial.purpose for trial in trials) == {
            "practice": 3,
            "test": 12,
            "repeat": 2,
            "check": 2,
        }
        for index, trial in enumerate(trials):
            seen = trial._replace(purpose="test")
            assert trial.purpose != "repeat" or seen in trials[:index]
            assert trial.purpose != "practice" or seen not in trials


@pytest.mark.parametrize("method", METHODS)
def test_a_long_test_is_split_until_every_sitting_fits_and_has_breaks(method):
    test = in_blocks(sketch(method, 4, 20, 6, practice=1, minutes=20, break_minutes=6))
    lengths_s = [sitting_s(test, plan(test, slot)) for slot in range(test.blocks)]
    assert 14 * 60 < max(lengths_s) <= 20 * 60
    assert sum(trial.break_before for trial in plan(test, 0)) in (1, 2)


def test_a_sitting_that_cannot_fit_is_refused():
    with pytest.raises(SorilabError, match="Allow more minutes"):
        in_blocks(sketch(practice=20, minutes=3))


def test_more_listeners_detect_less_and_one_detects_nothing():
    few, many = (size_of(sketch(listeners=listeners)).detectable for listeners in (4, 40))
    assert 0 < many < few < 4
    assert "cannot show" in size_of(sketch(listeners=1)).summary
    assert "cannot show" in size_of(sketch(systems=4, sentences=2)).summary
