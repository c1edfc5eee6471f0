"""The checkpoints of runs that have not finished.

Only a run's latest is kept. A run is live while its trainer holds the lock of its id.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sorilab.training.contract import Arrays
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.models import Checkpoint, Model, Training

EVERY_S = 20.0
# Storing a large state may take no more than this share of the run's time.
TIME_SHARE = 0.05


class Keeper:
    """Takes an engine's state as often as it is offered, and stores it when a checkpoint is due."""

    def __init__(self, project: Project, plan: Training, started_s: float) -> None:
        self._project = project
        self._plan = plan
        self._started_s = started_s
        self._due_s = time.monotonic() + EVERY_S

    def __call__(self, state: Arrays) -> None:
        if (now_s := time.monotonic()) < self._due_s:
            return
        fields = plan_fields(self._plan) | {"trained_s": now_s - self._started_s}
        stored = self._project.add(Checkpoint.model_validate(fields), arrays=state)
        drop_checkpoints(self._project, stored.run, keep=stored.id)
        self._due_s = time.monotonic() + max(EVERY_S, (time.monotonic() - now_s) / TIME_SHARE)


def plan_fields(plan: Training) -> dict[str, object]:
    """What a checkpoint or a model takes over from the plan of its run."""
    return {name: getattr(plan, name) for name in Training.model_fields.keys() - {"id", "key", "created"}}


@contextmanager
def running(project: Project, plan: Training) -> Iterator[None]:
    try:
        lock = project.layout.claim(plan.run, wait_s=1)
    except TimeoutError:
        raise SorilabError(f"“{plan.name}” is being trained at this moment.") from None
    try:
        yield
    finally:
        project.layout.clear_work(plan.run, lock)


def unfinished_runs(project: Project) -> list[Checkpoint]:
    """The latest checkpoint of each run that was cancelled or crashed, which `resume` can finish."""
    checkpoints = sorted(project.current(Checkpoint), key=lambda checkpoint: checkpoint.trained_s)
    finished = {model.run for model in project.versions(Model)}
    stopped = []
    for run, checkpoint in {checkpoint.run: checkpoint for checkpoint in checkpoints}.items():
        # A live run's lock times out, and a read-only project has no run to resume.
        with suppress(OSError):
            project.layout.clear_work(run, project.layout.claim(run, wait_s=0))
            if run not in finished:
                stopped.append(checkpoint)
    return stopped


def drop_checkpoints(project: Project, run: str, keep: str = "") -> None:
    """Deletes a run's checkpoints. Nothing is made from one, so no reference is left dangling."""
    for checkpoint in project.versions(Checkpoint):
        if checkpoint.run == run and checkpoint.id != keep:
            with suppress(OSError):  # Windows keeps a file that another program is reading.
                project.layout.path(checkpoint).unlink()
