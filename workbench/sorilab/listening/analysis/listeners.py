"""How each listener votes: vote = the clip's quality + their bias + their inconsistency × noise."""

from typing import NamedTuple

import numpy as np

from sorilab.listening.analysis.factors import Codes, Floats, means_by, some_row
from sorilab.listening.analysis.votes import VoteTable

MIN_VOTES = 10
TOLERANCE = 1e-4
MAX_ITERATIONS = 200


class Habits(NamedTuple):
    """Each (listeners,), and NaN for a listener with too few votes on clips that others judged too."""

    bias: Floats
    inconsistency: Floats
    correlation: Floats
    """With the mean of the other listeners on the same clips; also NaN where either is constant."""


def habits(votes: VoteTable) -> Habits:
    """Estimates quality and the listeners' habits in turn, as P.913 does."""
    size = len(votes.listener.names)
    rows = some_row(votes.cell)
    shared = np.bincount(votes.clip[rows])[votes.clip[rows]] > 1
    score = means_by(votes.score, votes.cell)[shared]
    listener, clip = votes.listener.codes[rows][shared], votes.clip[rows][shared]
    enough = np.bincount(listener, minlength=size) >= MIN_VOTES
    if not enough.any():
        return Habits(*np.full((3, size), np.nan))
    others = (np.bincount(clip, score)[clip] - score) / (np.bincount(clip)[clip] - 1)
    found = *_alternate(score, listener, clip, size), correlations(score, others, listener, size)
    return Habits(*(np.where(enough, values, np.nan) for values in found))


def _alternate(score: Floats, listener: Codes, clip: Codes, size: int) -> tuple[Floats, Floats]:
    counts = np.bincount(listener, minlength=size)
    bias, variance, trust = np.zeros(size), np.zeros(size), np.ones(size)
    for _ in range(MAX_ITERATIONS):
        share = trust[listener] / np.bincount(clip, trust[listener])[clip]
        departure = score - np.bincount(clip, share * (score - bias[listener]))[clip]
        previous = np.concatenate([bias, np.sqrt(variance)])
        bias = means_by(departure, listener, size)
        squares = np.bincount(listener, (departure - bias[listener]) ** 2, size)
        bias -= bias[counts > 0].mean()
        # A vote pulls its clip's quality towards itself, which hides that share of its noise.
        freedom = np.bincount(listener, 1 - share, size)
        variance = squares / np.maximum(freedom, 1e-9)
        # Unless it starts from the panel's spread, a lucky listener's weight grows without bound.
        panel = squares.sum() / freedom.sum() + 1e-12
        trust = (freedom + MIN_VOTES) / (squares + MIN_VOTES * panel)
        if np.abs(np.concatenate([bias, np.sqrt(variance)]) - previous).max() <= TOLERANCE * score.std():
            break
    return bias, np.sqrt(variance)


def correlations(x: Floats, y: Floats, group: Codes, size: int) -> Floats:
    """Pearson's r within each group, and NaN where x or y is constant."""
    x, y = (values - means_by(values, group, size)[group] for values in (x, y))
    spreads = means_by(x * x, group, size), means_by(y * y, group, size)
    varies = np.minimum(*spreads) > 1e-20
    scale = np.sqrt(np.where(varies, spreads[0] * spreads[1], np.nan))
    return np.asarray(np.clip(means_by(x * y, group, size) / scale, -1, 1))
