"""A test's cells (each sentence under each treatment), and their split into Latin-square blocks."""

from itertools import combinations
from math import lcm
from typing import NamedTuple

import numpy as np

from sorilab.listening.methods import METHODS
from sorilab_projects.records.listening import ListeningTest

NO_NOISE = -1


class Treatment(NamedTuple):
    """The systems that meet in a trial, and an index into the test's conditions."""

    systems: tuple[str, ...]
    condition: int


class Cell(NamedTuple):
    systems: tuple[str, ...]
    condition: int
    sentence: int


def reference_of(test: ListeningTest) -> str:
    return next((system.name for system in test.systems if system.role == "reference"), "")


def treatments(test: ListeningTest) -> list[Treatment]:
    """In an order in which any stretch is as even over the systems and the conditions as it can be."""
    names = [system.name for system in test.systems]
    reference = reference_of(test)
    groups: list[tuple[str, ...]]
    match METHODS[test.method].compares:
        case "alone":
            groups = [(name,) for name in names]
        case "reference":
            groups = [(reference, name) for name in names if name != reference]
        case "pairs":
            groups = list(combinations(names, 2))
        case "all":
            groups = [tuple(names)]
    in_noise = {system.name for system in test.systems if system.in_noise}
    noisy = [group for group in groups if in_noise.intersection(group)]
    count = len(noisy) * len(test.conditions)
    diagonals = (_diagonal(step, len(noisy), len(test.conditions)) for step in range(count))
    crossed = [Treatment(noisy[group], condition) for group, condition in diagonals]
    quiet = [Treatment(group, NO_NOISE) for group in groups if group not in noisy]
    spread = [
        ((place + 0.5) / len(part), item) for part in (crossed, quiet) for place, item in enumerate(part)
    ]
    return [treatment for _, treatment in sorted(spread)]


def block_cells(test: ListeningTest, block: int) -> list[Cell]:
    """One block's cells. Together the blocks hold every cell once.

    The table of sentences by treatments is walked along its diagonals and cut into equal stretches. With
    as many blocks as treatments that is a Latin square, and any other number stays nearly as even.
    """
    kinds, sentences = treatments(test), len(test.sentences)
    count = len(kinds) * sentences
    steps = range(count * block // test.blocks, count * (block + 1) // test.blocks)
    places = (_diagonal(step, sentences, len(kinds)) for step in steps)
    # Shuffled, or sentences listed female, male, female would give a listener each system in one sex.
    order = np.random.default_rng(test.design.seed).permutation(sentences).tolist()
    return [Cell(*kinds[kind], order[sentence]) for sentence, kind in places]


def _diagonal(step: int, rows: int, columns: int) -> tuple[int, int]:
    """The place of a walk that visits each of rows × columns places once, moving on in both every step."""
    return step % rows, (step + step // lcm(rows, columns)) % columns
