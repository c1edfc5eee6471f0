"""Training runs that wait their turn, since two at once would each take twice as long."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal

from sorilab.gui.tray import time_left
from sorilab.gui.workspace import Workspace
from sorilab.training.jobs import Job
from sorilab.wording import duration, share_done
from sorilab_projects.records.models import Model, Training


@dataclass(eq=False)
class QueuedRun:
    plan: Training
    work: Callable[..., Model]
    job: Job[Model] | None = None

    @property
    def state(self) -> str:
        if self.job is None:
            return "queued"
        return ", ".join(filter(None, ["training", share_done(self.job.step.fraction), time_left(self.job)]))


class RunQueue(QObject):
    """Signals:
    changed: A run was added, started or ended.
    """

    changed = Signal()

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self.runs: list[QueuedRun] = []

    def add(self, plan: Training, work: Callable[..., Model]) -> None:
        self.runs.append(QueuedRun(plan, work))
        self._advance()

    def cancel(self, run: QueuedRun) -> None:
        if run.job is None:
            self._remove(run)
        else:
            run.job.cancel()

    def _advance(self) -> None:
        if self.runs and (run := self.runs[0]).job is None:

            def trained(model: Model) -> None:
                self._workspace.notify(f"Trained “{model.name}” in {duration(model.trained_s)}.")
                self._remove(run)

            title = f"Training “{run.plan.name}”"
            run.job = self._workspace.run(title, run.work, trained, lambda _: self._remove(run))
        self.changed.emit()

    def _remove(self, run: QueuedRun) -> None:
        self.runs.remove(run)
        self._advance()
