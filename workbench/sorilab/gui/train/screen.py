"""The Train screen: set a method up on the left; follow, inspect and compare its models on the right."""

from functools import cached_property, partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QSplitter, QStackedWidget, QTabWidget, QWidget

from sorilab.gui.screen import Screen
from sorilab.gui.train.example import ExampleView
from sorilab.gui.train.figures import Figures, live_figures
from sorilab.gui.train.model_list import ModelList
from sorilab.gui.train.queue import RunQueue
from sorilab.gui.train.results import ResultsView, fill_table
from sorilab.gui.train.setup import SetupPanel, suited_method
from sorilab.gui.widgets.buttons import Button
from sorilab.gui.widgets.dialogs import choose_file, file_filter
from sorilab.gui.widgets.empty_state import EmptyState
from sorilab.gui.widgets.form_dialog import Question
from sorilab.gui.widgets.layout import column, fill, page, pane, row
from sorilab.gui.widgets.table import Table
from sorilab.gui.widgets.text import label
from sorilab.gui.workspace import Reader, Workspace
from sorilab.training.contract import Size
from sorilab.training.discovery import list_methods
from sorilab.training.figures import marked, stored_figures
from sorilab.training.models import MODEL_SUFFIX, import_model
from sorilab.training.reports import Cells, compare_models, study_time
from sorilab.training.runs import Planned, carry_out
from sorilab.training.studies import study, study_time_s
from sorilab.wording import counted
from sorilab_projects.records.models import Model, Result

FOLLOW_EVERY_MS = 400


