"""The project's evaluations and studies, as tables and figures."""

from functools import partial
from operator import itemgetter
from typing import NamedTuple

from PySide6.QtWidgets import QComboBox, QStackedWidget, QWidget

from sorilab.gui.train.figures import Figures
from sorilab.gui.widgets.buttons import Button
from sorilab.gui.widgets.layout import column, pane, row
from sorilab.gui.widgets.table import Column, Table
from sorilab.gui.widgets.text import label
from sorilab.gui.workspace import Workspace
from sorilab.training.contract import Figure
from sorilab.training.discovery import list_methods
from sorilab.training.evaluation import read_result
from sorilab.training.figures import stored_figures
from sorilab.training.reports import Cells, TextTable, result_legend, result_tables
from sorilab.wording import moment
from sorilab_projects import Project
from sorilab_projects.records.models import Result


class _Report(NamedTuple):
    record: Result
    tables: list[TextTable]
    figures: list[Figure]
    notes: list[str]


def _report(project: Project, record: Result) -> _Report:
    result = read_result(project, record)
    notes = [result_legend(record), *result.notes]
    return _Report(record, result_tables(result), stored_figures(project, record), notes)


def fill_table(table: Table[Cells], rows: list[Cells]) -> None:
    table.set_columns([Column(title, itemgetter(title)) for title in (rows[0] if rows else ())])
    table.set_rows(rows)


class ResultsView(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._report: _Report | None = None
        self.results, self.parts = QComboBox(), QComboBox()
        self.results.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.results.setPlaceholderText("Select models and press Evaluate, or run a study.")
        self.parts.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.results.activated.connect(self._load)
        self.parts.currentIndexChanged.connect(self._show_part)
        self.table: Table[Cells] = Table("Measures", [])
        self.figures = Figures()
        self._pages = QStackedWidget()
        self._pages.addWidget(self.table)
        self._pages.addWidget(self.figures)
        self._notes = label("", "muted", wrap=True)
        self._mos = Button("Build its MOS test", self._build_test, icon="headphones")
        self._export = Button("", self.table.export_csv, icon="download", tip="Export the table as CSV")
        choices = row((self.results, 1), self.parts, self._mos, self._export)
        pane(column(choices, (self._pages, 1), self._notes), self)
        self._show(None)

    def refresh(self, key: str = "") -> None:
        """Lists the results, newest first, and shows this one, or else the one that was shown."""
        key = key or self.results.currentData()
        self.results.clear()
        for result in reversed(self._workspace.project.current(Result)):
            if result.kind != "cell":
                self.results.addItem(f"{result.name}, {moment(result.created)}", result.key)
        self.results.setCurrentIndex(max(self.results.findData(key), 0))
        if self.results.currentData() != (self._report.record.key if self._report else None):
            self._load()

    def _load(self) -> None:
        project = self._workspace.project
        if key := self.results.currentData():
            self._workspace.background(partial(_report, project, project.latest(Result, key)), self._show)
        else:
            self._show(None)

    def _show(self, report: _Report | None) -> None:
        if report and report.record.key != self.results.currentData():
            return
        self._report = report
        self.parts.clear()
        self._notes.setText(" ".join(report.notes) if report else "")
        for widget in (self.parts, self._export):
            widget.setVisible(report is not None)
        method = list_methods().methods.get(report.record.method) if report else None
        self._mos.setVisible(bool(method and method.study and method.study("quick").mos_sentences))
        if report:
            self.parts.addItems([table.title for table in report.tables] + ["Figures"] * bool(report.figures))

    def _show_part(self, place: int) -> None:
        tables = self._report.tables if self._report else []
        fill_table(self.table, tables[place].rows if 0 <= place < len(tables) else [])
        drawn = self._report.figures if self._report and place >= len(tables) else []
        self.figures.show_figures(drawn)
        self._pages.setCurrentWidget(self.figures if drawn else self.table)
        self._export.setEnabled(not drawn)

    def _build_test(self) -> None:
        from sorilab.training.study_listening import study_mos_test

        if self._report:
            work = partial(study_mos_test, self._workspace.project, self._report.record)
            self._workspace.run(
                "Building the MOS test", work, lambda test: self._workspace.go_to("listen", test.key)
            )
