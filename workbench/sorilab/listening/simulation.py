"""Simulated listeners, for the demo and for trying a design out. Their votes are marked as simulated."""

from collections.abc import Mapping

import numpy as np

from sorilab.listening.booklet import open_booklet
from sorilab.listening.plan import CLEAN, RUINED
from sorilab.listening.sitting import Sitting
from sorilab.listening.tests import find_built_test
from sorilab.progress import SILENT, Progress
from sorilab_projects import Project
from sorilab_projects.records.listening import ListeningTest, Stimulus

# Deviations on a scale from 0 to 1: of a listener's leniency, a sentence's difficulty, and one hearing.
LISTENER, SENTENCE, HEARING = 0.1, 0.075, 0.15
NO_PREFERENCE = 0.08


def simulate_listeners(
    project: Project,
    test: str | ListeningTest,
    listeners: int,
    quality: Mapping[str, float],
    *,
    seed: int = 0,
    progress: Progress = SILENT,
) -> None:
    """Sits the test with made-up opinions: `quality` gives each system a value from 0 to 1."""
    test = find_built_test(project, test)
    booklet, rng = open_booklet(project, test), np.random.default_rng(seed)
    opinion = {CLEAN: 1.0, RUINED: -1.0, **quality}
    difficulty = rng.normal(0, SENTENCE, len(test.sentences))
    worth = {
        row.id: opinion.get(row.system, 0.5) + difficulty[row.sentence]
        for row in project.rows(test, "stimuli", Stimulus)
    }
    for _ in progress.each(range(listeners), "Simulating listeners"):
        leniency = rng.normal(0, LISTENER)
        with Sitting(booklet, simulated=True) as sitting:
            while sitting.stage != "done":
                if sitting.stage != "trial":
                    sitting.proceed(sides_passed=True)
                    continue
                heard = [worth[clip] + rng.normal(leniency, HEARING) for clip in sitting.trial.clips.split()]
                x = worth.get(sitting.trial.reference, 0.0) + rng.normal(leniency, HEARING)
                sitting.answer(_scores(sitting, heard, x), response_s=float(rng.uniform(3, 8)))


def _scores(sitting: Sitting, heard: list[float], x: float) -> list[int]:
    difference = heard[-1] - heard[0]
    match sitting.method:
        case "mushra":
            # The hidden reference is found by comparing it with the open one, not by its quality.
            found = [clip == sitting.trial.reference for clip in sitting.trial.clips.split()]
            return [int(score) for score in np.where(found, 100, np.clip(np.multiply(heard, 100), 0, 100))]
        case "abx":
            return [1 if abs(heard[1] - x) < abs(heard[0] - x) else -1]
        case "ab":
            undecided = abs(difference) < NO_PREFERENCE and 0 in sitting.scale.labels
            return [0 if undecided else 1 if difference > 0 else -1]
        case "cmos":
            return [int(np.clip(round(4 * difference), -3, 3))]
    return [int(np.clip(round(1 + 4 * heard[0]), 1, 5))]
