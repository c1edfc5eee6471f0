"""Importing a file of votes. The dialog stays open on a fault, so that an option can mend it."""

from collections.abc import Callable
from concurrent.futures import CancelledError
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QLayout, QWidget

from sorilab.exchange.votes.reading import chosen_columns
from sorilab.gui.widgets.buttons import Button
from sorilab.gui.widgets.form import SettingsForm
from sorilab.gui.widgets.layout import column, row
from sorilab.gui.widgets.text import label
from sorilab.gui.workspace import Workspace
from sorilab.listening.analysis.importing import Imported, import_votes
from sorilab.progress import Progress
from sorilab.training.jobs import Job
from sorilab_projects import SorilabError
from sorilab_projects.records.listening import Method

ADVANCED = Field(json_schema_extra={"advanced": True})


class ImportOptions(BaseModel):
    name: str = Field(description="The test's name in this project.")
    method: Literal["automatic", Method] = Field(
        "automatic", description="Automatic goes by the columns and by most of the scores."
    )
    scale: tuple[float, float] | None = Field(
        None, title="Scale (lowest, highest)", description="Such as 1, 7. Empty means the method's own."
    )
    columns: Annotated[tuple[str, ...], ADVANCED] = Field(
        (), description="For columns that are not found by themselves, such as system=codec, item=file."
    )
    sheet: Annotated[str, ADVANCED] = Field("", description="Of a workbook with several tables of votes.")
    reference: Annotated[str, ADVANCED] = Field(
        "", title="Hidden reference", description="In MUSHRA, unless it is called reference or the like."
    )
    mid_anchor: Annotated[str, ADVANCED] = Field(
        "", title="7 kHz anchor", description="In MUSHRA, unless it is called anchor70 or the like."
    )
    min_correlation: Annotated[float, ADVANCED] = Field(
        0.0, ge=0, le=1, title="Least correlation", description="Excludes who agrees less with the others."
    )


class ImportDialog(QDialog):
    imported = Signal(object)

    def __init__(self, parent: QWidget, workspace: Workspace, path: Path) -> None:
        super().__init__(parent)
        self.setWindowTitle("Import votes")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._workspace, self._path = workspace, path
        self._job: Job[Imported | SorilabError] | None = None
        self.form = SettingsForm(ImportOptions(name=path.stem))
        self.form.say_what_empty_means(scale="the method's own")
        self.problem = label("", "danger", wrap=True)
        self._start = Button("Import", self._import, primary=True)
        self._start.setDefault(True)
        self._cancel = Button("Cancel", self.reject)
        advice = label(
            "A table with the columns listener, item, system and score, or with a column for each listener, "
            "or a result file of webMUSHRA. E-mail addresses become codes.",
            "muted",
            wrap=True,
        )
        buttons = row(None, self._cancel, self._start)
        self.setLayout(
            layout := column(label(path.name, "heading"), advice, self.form, self.problem, buttons)
        )
        for text in (advice, self.problem):
            text.setFixedWidth(560)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)  # It grows with a long message.

    def _import(self) -> None:
        try:
            options = self.form.values()
            columns = chosen_columns(options.columns)
        except SorilabError as error:
            self.problem.setText(str(error))
            return
        others = options.model_dump(exclude={"method", "columns"})
        method = None if options.method == "automatic" else options.method
        work = partial(
            import_votes, self._workspace.project, self._path, method=method, columns=columns, **others
        )
        self._start.setEnabled(False)
        self.problem.clear()
        self._job = self._workspace.run(
            f"Importing {self._path.name}", partial(_attempt, work), self._done, self._failed
        )

    def reject(self) -> None:
        """A running import is stopped first, and the dialog waits to hear how it ended."""
        if self._job is None:
            super().reject()
        else:
            self._job.cancel()

    def _done(self, outcome: Imported | SorilabError) -> None:
        if isinstance(outcome, SorilabError):
            self._failed(outcome)
        else:
            self.imported.emit(outcome)
            self.accept()

    def _failed(self, error: BaseException) -> None:
        self._job = None
        self._start.setEnabled(True)
        self.problem.setText(str(error))
        if isinstance(error, CancelledError):
            self.reject()


def _attempt(work: Callable[..., Imported], progress: Progress) -> Imported | SorilabError:
    """A fault in the file belongs in the dialog, not in a notice that would outlast its mending."""
    try:
        return work(progress=progress)
    except SorilabError as error:
        return error
