"""The table of models and runs, with what can be done to the selected ones."""

from functools import partial
from typing import NamedTuple

from pydantic import BaseModel, Field
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from sorilab.corpus.removal import uses_withdrawn_data
from sorilab.gui.preferences import preference
from sorilab.gui.train.queue import QueuedRun, RunQueue
from sorilab.gui.train.setup import ClusterOptions
from sorilab.gui.widgets.buttons import Button
from sorilab.gui.widgets.dialogs import choose_folder, choose_new_path
from sorilab.gui.widgets.form_dialog import FormDialog, Question
from sorilab.gui.widgets.layout import column, pane, row
from sorilab.gui.widgets.table import Column, Table
from sorilab.gui.workspace import Workspace
from sorilab.training.applying import Applied, apply
from sorilab.training.checkpoints import drop_checkpoints, unfinished_runs
from sorilab.training.evaluation import SNRS_DB, evaluate
from sorilab.training.models import MODEL_SUFFIX, export_model
from sorilab.training.runs import resume
from sorilab.wording import counted, duration, moment
from sorilab_projects.records.models import Checkpoint, Model, Training


class Entry(NamedTuple):
    """A row: a stored model, the checkpoint of a stopped run, or the plan of a queued one."""

    record: Training
    state: str
    queued: QueuedRun | None = None


class Cases(BaseModel):
    snrs_db: tuple[float, ...] = Field(SNRS_DB, min_length=1, title="SNRs (dB)")
    noises: tuple[str, ...] = Field(
        (), description="Categories, recordings or built-in noises. Empty takes all."
    )
    sentences: int | None = Field(
        None, ge=1, description="Clips for each noise and SNR. Empty makes 120 cases."
    )
    measures: tuple[str, ...] = Field(
        (), description="Keys such as si_sdr_db, stoi, pesq_wb. Empty takes all."
    )


class EvaluationOptions(ClusterOptions, Cases):
    """The fields of the last base come first, so the scheduler stands at the end of the form."""


COLUMNS: list[Column[Entry]] = [
    Column("Model", lambda entry: entry.record.name, stretch=True),
    Column("Method", lambda entry: entry.record.method),
    Column("State", lambda entry: entry.state),
    Column("Training", lambda entry: entry.record.trained_s or None, duration, numeric=True),
    Column("Made", lambda entry: entry.record.created, moment),
]


