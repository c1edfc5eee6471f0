"""The listeners' scores against objective measures of the same sounds."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from sorilab.factors import Factor, Floats, joint_codes, means_by, some_row
from sorilab.listening.analysis.listeners import correlations
from sorilab.listening.analysis.votes import PAIRED_METHODS, VoteTable
from sorilab.listening.tests import find_test
from sorilab.progress import SILENT, Progress
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.listening import ListeningTest
from sorilab_projects.records.measures import Measured, StimulusMeasures

MIN_POINTS = 3


@dataclass(frozen=True)
class Point:
    """One system under one noise and SNR: the mean measure and the mean score of the same clips."""

    system: str
    noise: str
    snr_db: float | None
    measure: float
    score: float


@dataclass(frozen=True)
class Agreement:
    """How well one measure follows the scores. A correlation needs three values that differ.

    Attributes:
        measure: Its title.
        pearson: Over the points.
        spearman: Over the points.
        clip_pearson: Over the single clips.
        clips: How many clips have the measure.
        missing: How many lack it. They are left out of the scores too.
        points: One for each system, noise and SNR.
    """

    measure: str
    pearson: float | None
    spearman: float | None
    clip_pearson: float | None
    clips: int
    missing: int
    points: list[Point]


def measurable(test: ListeningTest) -> bool:
    """Whether the test has sounds, and each of its votes is about one of them."""
    return not test.imported_from and test.method not in PAIRED_METHODS


def measure_stimuli(
    project: Project,
    name: str | ListeningTest,
    keys: Collection[str] | None = None,
    *,
    progress: Progress = SILENT,
) -> None:
    """Takes and stores the objective measures of a test's stimuli, where the project lacks them."""
    from sorilab.listening.stimuli import stimulus_pairs
    from sorilab.training.measures import chosen_measures, measure

    test = name if isinstance(name, ListeningTest) else find_test(project, name)
    if not measurable(test):
        raise SorilabError(
            f"“{test.name}” is imported or compares pairs, so no vote has one sound to measure."
        )
    known = _stored(project, test)
    # A measure that failed everywhere, as PESQ does until it is installed, is tried again.
    keys = [key for key in chosen_measures(keys) if np.isnan([*known.get(key, {}).values()]).all()]
    rows: list[Measured] = []
    total = len(project.columns(test, "stimuli")["id"])
    for done, (stimulus, samples, clean) in enumerate(stimulus_pairs(project, test) if keys else ()):
        progress(done / total, "Measuring the stimuli")
        if np.array_equal(samples, clean):  # Its perfect scores would flatter every measure.
            rows += [Measured(stimulus, key, np.nan, "it is the clean sentence itself") for key in keys]
            continue
        scores = measure(clean, samples, test.rate_hz, keys)
        rows += [Measured(stimulus, key, value) for key, value in scores.values.items()]
        rows += [Measured(stimulus, key, np.nan, reason) for key, reason in scores.missing.items()]
    if any(not row.missing for row in rows):
        project.add(StimulusMeasures(made_from=(test.id,)), tables={"measures": rows})


def measures_of(project: Project, test: ListeningTest, votes: VoteTable) -> dict[str, Floats]:
    """By title, each stored measure of each vote's stimulus."""
    if not (known := _stored(project, test)):
        return votes.measures
    from sorilab.training.measures import MEASURES

    stimuli = Factor.of(votes.details["stimulus"].tolist())
    return {
        measure.title: np.array([known[key].get(name, np.nan) for name in stimuli.names])[stimuli.codes]
        for key, measure in MEASURES.items()
        if key in known
    }


def _stored(project: Project, test: ListeningTest) -> dict[str, dict[str, float]]:
    """Values by measure and stimulus."""
    known: dict[str, dict[str, float]] = defaultdict(dict)
    for record in project.current(StimulusMeasures):
        if test.id in record.made_from:
            for row in project.rows(record, "measures", Measured):
                if not row.missing:
                    known[row.measure][row.stimulus] = row.value
    return known


def agreements(votes: VoteTable) -> list[Agreement]:
    found = []
    for title, values in votes.measures.items():
        if not (measured := votes[~np.isnan(values)]):
            continue
        cells = measured.cell_rows
        score = means_by(measured.cell_scores, measured.clip[cells])
        value = means_by(measured.measures[title], measured.clip)
        group = joint_codes(measured.system.codes, measured.condition)
        of_clip, examples = group[some_row(measured.clip)], measured[some_row(group)]
        x, y = means_by(value, of_clip), means_by(score, of_clip)
        snrs_db = [None if np.isnan(snr_db) else snr_db for snr_db in examples.snr_db.tolist()]
        columns = examples.system.texts(), examples.noise.texts(), snrs_db, x.tolist(), y.tolist()
        points = [Point(*row) for row in zip(*columns, strict=True)]
        missing = len(some_row(votes.clip)) - len(score)
        r = _pearson(x, y), _pearson(_ranks(x), _ranks(y)), _pearson(value, score)
        found.append(Agreement(title, *r, len(score), missing, points))
    return found


def _pearson(x: Floats, y: Floats) -> float | None:
    r = correlations(x, y, np.zeros(len(x), dtype=np.intp), 1)[0]
    return None if len(x) < MIN_POINTS or np.isnan(r) else float(r)


def _ranks(values: Floats) -> Floats:
    """Ties share their mean rank. scipy.stats has this too, but takes a second to import."""
    ordered = np.sort(values)
    return (np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")) / 2
