"""Means and their differences, with listeners and sentences both random.

Two votes are correlated if they share a listener or a sentence, so the covariance of two groups'
means is a sum over such pairs of votes. For a grouping g of the votes (by listener, by sentence, or
by cell, which is both), take the products

    Q_g = Σ (a group's weighted residuals in one level) × (the other group's in that level)
    T_g = Σ (a group's share of votes in one level) × (the other group's share in that level)

Then Cov = (Q_listener + Q_sentence − Q_cell) / (1 − T_listener − T_sentence + T_cell).

Where every listener rates every sentence, this is exactly the two-way analysis of variance,
(MS_listener + MS_sentence − MS_rest) / votes, of the scores or of their paired differences. Unlike
that, it needs no full table: cells may be missing, and systems may share only some of their
listeners and none of their sentences.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import stdtr, stdtrit

from sorilab.factors import Codes, Floats, joint_codes, levels_in, means_by, some_row
from sorilab.listening.analysis.power import ALPHA

TINY = 1e-12
SHRINKAGE_CELLS = 3


@dataclass(frozen=True)
class Estimates:
    """Values with their standard errors and Satterthwaite's degrees of freedom, all of one shape."""

    value: Floats
    error: Floats
    freedom: Floats

    @property
    def margin(self) -> Floats:
        """Half the width of the 95 % interval."""
        return np.asarray(stdtrit(self.freedom, 1 - ALPHA / 2) * self.error)

    def p_values(self) -> Floats:
        """Two-sided, against zero."""
        return np.asarray(2 * stdtr(self.freedom, -np.abs(self.value) / self.error))


class Design(NamedTuple):
    """Who cast each score and on what, as codes from 0. No group's code is skipped."""

    group: Codes
    listener: Codes
    sentence: Codes
    condition: Codes


class _Products(NamedTuple):
    """Q and T of one grouping, each (groups, groups)."""

    residuals: Floats
    shares: Floats


class _Grouping:
    """The votes by listener, by sentence or by cell, as the entries of a (levels, groups) matrix."""

    def __init__(self, level: Codes, group: Codes, counts: Codes) -> None:
        self._entry, self._counts = joint_codes(level, group), counts
        rows = some_row(self._entry)
        self._places = group[rows], np.concatenate([[0], np.bincount(level[rows]).cumsum()])
        self._shares = self._product(None)

    def products(self, residual: Floats) -> _Products:
        return _Products(self._product(residual), self._shares)

    def _product(self, values: Floats | None) -> Floats:
        sums = csr_array((np.bincount(self._entry, values).astype(float, copy=False), *self._places))
        return np.asarray((sums.T @ sums).toarray() / np.outer(self._counts, self._counts))