class TrainScreen(Screen):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Train")
        self._drawn: object = None
        self._reader = Reader(workspace)
        self.queue = RunQueue(workspace, self)
        self.setup = SetupPanel(workspace)
        self.list = ModelList(workspace, self.queue)
        self.curves = Figures()
        self._progress = label("", "muted", wrap=True)
        self._example_page, self._results_page = QWidget(), QWidget()
        self.details: Table[Cells] = Table("Models compared", [])
        self.tabs = QTabWidget()
        plots = page(column(self._progress, (self.curves, 1)))
        pages = {
            "Plots": plots,
            "Example": self._example_page,
            "Measures": self._results_page,
            "Compare": page(column(self.details)),
        }
        for title, widget in pages.items():
            self.tabs.addTab(widget, title)
        self._build_header()
        self._build_body()
        self._timer = QTimer(self, interval=FOLLOW_EVERY_MS)
        self._timer.timeout.connect(self._follow)
        self.queue.changed.connect(self.refresh)
        self.setup.checked.connect(self._allow_training)
        self.list.table.selection_changed.connect(self._show_selected)
        self.list.evaluated.connect(self.reveal)
        self.list.fine_tune_asked.connect(self.setup.fine_tune)
        self.tabs.currentChanged.connect(self._show_selected)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # or the first button would look chosen
        for problem in list_methods().problems:
            workspace.notify(problem, "warning")

    @cached_property
    def example(self) -> ExampleView:
        """It is made when it is first wanted, as `results` is, so that the screen opens sooner."""
        page(column(view := ExampleView(self.workspace)), self._example_page)
        return view

    @cached_property
    def results(self) -> ResultsView:
        page(column(view := ResultsView(self.workspace)), self._results_page)
        return view

    def refresh(self) -> None:
        self.list.refresh()
        self.setup.refresh()
        models = self.project.current(Model)
        self.subtitle.setText(counted(len(models), "model") if models else "")
        self._bench.setCurrentIndex(bool(self.list.table.rows or self.project.current(Result)))
        self._reader.ask(partial(suited_method, self.project), self._offer)
        (self._timer.start if self.queue.runs else self._timer.stop)()
        self._show_selected()

    def reveal(self, key: str) -> None:
        self.refresh()
        if isinstance(record := self.project.find(key), Result):
            self.results.refresh(key)
            self.tabs.setCurrentWidget(self._results_page)
        elif isinstance(record, Model):
            self.list.table.select_keys([record.run])

    def leave(self) -> None:
        self.workspace.stop_playing()

    def release(self) -> None:
        self._timer.stop()
        self.setup.release()

    def _offer(self, method: str | None) -> None:
        if method:
            self.setup.suggest(method)
        self._pages.setCurrentIndex(2 if method else 1)

    def _build_header(self) -> None:
        self.studies = Button("Study", tip="Run the paper's whole experiment, on the data chosen below")
        menu = self.studies.add_menu()
        menu.addAction("Quick: minutes", partial(self._study, "quick"))
        menu.addAction("Full: the paper's grid", partial(self._study, "full"))
        self.train = Button("Train", self._train, key="Ctrl+Return", icon="play", primary=True)
        self._allow_training(False)
        fill(self.header, Button("Import a model…", self._import, icon="import"), self.studies, self.train)

    def _build_body(self) -> None:
        self._bench, self._pages = QStackedWidget(), QStackedWidget()
        advice = "Choose a method on the left and press Train. Its curves show here as it learns."
        self._bench.addWidget(EmptyState("chart-line", "No model yet", advice))
        split = QSplitter(Qt.Orientation.Vertical)
        self._bench.addWidget(split)
        for part in (self.list, self.tabs):
            split.addWidget(part)
        split.setSizes([2000, 5000])
        go = Button("Import speech", lambda: self.workspace.go_to("project"), primary=True)
        advice = "Import or record speech first. Noise is built in, and you can add your own."
        self._pages.addWidget(QWidget())  # while the project is read
        self._pages.addWidget(EmptyState("chart-line", "No speech to train on", advice, go))
        self._pages.addWidget(pane(row(self.setup, (self._bench, 1))))
        self.body.addWidget(self._pages, 1)

    def _allow_training(self, ready: bool) -> None:
        self.train.setEnabled(ready and self.project.writable)
        self.studies.setEnabled(self.train.isEnabled() and self.setup.method.study is not None)

    def _train(self) -> None:
        def enqueue(planned: Planned) -> None:
            self.queue.add(planned.plan, partial(carry_out, self.project, planned.plan))
            self.list.table.select_keys([planned.plan.run])
            self.tabs.setCurrentIndex(0)

        self.workspace.background(self.setup.planner(), enqueue)
        self.setup.clear_name()

    def _study(self, size: Size) -> None:
        name, seed = self.setup.method.name, self.setup.options.values().seed
        scheduler, data = self.setup.scheduler, dict(self.setup.data.values())
        work = partial(study, self.project, name, size=size, seed=seed, scheduler=scheduler, **data)
        title = f"The {size} study of {name}" + (f" on {scheduler}" if scheduler else "")

        def start() -> None:
            self.workspace.run(title, work, lambda result: self.reveal(result.record.key))

        def ask(training_s: float | None) -> None:
            if training_s:
                Question(self, title, study_time(training_s), "Start", start)
            else:
                start()

        if size == "full" and not scheduler:
            timing = partial(study_time_s, self.project, name, size=size, seed=seed, **data)
            self.workspace.run("Timing this computer", timing, ask)
        else:
            start()

    def _import(self) -> None:
        if path := choose_file(self, "Import a model", file_filter("Sorilab models", [MODEL_SUFFIX])):
            self.workspace.background(
                partial(import_model, self.project, path), lambda model: self.reveal(model.key)
            )

    def _follow(self) -> None:
        if self.isVisible():
            self.list.show_progress()
            if self.tabs.currentIndex() == 0:
                self._show_plots()

    def _show_selected(self) -> None:
        models = self.list.models
        if self.tabs.currentWidget() is self._example_page:
            self.example.show_model(models[0] if models else None)
        elif self.tabs.currentWidget() is self._results_page:
            self.results.refresh()
        elif self.tabs.currentWidget() is self.details.parent():
            fill_table(self.details, compare_models(models))
        elif self.tabs.currentIndex() == 0:
            self._show_plots()

    def _show_plots(self) -> None:
        """The live curves of a run, or a model's stored figures. Each is drawn only when it has changed."""
        entry = self.list.table.selected_row()
        job = entry.queued.job if entry and entry.queued else None
        model = entry.record if entry and isinstance(entry.record, Model) else None
        if model:
            self._progress.setText(
                "Scores are of speech held back for validation, unless a plot says training."
                if model.figures
                else "This model has no plots."
            )
        else:
            waiting = "It waits for the runs before it." if entry and entry.queued else ""
            self._progress.setText(job.step.message if job else waiting)
        drawn, self._drawn = self._drawn, (entry and entry.record.id, len(job.points) if job else None)
        if drawn != self._drawn:
            live = (
                marked(live_figures(job.points[:]), simulated=entry.record.simulated) if entry and job else []
            )
            self.curves.show_figures(stored_figures(self.project, model) if model else live)
