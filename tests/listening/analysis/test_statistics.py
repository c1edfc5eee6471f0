import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from sorilab.factors import joint_codes
from sorilab.listening.analysis.bradley_terry import strengths
from sorilab.listening.analysis.power import detectable_difference
from sorilab.listening.analysis.random_effects import Design, RandomEffects, holm
from tests.listening.analysis import simulation
from tests.listening.analysis.tables import LONG, by_system, crossed_rows, results_of

PAIRS = ("listener", "item", "system", "versus", "score")


def two_way_anova(table):
    """The textbook's standard error and degrees of freedom for the mean of a full table."""
    listeners, sentences = table.shape
    rows, columns = table.mean(1, keepdims=True), table.mean(0, keepdims=True)
    freedoms = np.array([listeners - 1, sentences - 1, (listeners - 1) * (sentences - 1)])
    rest = ((table - rows - columns + table.mean()) ** 2).sum() / freedoms[2]
    squares = np.array([sentences * rows.var(ddof=1), listeners * columns.var(ddof=1), rest])
    assert squares.argmin() == 2
    combined = squares[0] + squares[1] - rest
    return np.sqrt(combined / table.size), combined**2 / (squares**2 / freedoms).sum()


def test_a_full_table_gives_the_two_way_analysis_of_variance(project):
    rng = np.random.default_rng(0)
    scores = 50 + rng.normal(0, 6, (3, 12, 1)) + rng.normal(0, 5, (3, 1, 9)) + rng.normal(0, 4, (3, 12, 9))
    scores += rng.normal(0, 5, (1, 12, 9))
    results = results_of(project, crossed_rows(scores))
    for name, table in zip("ABC", scores, strict=True):
        error, freedom = two_way_anova(table)
        mean = by_system(results)[name]
        assert (mean.low, mean.high) == pytest.approx(stats.t.interval(0.95, freedom, table.mean(), error))
        assert mean.naive_se == pytest.approx(stats.sem(table, axis=None))
    assert len(results.pairs) == 3
    for pair in results.pairs:
        differences = scores["ABC".index(pair.system)] - scores["ABC".index(pair.versus)]
        error, freedom = two_way_anova(differences)
        assert pair.difference == pytest.approx(differences.mean())
        assert pair.p == pytest.approx(2 * stats.t.sf(abs(differences.mean()) / error, freedom))


@pytest.mark.parametrize("shape", [(15, 1), (1, 15)])
def test_one_sentence_or_one_listener_gives_students_interval_and_says_so(project, shape):
    scores = np.random.default_rng(1).uniform(2, 4, (2, *shape))
    results = results_of(project, crossed_rows(scores))
    mean, [pair] = by_system(results)["A"], results.pairs
    assert (mean.low, mean.high) == pytest.approx(
        stats.ttest_1samp(scores[0].ravel(), 0).confidence_interval()
    )
    if shape[0] == 1:
        assert (pair.p, pair.verdict) == (None, "not shown to differ")
    else:
        assert pair.p == pytest.approx(stats.ttest_rel(*scores.reshape(2, -1)).pvalue)
    assert f"With one {'listener' if shape[0] == 1 else 'sentence'}" in " ".join(results.notes)


@pytest.mark.parametrize("design", simulation.DESIGNS.values(), ids=simulation.DESIGNS)
def test_intervals_cover_95_percent_and_one_pair_in_twenty_is_a_false_finding(design):
    rates = simulation.rates(design, runs=1000)
    assert 0.93 <= rates.coverage <= 0.97
    assert 0.03 <= rates.false_findings <= 0.07
    if design is simulation.crossed:
        assert 0.44 < rates.naive_coverage < 0.54
        assert 0.27 < rates.naive_false_findings < 0.39


def test_the_detectable_difference_is_found_four_times_in_five():
    effect = detectable_difference(20, 40, votes_per_system=200)
    found = simulation.rates(simulation.latin_square, runs=500, effect=effect).false_findings
    assert found == pytest.approx(0.8, abs=0.05)
    assert detectable_difference(1, 20) == np.inf
    assert detectable_difference(20, 20, 100, comparisons=6) > 25 * detectable_difference(20, 20)


def test_holm_matches_a_worked_example():
    assert holm(np.array([0.01, 0.04, 0.03, 0.005, 0.6])) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.6])


@given(st.lists(st.tuples(*[st.integers(0, 3)] * 4, st.integers(1, 5)), min_size=1, max_size=30))
def test_any_design_gives_finite_estimates_that_follow_a_change_of_scale(votes):
    *columns, score = np.array(votes).T
    design, estimates = Design(*map(joint_codes, columns)), []
    first, second = np.triu_indices(design.group.max() + 1, 1)
    for stretch in (1.0, 8.0):
        fit = RandomEffects(stretch * score, design, step=stretch)
        estimates.append(np.concatenate([fit.means().margin, fit.differences(first, second).margin]))
    assert np.isfinite(estimates).all()
    assert (estimates[0] > 0).all()
    assert estimates[1] == pytest.approx(8 * estimates[0])