class RandomEffects:
    """The means of groups of scores, and the differences between them.

    `step` is the smallest difference between two votes. Unanimous votes get the error that one
    dissenter would cause, since a few equal votes do not prove that all would be.
    """

    def __init__(self, score: Floats, design: Design, step: float) -> None:
        self._design = design
        self._counts = np.bincount(design.group)
        self._mean = means_by(score, design.group)
        self._step = step
        self._cell = joint_codes(design.listener, design.sentence)
        self._residual = score - _fixed_effects(score, design, self._mean)
        levels = design.listener, design.sentence, self._cell
        self._groupings = [_Grouping(level, design.group, self._counts) for level in levels]

    def means(self) -> Estimates:
        groups = np.arange(len(self._mean))
        return self._contrasts(groups, groups, 0.0, self._residual, self._residual, self._residual)

    def differences(self, first: Codes, second: Codes) -> Estimates:
        """The mean of each group in `first` less that of its partner in `second`.

        In a Latin square a listener hears two systems on different sentences. The sentences' own
        difficulty cancels over all listeners but blurs each one's difference, so it is taken out of
        the sums by listener, and likewise each listener's leniency out of the sums by sentence.
        """
        cells, in_cell = some_row(self._cell), means_by(self._residual, self._cell)
        leniency = _effect_of_others(in_cell, self._design.listener[cells])[self._cell]
        difficulty = _effect_of_others(in_cell, self._design.sentence[cells])[self._cell]
        rest = self._residual - leniency - difficulty
        return self._contrasts(first, second, 1.0, rest + leniency, rest + difficulty, rest)

    def _contrasts(
        self, a: Codes, b: Codes, k: float, by_listener: Floats, by_sentence: Floats, by_cell: Floats
    ) -> Estimates:
        """Estimates of mean[a] − k × mean[b], from the residuals to sum in each grouping."""

        def own(matrix: Floats) -> Floats:
            return np.asarray(matrix[a, a] + k * matrix[b, b])

        def spread(matrix: Floats) -> Floats:
            return np.asarray(own(matrix) - 2 * k * matrix[a, b])

        *factors, cell = map(_Grouping.products, self._groupings, (by_listener, by_sentence, by_cell))
        factors = [_unless_single(factor, cell) for factor in factors]
        covariance = _ratio(
            factors[0].residuals + factors[1].residuals - cell.residuals,
            1 - factors[0].shares - factors[1].shares + cell.shares,
        )
        squares = [spread(_ratio(factor.residuals, 1 - factor.shares)) for factor in factors]
        rest = np.maximum(squares[0] + squares[1] - spread(covariance), 0)
        least = (self._step / np.minimum(self._counts[a], self._counts[b])) ** 2
        # Neither factor can take variance away, so each counts only by what it adds to the rest.
        variance = np.max([spread(covariance), *squares, rest, least], axis=0)
        freedoms = []
        for _, shares in factors:
            # With equal shares, one fewer than the levels; twice that if the groups share none.
            alone = np.maximum(1 / np.diag(shares) - 1, TINY)
            blur = shares**2 / np.sqrt(np.outer(alone, alone))
            freedoms.append(own(shares) ** 2 / (own(blur) + 2 * k * blur[a, b]))
        terms = zip((*squares, rest), (*freedoms, freedoms[0] * freedoms[1]), strict=True)
        noise = sum(term**2 / freedom for term, freedom in terms)
        # A factor whose levels are single cells cancels against them, and the other decides alone.
        idle = [own(gap) + 2 * k * gap[a, b] < TINY for gap in (one.shares - cell.shares for one in factors)]
        freedom = np.select(
            [idle[0], idle[1], variance == least],
            [freedoms[1], freedoms[0], np.minimum(*freedoms)],
            1 / np.maximum(noise / variance**2, TINY),
        )
        return Estimates(self._mean[a] - k * self._mean[b], np.sqrt(variance), np.maximum(freedom, 1))


def _effect_of_others(residual: Floats, level: Codes) -> Floats:
    """For each cell, the mean of its level's other cells, or it would take out some of its own error.

    The mean of a few cells is mostly noise, so it is shrunk towards zero.
    """
    others = np.bincount(level) - 1.0
    return (np.bincount(level, residual)[level] - residual) / (others + SHRINKAGE_CELLS)[level]


def _fixed_effects(score: Floats, design: Design, group_means: Floats) -> Floats:
    """What each score is expected to be. Noises and SNRs are chosen, so their effect is no error.

    A condition that only a few of a group's listeners or sentences met cannot be told from them.
    """
    if not design.condition.any():
        return group_means[design.group]
    stratum = joint_codes(design.group, design.condition)
    crossed = np.ones(len(score), dtype=bool)
    for level in (design.listener, design.sentence):
        crossed &= 2 * levels_in(stratum, level)[stratum] > levels_in(design.group, level)[design.group]
    return np.where(crossed, means_by(score, stratum)[stratum], group_means[design.group])


def _unless_single(factor: _Products, cell: _Products) -> _Products:
    """One listener, or one sentence, shows no spread: only the other factor is left to be random."""
    single = factor.shares > 1 - 1e-9
    return _Products(*(np.where(single, plain, own) for own, plain in zip(factor, cell, strict=True)))


def _ratio(above: Floats, below: Floats) -> Floats:
    """The quotient, and 0 where the votes hold nothing to estimate it from."""
    return np.asarray(np.divide(above, below, out=np.zeros_like(above), where=below > TINY))


def holm(p_values: Floats) -> Floats:
    """P-values adjusted so that the chance of any false finding among them stays under their level."""
    order = np.argsort(p_values)
    adjusted = np.empty_like(p_values)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)
