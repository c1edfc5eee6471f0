"""How each listener votes: vote = the clip's quality + their bias + their inconsistency × noise."""

from typing import NamedTuple

import numpy as np

from sorilab.factors import Codes, Floats, joint_codes, means_by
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
    rows = votes.cell_rows
    clip = votes.clip[rows]
    shared = (np.bincount(clip) > 1)[clip]
    score = votes.cell_scores[shared]
    listener, clip = votes.listener.codes[rows[shared]], joint_codes(clip[shared])
    enough = np.bincount(listener, minlength=size) >= MIN_VOTES
    if not enough.any():
        return Habits(*np.full((3, size), np.nan))
    others = (np.bincount(clip, score)[clip] - score) / (np.bincount(clip) - 1)[clip]
    found = *_alternate(score, listener, clip, size), correlations(score, others, listener, size)
    return Habits(*(np.where(enough, values, np.nan) for values in found))


def _alternate(score: Floats, listener: Codes, clip: Codes, size: int) -> tuple[Floats, Floats]:
    """Each listener's bias and inconsistency. Every sum is a product with a (clips, listeners) matrix."""
    from scipy.sparse import csr_array  # importing votes reads this module, and needs no scipy

    tolerance = TOLERANCE * score.std()
    score = score - means_by(score, clip)[clip]  # or the sums of squares would cancel
    scores = csr_array(
        (score, (clip.astype(np.int32), listener.astype(np.int32))), shape=(clip.max() + 1, size)
    )
    voted = csr_array((np.ones(len(score)), scores.indices, scores.indptr), scores.shape)
    counts, sums, own_squares = (np.bincount(listener, values, size) for values in (None, score, score**2))
    bias, spread, trust = np.zeros(size), np.zeros(size), np.ones(size)
    for _ in range(MAX_ITERATIONS):
        weight = 1 / (voted @ trust)
        quality = weight * (scores @ trust - voted @ (trust * bias))
        previous = np.concatenate([bias, spread])
        bias = (sums - voted.T @ quality) / np.maximum(counts, 1)
        squares = own_squares - 2 * (scores.T @ quality) + voted.T @ quality**2 - counts * bias**2
        squares = np.maximum(squares, 0)
        bias -= bias[counts > 0].mean()
        # A vote pulls its clip's quality towards itself, which hides that share of its noise.
        freedom = counts - trust * (voted.T @ weight)
        spread = np.sqrt(squares / np.maximum(freedom, 1e-9))
        # Unless it starts from the panel's spread, a lucky listener's weight grows without bound.
        panel = squares.sum() / freedom.sum() + 1e-12
        trust = (freedom + MIN_VOTES) / (squares + MIN_VOTES * panel)
        if np.abs(np.concatenate([bias, spread]) - previous).max() <= tolerance:
            break
    return bias, spread


def correlations(x: Floats, y: Floats, group: Codes, size: int) -> Floats:
    """Pearson's r within each group, and NaN where x or y is constant."""
    x, y = (values - means_by(values, group, size)[group] for values in (x, y))
    spreads = means_by(x * x, group, size), means_by(y * y, group, size)
    varies = np.minimum(*spreads) > 1e-20
    scale = np.sqrt(np.where(varies, spreads[0] * spreads[1], np.nan))
    return np.asarray(np.clip(means_by(x * y, group, size) / scale, -1, 1))
