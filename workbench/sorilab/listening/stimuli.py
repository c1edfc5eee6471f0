"""Reading a test's frozen sounds."""

from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from sorilab.listening.plan import CLEAN, RUINED
from sorilab_projects import Project
from sorilab_projects.records.listening import ListeningTest, Stimuli, Stimulus

FULL_SCALE = 32768


def read_sounds(
    project: Project, stimuli: str, names: Iterable[str] | None = None
) -> tuple[dict[str, NDArray[np.float32]], int]:
    """Some or all of the sounds in one `Stimuli` record, by their ids, and their rate."""
    record = project.get(Stimuli, stimuli)
    sounds = project.arrays(record, names)
    return {
        name: np.divide(samples, FULL_SCALE, dtype=np.float32) for name, samples in sounds.items()
    }, record.rate_hz


def stimulus_pairs(
    project: Project, test: ListeningTest
) -> Iterator[tuple[str, NDArray[np.float32], NDArray[np.float32]]]:
    """Each stimulus's id, its samples at `test.rate_hz`, and its clean sentence, aligned and as long."""
    for sentence, group in groupby(project.rows(test, "stimuli", Stimulus), lambda row: row.sentence):
        rows = list(group)
        sounds, _ = read_sounds(project, test.sentences[sentence].stimuli or "")
        clean = sounds[next(row.id for row in rows if row.system == CLEAN)]
        yield from ((row.id, sounds[row.id], clean) for row in rows if row.system != RUINED)
