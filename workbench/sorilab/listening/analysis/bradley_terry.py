"""Bradley-Terry strengths: system i is preferred to j with the chance p_i / (p_i + p_j)."""

from dataclasses import dataclass

import numpy as np

from sorilab.factors import Codes, Floats, Mask
from sorilab.listening.analysis.votes import VoteTable

TOLERANCE = 1e-8
MAX_ITERATIONS = 100_000


@dataclass(frozen=True)
class Strength:
    """One system's place among those that it met, directly or through others.

    Attributes:
        system: Its name.
        group: Counted from 1. Scores of different groups cannot be compared.
        score: The logarithm of its strength, less the mean of its group's.
        smoothed: Whether its group has systems that never lost, or never won, to the rest. Their
            strength would be infinite, so one tie is added to each pair of the group that met.
    """

    system: str
    group: int
    score: float
    smoothed: bool


def strengths(wins: Floats) -> Floats:
    """The likeliest p, summing to 1, from (systems, systems) counts of row preferred to column."""
    met, won = wins + wins.T, wins.sum(axis=1)
    p = np.full(len(wins), 1 / len(wins))
    for _ in range(MAX_ITERATIONS):
        previous, p = p, won / (met / np.add.outer(p, p)).sum(axis=1)
        p /= p.sum()
        if np.linalg.norm(p - previous) < TOLERANCE:
            break
    return p


def win_counts(votes: VoteTable) -> Floats:
    """(systems, systems) from scores of -1, 0 and +1. A tie is half a win for each side."""
    rows = votes.cell_rows
    system, versus = votes.system.codes[rows], votes.versus.codes[rows]
    won = (votes.cell_scores + 1) / 2
    wins = np.zeros((len(votes.system.names),) * 2)
    np.add.at(wins, (system, versus), won)
    np.add.at(wins, (versus, system), 1 - won)
    np.fill_diagonal(wins, 0)
    return wins


def ranking(votes: VoteTable) -> list[Strength]:
    """The systems by group, and the strongest of each group first."""
    wins = win_counts(votes)
    met = wins + wins.T > 0
    groups = _components(met)
    found = []
    for number, group in enumerate(dict.fromkeys(groups[met.any(axis=1)]), 1):
        members = np.flatnonzero(groups == group)
        within = np.ix_(members, members)
        smoothed = bool(_components(wins[within] > 0).any())
        scores = np.log(strengths(wins[within] + 0.5 * smoothed * met[within]))
        found += [
            Strength(votes.system.names[members[at]], number, float(scores[at] - scores.mean()), smoothed)
            for at in np.argsort(-scores, kind="stable")
        ]
    return found


def _components(links: Mask) -> Codes:
    """A code for each set of systems that all reach each other along the links."""
    from scipy.sparse.csgraph import connected_components  # brings scipy.linalg, which ratings never need

    return np.asarray(connected_components(links, connection="strong")[1])
