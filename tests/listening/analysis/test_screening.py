import numpy as np
import pytest

from sorilab.listening.analysis.results import listen_results
from tests.listening.analysis.tables import LONG, by_system, crossed_rows, results_of


def mushra_rows(changes, anchor="anchor70", listeners=8, items=20):
    """`changes` holds the scores that differ from the usual, by (listener, item, system)."""
    usual = {"reference": 100, anchor: 60, "codec": 70}
    cells = ((who, item, system) for who in range(listeners) for item in range(items) for system in usual)
    return [(*cell, changes.get(cell, usual[cell[2]])) for cell in cells]


def excluded(results):
    return {one.listener: one.excluded for one in results.listeners if one.excluded}


def test_missing_the_hidden_reference_on_more_than_15_percent_excludes(project):
    changes = {(who, item, "reference"): 89 for who, misses in ((0, 3), (1, 4)) for item in range(misses)}
    changes |= {(2, item, "reference"): 90 for item in range(20)}
    changes |= {(1, item, "codec"): 30 for item in range(20)}
    results = results_of(project, mushra_rows(changes))
    assert excluded(results) == {"1": "rated the hidden reference under 90 on 4 of 20 items"}
    assert (by_system(results)["codec"].mean, by_system(results.unscreened)["codec"].mean) == (70, 65)
    everyone = listen_results(project, results.name, screened=False)
    assert everyone.systems == results.unscreened.systems
    assert "These figures include" in everyone.notes[0]


def test_the_anchor_rule_skips_items_that_mislead_many_and_needs_a_7_khz_anchor(project):
    def rows(anchor):
        changes = {(who, item, anchor): 95 for who in range(3) for item in range(10)}
        return mushra_rows(changes | {(7, item, anchor): 91 for item in (10, 11)}, anchor)

    expected = {"7": "rated the 7 kHz anchor over 90 on 2 of 10 items"}
    assert excluded(results_of(project, rows("anchor70"))) == expected
    assert excluded(results_of(project, rows("Anchor"))) == {}
    assert excluded(results_of(project, rows("Anchor"), mid_anchor="Anchor")) == expected


def test_bias_and_inconsistency_are_recovered_from_few_votes_on_each_clip(project):
    rng = np.random.default_rng(0)
    bias, inconsistency = np.linspace(-10, 10, 12), rng.permutation(np.linspace(3, 9, 12))
    scores = rng.uniform(40, 60, (4, 1, 400)) + rng.normal(
        bias[:, None], inconsistency[:, None], (4, 12, 400)
    )
    rows = [row for row in crossed_rows(scores.clip(0, 100)) if rng.random() < 1 / 3]
    listeners = results_of(project, [*rows, ("newcomer", "s0", "A", 50)]).listeners
    assert [one.bias for one in listeners[:12]] == pytest.approx(bias, abs=1.2)
    assert [one.inconsistency for one in listeners[:12]] == pytest.approx(inconsistency, rel=0.17)
    assert (listeners[12].votes, listeners[12].bias, listeners[12].correlation) == (1, None, None)


def test_a_guesser_and_a_constant_voter_are_excluded_only_by_a_rule_set_beforehand(project):
    rng = np.random.default_rng(1)
    scores = (np.arange(1, 6)[:, None, None] + rng.normal(0, 0.4, (5, 8, 8))).clip(1, 5)
    scores[:, 0], scores[:, 1] = rng.integers(1, 6, (5, 8)), 3
    assert excluded(results_of(project, crossed_rows(scores))) == {}
    reasons = excluded(results_of(project, crossed_rows(scores), min_correlation=0.6))
    assert (list(reasons), reasons["L1"]) == (["L0", "L1"], "always gave the same vote")


def test_a_test_with_every_vote_excluded_says_so(project):
    results = results_of(project, [("a", "s", "X", 3, 0), ("b", "s", "X", 4, "no")], (*LONG, "valid"))
    assert (results.systems, results.notes[0]) == ([], "Every vote is excluded.")
    assert results.unscreened.systems[0].mean == 3.5
