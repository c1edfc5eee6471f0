"""Each system's mean and each pair's verdict, from the votes on one question."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from sorilab.factors import Codes, Floats, Mask, joint_codes, levels_in, means_by, some_row
from sorilab.listening.analysis.power import ALPHA
from sorilab.listening.analysis.random_effects import Design, Estimates, RandomEffects, holm
from sorilab.listening.analysis.votes import PAIRED_METHODS, VoteTable, turned
from sorilab_projects.records.listening import ListeningTest

BETTER, WORSE, TOLD_APART, NOT_SHOWN = "better", "worse", "told apart", "not shown to differ"


@dataclass(frozen=True)
class Mean:
    """One system's score. In a test of pairs, it is the system's side of every pair that it was in.

    Attributes:
        system: Its name.
        mean: Of the votes, once a listener's repeats on one clip are averaged.
        low: The lower end of the 95 % interval, cut to the scale; None with only one vote.
        high: Its upper end.
        votes: How many votes it got, repeats included.
        listeners: From how many listeners.
        items: On how many sentences.
        sd: The standard deviation of the votes.
        naive_se: sd / √votes, as if votes were independent. Much of the literature gives 1.96 times this.
        histogram: The share of the votes in each of the test's `bins`.
    """

    system: str
    mean: float
    low: float | None
    high: float | None
    votes: int
    listeners: int
    items: int
    sd: float | None
    naive_se: float | None
    histogram: list[float]


@dataclass(frozen=True)
class Pair:
    """One system against another.

    Attributes:
        system: The one that the verdict is about.
        versus: The other.
        difference: `system` less `versus`. In ABX, the share of right answers less one half.
        low: The lower end of its 95 % interval, which is not widened for the number of pairs.
        high: Its upper end.
        p: Two-sided; None where either system has fewer than two listeners.
        p_holm: After Holm's correction.
        verdict: `better`, `worse` or `not shown to differ` at 5 %. In ABX, `told apart` for the first.
        votes: How many votes it rests on.
        histogram: In a test of pairs, the share of this pair's votes in each of the test's `bins`.
    """

    system: str
    versus: str
    difference: float
    low: float | None
    high: float | None
    p: float | None
    p_holm: float | None
    verdict: str
    votes: int
    histogram: list[float]


def bins(test: ListeningTest) -> dict[str, float]:
    """The name and middle of each bar of a histogram: a short scale's points, or a long one's fifths."""
    span = test.high - test.low
    if test.method == "abx":
        return {"wrong": 0, "undecided": 0.5, "right": 1}
    if test.method == "ab":
        return {"second preferred": -1, "no preference": 0, "first preferred": 1}
    if span in range(2, 11):
        return {f"{test.low + step:g}": test.low + step for step in range(int(span) + 1)}
    starts = test.low + span * np.arange(5) / 5
    return {f"{start:g} to {start + span / 5:g}": start + span / 10 for start in starts}


def compare(votes: VoteTable, test: ListeningTest) -> tuple[list[Mean], list[Pair]]:
    """The means, best first, and the pairs before `corrected`. Pairs must be `one_way_round`."""
    if not votes:
        return [], []
    if test.method in PAIRED_METHODS:
        sides = _both_sides(votes, test)
        means = _means(_fit(sides, joint_codes(sides.system.codes), test), test)
        pairs = _direct_pairs(votes[votes.system.codes != votes.versus.codes], test)
    else:
        fit = _fit(votes, joint_codes(votes.system.codes), test)
        means, pairs = _means(fit, test), _rated_pairs(fit, test)
    return sorted(means, key=lambda mean: -mean.mean), pairs


def corrected(pairs: list[Pair], test: ListeningTest) -> list[Pair]:
    """Gives one family of pairs their verdicts."""
    adjusted = iter(holm(np.array([pair.p for pair in pairs if pair.p is not None])).tolist())
    above, below = (TOLD_APART, NOT_SHOWN) if test.method == "abx" else (BETTER, WORSE)

    def judged(pair: Pair, p: float) -> Pair:
        verdict = NOT_SHOWN if p >= ALPHA else above if pair.difference > 0 else below
        return replace(pair, p_holm=p, verdict=verdict)

    return [pair if pair.p is None else judged(pair, next(adjusted)) for pair in pairs]


class _Fit(NamedTuple):
    """Groups of votes. All but the model have one entry a group; `examples` is one vote of each."""

    model: RandomEffects
    examples: VoteTable
    votes: Codes
    cells: Codes
    listeners: Codes
    items: Codes
    sd: Floats
    histograms: list[list[float]]


def _fit(votes: VoteTable, group: Codes, test: ListeningTest) -> _Fit:
    rows, score = votes.cell_rows, votes.cell_scores
    columns = (votes.listener.codes, votes.item.codes, votes.condition)
    design = Design(group[rows], *(joint_codes(column[rows]) for column in columns))
    cells = np.bincount(design.group)
    squares = np.bincount(design.group, (score - means_by(score, design.group)[design.group]) ** 2)
    middles = np.array(list(bins(test).values()))
    bar = np.searchsorted((middles[1:] + middles[:-1]) / 2, votes.score, side="right")
    weight = 1 / np.bincount(votes.cell)[votes.cell] / cells[group]
    shares = np.bincount(group * len(middles) + bar, weight, len(cells) * len(middles))
    return _Fit(
        RandomEffects(score, design, _step(votes.score, test)),
        votes[some_row(group)],
        np.bincount(group),
        cells,
        levels_in(design.group, design.listener),
        levels_in(design.group, design.sentence),
        np.sqrt(squares / np.maximum(cells - 1, 1)),
        shares.astype(float).reshape(len(cells), -1).tolist(),
    )


def _step(score: Floats, test: ListeningTest) -> float:
    """The least by which one vote can differ from another."""
    span = test.high - test.low
    usual = span if test.method in ("ab", "abx") else span / 4
    return float(np.diff(np.unique(score)).min(initial=usual))


def _means(fit: _Fit, test: ListeningTest) -> list[Mean]:
    estimates = fit.model.means()
    known = np.maximum(fit.listeners, fit.items) > 1
    columns = (
        fit.examples.system.texts(),
        estimates.value.tolist(),
        *(_or_none(end, known) for end in _interval(estimates, test.low, test.high)),
        *(counts.tolist() for counts in (fit.votes, fit.listeners, fit.items)),
        *(_or_none(spread, fit.cells > 1) for spread in (fit.sd, fit.sd / np.sqrt(fit.cells))),
        fit.histograms,
    )
    return [Mean(*row) for row in zip(*columns, strict=True)]


def _rated_pairs(fit: _Fit, test: ListeningTest) -> list[Pair]:
    versus, system = np.triu_indices(len(fit.votes), 1)
    return _pairs(
        zip(fit.examples.system[system].texts(), fit.examples.system[versus].texts(), strict=True),
        fit.model.differences(system, versus),
        test.high - test.low,
        np.minimum(fit.listeners[system], fit.listeners[versus]),
        fit.votes[system] + fit.votes[versus],
    )


def _direct_pairs(votes: VoteTable, test: ListeningTest) -> list[Pair]:
    if not votes:
        return []
    fit = _fit(votes, joint_codes(votes.versus.codes, votes.system.codes), test)
    means = fit.model.means()
    pairs = _pairs(
        zip(fit.examples.system.texts(), fit.examples.versus.texts(), strict=True),
        replace(means, value=means.value - (test.low + test.high) / 2),
        (test.high - test.low) / 2,
        fit.listeners,
        fit.votes,
    )
    return [replace(pair, histogram=shares) for pair, shares in zip(pairs, fit.histograms, strict=True)]


def _both_sides(votes: VoteTable, test: ListeningTest) -> VoteTable:
    """Each vote once for each system of its pair, unless all are judged against one reference."""
    if test.method == "cmos" and np.ptp(votes.versus.codes) == 0:
        return votes
    mirrored = np.flatnonzero(votes.system.codes != votes.versus.codes)
    rows = np.concatenate([np.arange(len(votes)), mirrored])
    return turned(votes[rows], test, np.arange(len(rows)) >= len(votes))


def _pairs(
    names: Iterable[tuple[str, str]], differences: Estimates, widest: float, listeners: Codes, votes: Codes
) -> list[Pair]:
    """One listener's taste says nothing of anyone else's, so it gets neither interval nor p."""
    uncertain = (*_interval(differences, -widest, widest), differences.p_values())
    low, high, p = (_or_none(values, listeners > 1) for values in uncertain)
    value, counts = differences.value.tolist(), votes.tolist()
    return [
        Pair(system, versus, value[at], low[at], high[at], p[at], None, NOT_SHOWN, counts[at], [])
        for at, (system, versus) in enumerate(names)
    ]


def _interval(estimates: Estimates, lowest: float, highest: float) -> tuple[Floats, Floats]:
    margin = estimates.margin
    return np.maximum(estimates.value - margin, lowest), np.minimum(estimates.value + margin, highest)


def _or_none(values: Floats, known: Mask) -> list[float | None]:
    return [value if there else None for value, there in zip(values.tolist(), known.tolist(), strict=True)]
