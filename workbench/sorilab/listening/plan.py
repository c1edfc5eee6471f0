"""Each listener's trials: seeded, and balanced over order, side and sentence.

Listener number `slot` gets block `slot % blocks`. The listeners of one block take turns: the second hears
the first one's order backwards with every pair's sides exchanged, so that position and side cancel exactly.
"""

from collections.abc import Sequence
from itertools import groupby
from math import ceil
from typing import NamedTuple

import numpy as np

from sorilab.listening.blocks import NO_NOISE, Cell, block_cells, reference_of, treatments
from sorilab.listening.methods import METHODS
from sorilab_projects import SorilabError
from sorilab_projects.records.listening import ListeningTest, Purpose

CLEAN = "clean"
RUINED = "attention check"
GAP_S = 0.6
INTRODUCTION_S = 120.0
BREAK_S = 60.0


class Planned(NamedTuple):
    """A trial by its systems' names. `Trial` is the same with the names hidden."""

    purpose: Purpose
    sentence: int
    condition: int
    clips: tuple[str, ...]
    reference: str = ""
    scales: tuple[int, ...] = (0,)
    passing: tuple[int, ...] = ()
    break_before: bool = False


def plan(test: ListeningTest, slot: int) -> list[Planned]:
    turn, block = divmod(slot, test.blocks)

    def generator(purpose: int, shared_by: int) -> np.random.Generator:
        return np.random.default_rng([test.design.seed, block, purpose, turn // shared_by])

    cells = block_cells(test, block)
    cells += _null_pairs(test, cells)
    # Sides alternate along this ranking, so they are even within each system, and each noise of it.
    sides = generator(0, len(test.systems) if test.method == "mushra" else 4)
    ranked = sorted(_shuffled(cells, sides), key=lambda cell: (cell.systems, cell.condition))
    trials = {
        cell: _arranged(test, cell, turn + block + rank, places)
        for rank, (cell, places) in enumerate(zip(ranked, _places(ranked, turn, sides), strict=True))
    }
    order = [trials[cell] for cell in _ordered(cells, generator(1, 2))][:: -1 if turn % 2 else 1]
    rng = generator(2, 1)
    return _with_breaks(test, _practice(test, cells, rng) + _with_extras(test, order, rng))


def sitting_s(test: ListeningTest, trials: Sequence[Planned]) -> float:
    """About how long a listener takes, from the consent to the thanks."""
    return INTRODUCTION_S + sum(_trial_s(test, trial) + BREAK_S * trial.break_before for trial in trials)


def longest_sitting_s(test: ListeningTest) -> float:
    return max(sitting_s(test, plan(test, block)) for block in range(test.blocks))


def in_blocks(test: ListeningTest) -> ListeningTest:
    """The test with few enough trials in a block that no sitting runs over the design's minutes."""
    kinds, limit_s = treatments(test), 60 * test.design.minutes
    cells = len(kinds) * len(test.sentences)
    first = _arranged(test, Cell(*kinds[0], 0), 0, range(len(kinds[0].systems)))
    all_s = len(kinds) * sum(_trial_s(test, first._replace(sentence=at)) for at in range(len(test.sentences)))
    blocks = min(ceil(all_s / limit_s), cells)
    while (longest_s := longest_sitting_s(split := test.replace(blocks=blocks))) > limit_s:
        if blocks == cells:
            raise SorilabError(
                f"Even with one scored trial, a sitting takes {ceil(longest_s / 60)} minutes. Allow more "
                "minutes, or use shorter sentences or fewer practice trials, repeats and checks."
            )
        blocks = min(blocks + 1 + blocks // 16, cells)
    return split


def _trial_s(test: ListeningTest, trial: Planned) -> float:
    rules, sounds = METHODS[test.method], len(trial.clips) + bool(trial.reference)
    hearing_s = sounds * (test.sentences[trial.sentence].duration_s + GAP_S)
    return rules.hearings * hearing_s + rules.answer_s * len(trial.scales)


def _shuffled(cells: Sequence[Cell], rng: np.random.Generator) -> list[Cell]:
    return [cells[index] for index in rng.permutation(len(cells))]


def _null_pairs(test: ListeningTest, cells: Sequence[Cell]) -> list[Cell]:
    """The reference against itself, once for each talker."""
    if METHODS[test.method].compares != "reference":
        return []
    reference = reference_of(test)
    noisy = any(system.in_noise for system in test.systems if system.name == reference)
    of_talker = {test.sentences[cell.sentence].talker: cell for cell in cells}
    return [
        Cell((reference, reference), cell.condition if noisy else NO_NOISE, cell.sentence)
        for cell in of_talker.values()
    ]


def _places(cells: Sequence[Cell], turn: int, rng: np.random.Generator) -> list[Sequence[int]]:
    """Rows of random Latin squares, which put each system at each of MUSHRA's sliders in turn."""
    size = len(cells[0].systems)
    rows: list[Sequence[int]] = []
    while len(rows) < len(cells):
        systems, columns = rng.permutation(size), rng.permutation(size)
        rows += [systems[(columns + row + turn) % size].tolist() for row in range(size)]
    return rows[: len(cells)]


def _arranged(test: ListeningTest, cell: Cell, turn: int, places: Sequence[int]) -> Planned:
    """Every two turns cover both sides, and every four also both answers of ABX."""
    trial = Planned("test", cell.sentence, cell.condition, cell.systems[:: -1 if turn % 2 else 1])
    match test.method:
        case "abx":
            return trial._replace(reference=trial.clips[turn // 2 % 2])
        case "dmos":
            return trial._replace(reference=cell.systems[0], clips=cell.systems[1:])
        case "p835":
            return trial._replace(scales=(1, 0, 2) if turn % 2 else (0, 1, 2))
        case "mushra":
            clips = tuple(cell.systems[place] for place in places)
            return trial._replace(clips=clips, reference=reference_of(test), scales=(0,) * len(clips))
    return trial


def _ordered(cells: Sequence[Cell], rng: np.random.Generator) -> list[Cell]:
    """A random order with each system spread over the sitting, and no sentence twice running if avoidable."""
    spread: list[tuple[float, Cell]] = []
    for _, group in groupby(sorted(cells), key=lambda cell: cell.systems):
        members = _shuffled(list(group), rng)
        spread += [((place + rng.random()) / len(members), cell) for place, cell in enumerate(members)]
    order = [cell for _, cell in sorted(spread)]
    for _ in range(2):
        for place in range(1, len(order)):
            others = (
                at for at in range(place, len(order)) if order[at].sentence != order[place - 1].sentence
            )
            order.insert(place, order.pop(next(others, place)))
        order.reverse()
    return order


def _practice(test: ListeningTest, own: Sequence[Cell], rng: np.random.Generator) -> list[Planned]:
    """Runs through the systems, on cells that this listener will not be scored on where there are any."""
    kinds = treatments(test)
    start = int(rng.integers(len(kinds)))
    trials = []
    for number in range(test.design.practice or 0):
        kind = kinds[(start + number) % len(kinds)]
        cells = _shuffled([Cell(*kind, sentence) for sentence in range(len(test.sentences))], rng)
        cell = next((cell for cell in cells if cell not in own), cells[0])
        places = rng.permutation(len(cell.systems)).tolist()
        trials.append(_arranged(test, cell, int(rng.integers(4)), places)._replace(purpose="practice"))
    return trials


def _with_extras(test: ListeningTest, order: list[Planned], rng: np.random.Generator) -> list[Planned]:
    """Early trials come again in the second half, and attention checks are spread over the whole."""
    trials, checks = list(order), test.design.checks
    pool = max(len(order) // 2, min(test.design.repeats, len(order)))
    for index in rng.permutation(pool)[: test.design.repeats]:
        place = int(rng.integers(min(pool + 1, len(trials)), len(trials) + 1))
        trials.insert(place, order[index]._replace(purpose="repeat"))
    first_turn = int(rng.integers(4))
    for number in range(checks):
        place = round((number + rng.uniform(0.3, 0.9)) / checks * len(trials))
        trials.insert(place, _check(test, int(rng.integers(len(test.sentences))), first_turn + number))
    return trials


def _check(test: ListeningTest, sentence: int, turn: int) -> Planned:
    """A ruined clip, which anyone who listens rates low and tells from the clean one."""
    alone = METHODS[test.method].compares == "alone"
    trial = _arranged(test, Cell((RUINED,) if alone else (CLEAN, RUINED), NO_NOISE, sentence), turn, ())
    if len(trial.clips) == 1:
        return trial._replace(purpose="check", passing=(1, 2))
    side = 1 if trial.clips[1] == (trial.reference or CLEAN) else -1
    passing = tuple(side * size for size in range(1, METHODS[test.method].high + 1))
    return trial._replace(purpose="check", passing=passing)


def _with_breaks(test: ListeningTest, trials: list[Planned]) -> list[Planned]:
    """Cuts the scored trials into equal parts, none longer than the time between breaks."""
    ends_s = np.cumsum([_trial_s(test, trial) * (trial.purpose != "practice") for trial in trials])
    parts = ceil(ends_s[-1] / (60 * test.design.break_minutes))
    starts = set(np.searchsorted(ends_s, ends_s[-1] * np.arange(1, parts) / parts - 1e-6) + 1)
    return [trial._replace(break_before=index in starts) for index, trial in enumerate(trials)]