def test_constant_votes_and_a_single_vote_are_stated(project):
    results = results_of(project, [*crossed_rows(np.full((2, 5, 4), 3)), ("L0", "s0", "C", 5)])
    means = by_system(results)
    assert 2.7 < means["A"].low < 3 < means["A"].high < 3.3
    assert (means["C"].mean, means["C"].low, means["C"].sd) == (5, None, None)
    assert {pair.verdict for pair in results.pairs} == {"not shown to differ"}
    assert "All votes are equal" in results.notes[1]
    assert results.notes[0] == "One listener and one sentence give no interval: C."


def test_a_unanimous_preference_is_a_finding_only_with_enough_votes(project):
    def verdict(size):
        rows = [(f"L{n}", f"s{m}", "new", "old", -1) for n in range(size) for m in range(size)]
        [pair] = results_of(project, rows, PAIRS).pairs
        return pair.system, pair.verdict

    assert [verdict(2), verdict(6)] == [("new", "not shown to differ"), ("new", "worse")]


def test_repeats_are_kept_reported_and_averaged_for_their_cell(project):
    rows = [("a", "s", "X", 1), ("a", "s", "X", 2), ("a", "s", "X", 3), ("b", "s", "X", 5)]
    results = results_of(project, rows)
    [mean] = results.systems
    assert (mean.mean, mean.votes, results.repeats) == (3.5, 4, 2)
    assert mean.histogram == pytest.approx([1 / 6, 1 / 6, 1 / 6, 0, 1 / 2])
    assert "Repeated votes" in results.notes[0]


def test_results_by_noise_and_snr_are_those_of_their_own_votes(project):
    rng, rows, tables = np.random.default_rng(2), [], {}
    for noise in ("white", "babble"):
        for snr_db in (10, -5):
            tables[noise, snr_db] = np.add(rng.uniform(2, 3, (2, 6, 4)), [[[0]], [[snr_db / 10]]])
            rows += [(*row, noise, f"{snr_db} dB") for row in crossed_rows(tables[noise, snr_db])]
    results = results_of(project, rows, (*LONG, "noise", "SNR"))
    assert [part.label for part in results.conditions][:2] == ["babble, -5 dB", "babble, 10 dB"]
    for part in results.conditions:
        assert by_system(part)["B"].mean == pytest.approx(tables[part.noise, part.snr_db][1].mean())
        assert part.pairs[0].verdict == ("better" if part.snr_db > 0 else "worse")
    p = [part.pairs[0].p for part in results.conditions]
    assert min(part.pairs[0].p_holm for part in results.conditions) == pytest.approx(4 * min(p))
    at_10_db = np.mean([tables[noise, 10][1] for noise in ("white", "babble")])
    assert by_system(results.by_snr[1])["B"].mean == pytest.approx(at_10_db)
    assert [part.noise for part in results.by_noise] == ["babble", "white"]


def test_either_way_round_is_the_same_pair_and_shares_add_up(project):
    rows = [
        ("a", "s", "X", "Y", 1),
        ("b", "s", "Y", "X", -1),
        ("c", "s", "Y", "X", 0),
        ("d", "s", "Y", "X", 1),
    ]
    results = results_of(project, rows, PAIRS)
    [pair] = results.pairs
    assert (pair.system, pair.difference, pair.histogram) == ("Y", -0.25, [0.5, 0.25, 0.25])
    assert [(mean.system, mean.mean) for mean in results.systems] == [("X", 0.25), ("Y", -0.25)]


def test_bradley_terry_maximises_the_likelihood():
    wins = np.random.default_rng(3).integers(1, 12, (5, 5)) * (1.0 - np.eye(5))
    best = optimize.minimize(lambda s: (wins * np.logaddexp(0, s - s[:, None])).sum(), np.zeros(5)).x
    found = np.log(strengths(wins))
    assert found - found.mean() == pytest.approx(best - best.mean(), abs=1e-4)


def test_groups_that_never_met_are_ranked_apart_and_an_unbeaten_system_stays_finite(project):
    games = ["AB", "AB", "AB", "BA", "CD", "CD"]
    rows = [(f"L{n}", "s", *game) for n, game in enumerate(games)]
    results = results_of(project, rows, ("listener", "item", "winner", "loser"))
    found = [(one.system, one.group, one.smoothed) for one in results.bradley_terry]
    assert found == [("A", 1, False), ("B", 1, False), ("C", 2, True), ("D", 2, True)]
    assert [one.score for one in results.bradley_terry][::2] == pytest.approx(np.log([3, 5]) / 2)
    assert "2 groups that never met" in " ".join(results.notes)


def test_scores_are_set_against_measures_on_the_clips_that_have_them(project):
    rng = np.random.default_rng(4)
    scores, pesq = rng.integers(1, 6, (5, 3, 4)), rng.uniform(1, 4.5, (5, 4))
    rows = [(*row, pesq["ABCDE".index(row[2]), int(row[1][1])]) for row in crossed_rows(scores)]
    rows += [("L0", "s9", "A", 1, "n/a")]
    [found] = results_of(project, rows, (*LONG, "pesq")).objective
    means = pesq.mean(1), scores.mean((1, 2))
    assert (found.measure, found.clips, found.missing) == ("PESQ", 20, 1)
    assert found.pearson == pytest.approx(stats.pearsonr(*means).statistic)
    assert found.spearman == pytest.approx(stats.spearmanr(*means).statistic)
    assert found.clip_pearson == pytest.approx(stats.pearsonr(pesq.ravel(), scores.mean(1).ravel()).statistic)
