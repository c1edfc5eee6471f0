"""The Results screen: one test's means, verdicts and listeners, and their export."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QCheckBox, QComboBox, QSizePolicy, QStackedWidget, QTabBar

from sorilab.exchange.file_names import safe_stem
from sorilab.exchange.sheets import TABLE_SUFFIXES
from sorilab.gui.results.import_dialog import ImportDialog
from sorilab.gui.results.page import Page
from sorilab.gui.screen import Screen
from sorilab.gui.widgets.buttons import Button, shortcut
from sorilab.gui.widgets.dialogs import choose_file, choose_folder, file_filter
from sorilab.gui.widgets.empty_state import EmptyState
from sorilab.gui.widgets.layout import Card, column, fill, pane, row
from sorilab.gui.widgets.text import as_html, label
from sorilab.gui.workspace import Reader, Workspace
from sorilab.listening.analysis.objective import measurable, measure_stimuli
from sorilab.listening.methods import METHODS
from sorilab.progress import Progress
from sorilab.wording import counted
from sorilab_projects import Project
from sorilab_projects.records.listening import ListeningTest, Votes

if TYPE_CHECKING:
    from sorilab.listening.analysis.exports import Exported
    from sorilab.listening.analysis.importing import Imported
    from sorilab.listening.analysis.overview import Overview

METHODS_TAB = "Methods"


class ResultsScreen(Screen):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Results")
        self.shown: Overview | None = None
        self._tests: list[ListeningTest] = []
        self._reader = Reader(workspace, self.subtitle.clear)
        self.test_choice = QComboBox(minimumContentsLength=22)
        self.test_choice.setAccessibleName("Test")
        self.test_choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.test_choice.activated.connect(self._choose_test)
        self.question_choice = QComboBox()
        self.question_choice.setAccessibleName("Question")
        self.question_choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.question_choice.activated.connect(self._analyse)
        self.exclusions = QCheckBox("Screened")
        self.exclusions.setChecked(True)
        self.exclusions.setToolTip(as_html("Leave out the listeners that the test's screening rules exclude"))
        self.exclusions.clicked.connect(self._analyse)
        self.badge = label("Simulated", "badge")
        self.badge.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self._measure = Button(
            "Measure stimuli",
            self._take_measures,
            icon="ruler",
            tip="Set objective measures of the stimuli beside the votes",
        )
        self._import = Button("Import votes…", self._ask_to_import, key="Ctrl+I", icon="import")
        self._export = Button(
            "Export…",
            self._ask_to_export,
            key="Ctrl+E",
            icon="export",
            tip="Export the report, figures, tables and votes",
            primary=True,
        )
        fill(self.header, self.badge, self.test_choice, self._measure, self._import, self._export)

        self.tabs = QTabBar(expanding=False, drawBase=False)
        self.tabs.currentChanged.connect(self._show_tab)
        shortcut(self, "Right; ]", "Next table", lambda: self._step(1))
        shortcut(self, "Left; [", "Previous table", lambda: self._step(-1))
        self.page = Page()
        self.methods = label("", wrap=True)
        self.methods.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.methods.setMaximumWidth(860)
        copy = Button(
            "Copy", lambda: QApplication.clipboard().setText(self.methods.text()), icon="content-copy"
        )
        self._pages = QStackedWidget()
        self._pages.addWidget(self.page)
        self._pages.addWidget(Card("For the paper's methods section", self.methods, row(copy, None), None))
        self.notes = label("", "muted", wrap=True)
        bar = row((self.tabs, 1), self.question_choice, self.exclusions)
        self._content = pane(column(bar, (self._pages, 1), self.notes))
        self.empty = EmptyState(
            "chart-box-outline",
            "",
            "",
            Button("Go to Listen", lambda: workspace.go_to("listen", self._test_key()), primary=True),
            Button("Import a table of votes…", self._ask_to_import),
        )
        fill(self.body, (self._content, 1), (self.empty, 1))
        self._present(None)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # or the first button would look chosen

    @property
    def test(self) -> ListeningTest | None:
        return self._tests[self.test_choice.currentIndex()] if self._tests else None

    def refresh(self) -> None:
        self._list_tests(self.test.id if self.test else "")

    def reveal(self, key: str) -> None:
        self._list_tests(key)

    def _test_key(self) -> str:
        return self.test.key if self.test else ""

    def _list_tests(self, wanted: str) -> None:
        """Earlier versions are listed where they have votes of their own, which are never pooled."""
        before, current = self.test, self.project.current(ListeningTest)
        voted = {votes.version for votes in self.project.current(Votes) if not votes.pilot}
        apart, keys = voted - {test.id for test in current}, {test.key for test in current}
        versions = self.project.versions(ListeningTest)
        earlier = [one for one in versions if one.id in apart and one.key in keys]
        self._tests = [*current, *earlier]
        self.test_choice.clear()
        self.test_choice.addItems([test.name for test in current])
        for test in earlier:
            number = [one for one in versions if one.key == test.key].index(test) + 1
            self.test_choice.addItem(f"{test.name} (earlier version {number})")
        places = [at for at, test in enumerate(self._tests) if wanted in (test.id, test.key)]
        with_votes = [at for at, test in enumerate(current) if test.imported_from or test.id in voted]
        self.test_choice.setCurrentIndex((places or with_votes[::-1] or [len(current) - 1])[0])
        if self.test == before:
            self._read()
        else:
            self._choose_test()

    def _choose_test(self) -> None:
        self.question_choice.clear()
        self.exclusions.setChecked(True)
        self._present(None)
        self._analyse()

    def _analyse(self) -> None:
        self._reader.forget()
        self._read()

    def _read(self) -> None:
        if test := self.test:
            question, screened = self.question_choice.currentText(), self.exclusions.isChecked()
            self._reader.ask(
                partial(_overview, self.project, test, question, screened),
                lambda found: None if found == self.shown else self._present(found),
            )

    def _present(self, found: "Overview | None") -> None:
        """None stands for no test, or for one that is being analysed."""
        self.shown, test = found, self.test
        voted = bool(found and found.results.listeners)
        self.test_choice.setVisible(test is not None)
        self._export.setEnabled(voted)
        self._measure.setVisible(voted and test is not None and measurable(test))
        self.badge.setVisible(bool(found and found.results.simulated))
        self._content.setVisible(voted)
        self.empty.setVisible(not voted and (found is not None or test is None))
        self.empty.title.setText("No votes yet" if test else "No listening test yet")
        self.empty.advice.setText(
            "Results appear here as listeners sit this test. Pilot runs do not count."
            if test
            else "Build a test and have it sat, or import votes from a spreadsheet or from webMUSHRA."
        )
        self.subtitle.setText("Analysing…" if test and not found else "")
        if found is None or not voted:
            return
        results = found.results
        facts = (counted(len(results.systems), "system"), counted(results.votes, "vote"))
        self.subtitle.setText(" · ".join([METHODS[results.method].title, *facts]))
        self.question_choice.clear()
        self.question_choice.addItems(results.questions)
        self.question_choice.setCurrentText(results.question)
        self.question_choice.setVisible(len(results.questions) > 1)
        self.exclusions.setVisible(results.unscreened is not None or not results.screened)
        self.notes.setText(" ".join(results.notes))
        self.notes.setVisible(bool(results.notes))
        self.methods.setText(found.methods)
        self._set_tabs([*(listing.title for listing in found.listings), METHODS_TAB])

    def _set_tabs(self, titles: list[str]) -> None:
        open_title = self.tabs.tabText(self.tabs.currentIndex())
        self.tabs.blockSignals(True)
        while self.tabs.count():
            self.tabs.removeTab(0)
        for title in titles:
            self.tabs.addTab(title)
        self.tabs.setCurrentIndex(titles.index(open_title) if open_title in titles else 0)
        self.tabs.blockSignals(False)
        self.body.activate()  # The page divides the room that it has, so it must know that first.
        self._show_tab()

    def _step(self, by: int) -> None:
        self.tabs.setCurrentIndex((self.tabs.currentIndex() + by) % max(self.tabs.count(), 1))

    def _show_tab(self) -> None:
        if (shown := self.shown) is None:
            return
        at = self.tabs.currentIndex()
        self._pages.setCurrentIndex(at == len(shown.listings))
        if at < len(shown.listings):
            listing = shown.listings[at].marked(shown.results.simulated)
            charts = [chart for chart in shown.charts if chart.listing == listing.name]
            self.page.show_listing(shown.results.name, listing, charts)

    def _take_measures(self) -> None:
        if test := self.test:
            self._measure.setEnabled(False)
            work = partial(measure_stimuli, self.project, test)
            self.workspace.run(f"Measuring {test.name}", work, self._measured, self._measured)

    def _measured(self, outcome: object) -> None:
        self._measure.setEnabled(True)

    def _ask_to_import(self) -> None:
        if path := choose_file(self, "Import votes", file_filter("Tables", (*TABLE_SUFFIXES, ".txt"))):
            dialog = ImportDialog(self, self.workspace, path)
            dialog.imported.connect(self._imported)
            dialog.open()

    def _imported(self, imported: "Imported") -> None:
        self.workspace.notify(
            " ".join([imported.summary(), *imported.notes]), "warning" if imported.notes else "info"
        )
        self.reveal(imported.test.key)

    def _ask_to_export(self) -> None:
        if (test := self.test) and (parent := choose_folder(self, "Export the results into a new folder in")):
            screened = self.exclusions.isChecked()
            folder = parent / safe_stem(f"{test.name} results{' unscreened' * (not screened)}")
            work = partial(_export, self.project, test, folder, screened)
            self.workspace.run(f"Exporting {test.name}", work, self._exported)

    def _exported(self, exported: "Exported") -> None:
        message = f"Wrote {exported.files[0]} and {counted(len(exported.files) - 1, 'other file')} beside it."
        self.workspace.notify(" ".join([message, *exported.notes]), "warning" if exported.notes else "info")


def _overview(project: Project, test: ListeningTest, question: str, screened: bool) -> "Overview":
    """Runs in a thread, which also takes the time of importing scipy."""
    from sorilab.listening.analysis.overview import overview
    from sorilab.listening.analysis.results import open_ballot

    return overview(open_ballot(project, test), question, screened=screened)


def _export(
    project: Project, test: ListeningTest, folder: Path, screened: bool, progress: Progress
) -> "Exported":
    """Runs in a worker, so that the window never imports matplotlib."""
    from sorilab.listening.analysis.exports import export_results

    return export_results(project, test, folder, screened=screened, progress=progress)