class ModelList(QWidget):
    """Signals:
    evaluated: The key of a new result.
    fine_tune_asked: The model to start from.
    """

    evaluated = Signal(str)
    fine_tune_asked = Signal(object)

    def __init__(self, workspace: Workspace, queue: RunQueue) -> None:
        super().__init__()
        self._workspace = workspace
        self._project = workspace.project
        self._queue = queue
        self._stored: list[Entry] = []
        self.table = Table("Models", COLUMNS, key=lambda entry: entry.record.run)
        self.table.selection_changed.connect(self._enable)
        self._evaluate = Button(
            "Evaluate…",
            self._ask_to_evaluate,
            key="Ctrl+E",
            icon="ruler",
            tip="Measure the selected models on unseen speech",
        )
        self._listen = Button(
            "Listening test…", self._to_listen, icon="headphones", tip="Put the model in a listening test"
        )
        self._resume = Button("Resume", self._resume_run, icon="play", tip="Go on from the last checkpoint")
        self._stop = Button(
            "Stop", self._stop_run, icon="stop", tip="Stop the run, keeping its last checkpoint"
        )
        self._discard = Button(
            "Discard…", self._ask_to_discard, icon="delete-outline", tip="Delete the checkpoint"
        )
        self.more = Button("More")
        menu = self.more.add_menu()
        menu.addAction("Fine-tune", lambda: self.fine_tune_asked.emit(self.models[0]))
        self._applying = menu.addAction("Apply to a folder of sounds…", self._apply)
        menu.addAction("Export as a file…", self._export)
        menu.addAction("Move to the trash", self._trash)
        buttons = row(self._evaluate, self._listen, self.more, None, self._stop, self._resume, self._discard)
        pane(column((self.table, 1), buttons), self)
        self._enable()

    @property
    def models(self) -> list[Model]:
        """The selected rows that are trained models."""
        return [entry.record for entry in self.table.selected_rows() if isinstance(entry.record, Model)]

    def refresh(self) -> None:
        models = self._project.current(Model)[::-1]
        tainted = uses_withdrawn_data(self._project, models)
        self._stored = [Entry(run, "stopped") for run in unfinished_runs(self._project)]
        for model in models:
            marks = ["simulated"] * model.simulated + ["used withdrawn data"] * (model.key in tainted)
            self._stored.append(
                Entry(model, ", ".join(["imported" if model.imported_from else "trained", *marks]))
            )
        self.show_progress()

    def show_progress(self) -> None:
        """Updates the rows of the queue, without reading the project."""
        queued = [Entry(run.plan, run.state, run) for run in reversed(self._queue.runs)]
        busy = {entry.record.run for entry in queued}
        self.table.set_rows(queued + [entry for entry in self._stored if entry.record.run not in busy])
        if self.table.rows and not self.table.selected_rows():
            self.table.select_keys([self.table.rows[0].record.run])
        self._enable()

    def _enable(self) -> None:
        entry, models = self.table.selected_row(), self.models
        audible = len(models) == 1 and "audio" in models[0].gives
        self._evaluate.setEnabled(bool(models))
        self.more.setEnabled(len(models) == 1)
        for control in (self._listen, self._applying):
            control.setEnabled(audible)
        self._stop.setVisible(bool(entry and entry.queued))
        for button in (self._resume, self._discard):
            button.setVisible(bool(entry and not entry.queued and isinstance(entry.record, Checkpoint)))

    def _ask_to_evaluate(self) -> None:
        models = self.models

        def start(options: EvaluationOptions) -> None:
            work = partial(evaluate, self._project, *models, **dict(options))
            self._workspace.run("Evaluating", work, lambda result: self.evaluated.emit(result.record.key))

        text = f"Measures {counted(len(models), 'model')} on unseen speech and noise."
        options = EvaluationOptions(scheduler=preference("scheduler") or None)
        FormDialog(self, "Evaluate", text, "Evaluate", options, start).form.say_what_empty_means(
            noises="all", sentences="enough for 120 cases", measures="all", scheduler="this computer"
        )

    def _to_listen(self) -> None:
        self._workspace.go_to("listen", self.models[0].key)

    def _resume_run(self) -> None:
        if entry := self.table.selected_row():
            self._queue.add(entry.record, partial(resume, self._project, entry.record.run))

    def _stop_run(self) -> None:
        if (entry := self.table.selected_row()) and entry.queued:
            self._queue.cancel(entry.queued)

    def _ask_to_discard(self) -> None:
        if entry := self.table.selected_row():
            run = entry.record

            def discard() -> None:
                drop_checkpoints(self._project, run.run)
                self._workspace.look_for_changes()

            text = (
                f"“{run.name}” has trained for {duration(run.trained_s)}. Discarding that cannot be undone."
            )
            Question(self, "Discard the run", text, "Discard", discard, grave=True)

    def _apply(self) -> None:
        model = self.models[0]
        source = choose_folder(self, "Folder of sounds to process")
        if source and (target := choose_folder(self, "Folder for the processed sounds")):

            def tell(applied: Applied) -> None:
                lines = [f"Wrote {counted(len(applied.files), 'file')} to {target}.", *applied.problems]
                self._workspace.notify("\n".join(lines), "warning" if applied.problems else "info")

            work = partial(apply, model, source, target, project=self._project)
            self._workspace.run(f"Applying “{model.name}”", work, tell)

    def _export(self) -> None:
        model = self.models[0]
        if path := choose_new_path(self, "Export the model", model.name, MODEL_SUFFIX):
            work = partial(export_model, self._project, model, path)
            self._workspace.background(work, lambda written: self._workspace.notify(f"Wrote {written}."))

    def _trash(self) -> None:
        model = self.models[0]
        self._project.trash([model])
        self._workspace.notify(f"“{model.name}” is in the trash. The Project screen can restore it.")
        self._workspace.look_for_changes()
