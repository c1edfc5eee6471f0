"""Simulated listening tests of equal systems, for counting how often an interval holds the truth."""

from functools import cache
from typing import NamedTuple

import numpy as np

from sorilab.listening.analysis.random_effects import Design, RandomEffects
from sorilab.listening.blocks import block_cells
from sorilab_projects.records.base import new_id
from sorilab_projects.records.listening import Condition, ListeningTest, Sentence, System

# Standard deviations on a five-point scale.
LISTENER, SENTENCE, INTERACTION, RESIDUAL = 0.4, 0.3, 0.2, 0.6


class Rates(NamedTuple):
    coverage: float
    false_findings: float
    naive_coverage: float
    naive_false_findings: float


def crossed(rng, listeners=20, sentences=20, systems=2):
    """Each vote's (system, listener, sentence)."""
    return np.indices((systems, listeners, sentences)).reshape(3, -1)


def missing_cells(rng, listeners=20, sentences=20, kept=0.6):
    design = crossed(rng, listeners, sentences)
    return design[:, rng.random(design.shape[1]) < kept]


def latin_square(rng, listeners=20, sentences=40, systems=4):
    """Nobody hears a sentence twice, so no two votes can be paired."""
    system, listener, sentence = design = crossed(rng, listeners, sentences, systems)
    return design[:, (listener + sentence) % systems == system]


def own_items(rng, listeners=30, sentences=30, votes=4):
    """As in a challenge: each system has its own items, and a few listeners rate each."""
    sentence = np.repeat(np.arange(2 * sentences), votes)
    listener = rng.random((2 * sentences, listeners)).argsort()[:, :votes].ravel()
    return np.stack([sentence // sentences, listener, sentence])


def own_listeners(rng, listeners=10, sentences=20):
    system, listener, sentence = crossed(rng, listeners, sentences)
    return np.stack([system, listener + listeners * system, sentence])


def uneven_crowd(rng, listeners=30, sentences=30):
    """A few listeners cast most of the votes."""
    design = crossed(rng, listeners, sentences)
    return design[:, rng.random(design.shape[1]) < 3 / (design[1] + 3)]


def in_noises(rng, listeners=20, sentences=12, conditions=3, blocks=4):
    """The builder's own blocks, for two systems in noises that lie a whole point apart."""
    return _planned(listeners, sentences, conditions, blocks)


@cache
def _planned(listeners, sentences, conditions, blocks):
    test = ListeningTest(
        name="simulated",
        systems=[System(name=name, in_noise=True) for name in "01"],
        sentences=[Sentence(name=str(n), recording=new_id(), duration_s=3) for n in range(sentences)],
        conditions=[Condition(noise="white", snr_db=5 * n) for n in range(conditions)],
        blocks=blocks,
    )
    cells = [
        (listener, cell) for listener in range(listeners) for cell in block_cells(test, listener % blocks)
    ]
    return np.array([(int(cell.systems[0]), who, cell.sentence, cell.condition) for who, cell in cells]).T


DESIGNS = {
    "20 listeners × 20 sentences": crossed,
    "The same, 40 % of the cells missing": missing_cells,
    "Latin square: 4 systems, 20 × 40": latin_square,
    "The builder's 4 blocks: 3 SNRs, 20 × 12": in_noises,
    "30 own items for each system, 4 votes an item": own_items,
    "10 own listeners for each system": own_listeners,
    "30 × 30, most votes by a few listeners": uneven_crowd,
}


def scores(rng, design):
    system, listener, sentence, condition = design
    score = rng.normal(0, RESIDUAL, len(system)) + condition - condition.max() / 2
    for level, deviation in ((listener, LISTENER), (sentence, SENTENCE)):
        score += rng.normal(0, deviation, level.max() + 1)[level]
        score += rng.normal(0, INTERACTION, (system.max() + 1, level.max() + 1))[system, level]
    return score


def rates(make_design, runs, seed=0, effect=0.0):
    """The naive interval is 1.96 × SD / √votes, of the paired differences where all votes pair up."""
    rng, outcomes = np.random.default_rng(seed), []
    for _ in range(runs):
        design = make_design(rng)
        design = np.pad(design, ((0, 4 - len(design)), (0, 0)))
        score = scores(rng, design) + effect * (design[0] == 1)
        fit = RandomEffects(score, Design(*design), step=1e-6)
        means, difference = fit.means(), fit.differences(np.array([0]), np.array([1]))
        a, b = score[design[0] == 0], score[design[0] == 1]
        if np.array_equal(design[1:, design[0] == 0], design[1:, design[0] == 1]):
            naive_variance = np.var(a - b, ddof=1) / len(a)
        else:
            naive_variance = np.var(a, ddof=1) / len(a) + np.var(b, ddof=1) / len(b)
        outcomes.append(
            (
                abs(means.value[0]) < means.margin[0],
                difference.p_values()[0] < 0.05,
                abs(a.mean()) < 1.96 * np.sqrt(np.var(a, ddof=1) / len(a)),
                abs(a.mean() - b.mean()) > 1.96 * np.sqrt(naive_variance),
            )
        )
    return Rates(*np.mean(outcomes, axis=0))
