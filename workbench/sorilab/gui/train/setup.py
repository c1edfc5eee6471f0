"""The panel of a method: its settings, its data, and whether it is ready to train."""

from collections.abc import Callable
from functools import partial

from pydantic import BaseModel, Field
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QFrame, QScrollArea

from sorilab.gui.preferences import preference, set_preference
from sorilab.gui.widgets.buttons import Button
from sorilab.gui.widgets.form import SettingsForm
from sorilab.gui.widgets.layout import Card, column, pane, row
from sorilab.gui.widgets.text import label, restyle
from sorilab.gui.workspace import Reader, Workspace
from sorilab.training.contract import AnyMethod, Settings
from sorilab.training.datasets import NoLabelsError
from sorilab.training.discovery import list_methods
from sorilab.training.models import open_model
from sorilab.training.runs import Planned, plan_run
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.models import Model, Selection
from sorilab_projects.records.recordings import Recording

WIDTH, LABEL_WIDTH = 372, 140
CHECK_AFTER_MS = 250


class RunOptions(BaseModel):
    name: str | None = Field(None, description="The model's name. Left empty, it is named after the method.")
    minutes: float | None = Field(
        None,
        gt=0,
        title="Time budget (min)",
        description="Training wraps up in this time. Empty sets no limit.",
    )
    seed: int = Field(0, ge=0, description="The source of all randomness.")


class ClusterOptions(BaseModel):
    scheduler: str | None = Field(
        None,
        title="Cluster scheduler",
        description="A Dask scheduler for studies and evaluations, as tcp://HOST:PORT. Empty runs them here.",
    )


class SetupPanel(Card):
    """It plans the run again after each change, so what is missing shows before anything starts.

    It shows no method until one is suggested or chosen.

    Signals:
        checked: Whether training could start now.
    """

    checked = Signal(bool)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setFixedWidth(WIDTH)
        self._workspace = workspace
        self._reader = Reader(workspace)
        self._timer = QTimer(self, singleShot=True, interval=CHECK_AFTER_MS)
        self._timer.timeout.connect(self._check)
        self.methods, self.presets, self.start_from = QComboBox(), QComboBox(), QComboBox()
        for method in list_methods().methods.values():
            self.methods.addItem(method.title, method.name)
        self.methods.setCurrentIndex(-1)
        for box in (self.methods, self.start_from):
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.start_from.setToolTip("A model to fine-tune")
        self.summary = label("", "muted", wrap=True)
        self.options = SettingsForm(RunOptions())
        self.settings: SettingsForm[Settings] = SettingsForm(Settings())
        self.data = SettingsForm(Selection())
        self.cluster = SettingsForm(ClusterOptions(scheduler=preference("scheduler") or None))
        self.cluster.changed.connect(lambda: set_preference("scheduler", self.scheduler or ""))
        self.options.say_what_empty_means(name="after the method", minutes="no limit")
        self.data.say_what_empty_means(subjects="all", sessions="all", recordings="all", noises="all")
        self.cluster.say_what_empty_means(scheduler="this computer")
        self._data_fold = Button("Data", self._toggle_data, icon="chevron-right")
        self._data_fold.setFlat(True)
        self.data.hide()
        self.readiness = label(wrap=True)
        self.to_label = Button("Go to Label", lambda: workspace.go_to("label"))
        self.to_label.hide()
        choices = QFormLayout()
        for caption, chooser in ((label("Preset"), self.presets), (label("Start from"), self.start_from)):
            caption.setMinimumHeight(chooser.sizeHint().height())
            choices.addRow(caption, chooser)
        self._forms = column(self.summary, choices, self.options, self.settings)
        scroll = QScrollArea(widgetResizable=True)
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroll.setWidget(
            content := pane(column(self._forms, row(self._data_fold, None), self.data, self.cluster, None))
        )
        content.setContentsMargins(0, 0, 4, 0)
        content.setAutoFillBackground(False)
        scroll.viewport().setAutoFillBackground(False)
        self.body.addLayout(column(self.methods, (scroll, 1), self.readiness, row(self.to_label, None)))
        self.methods.currentIndexChanged.connect(self._show_method)
        self.presets.activated.connect(self._use_preset)
        self.start_from.activated.connect(self._use_start)
        for form in (self.options, self.data):
            form.changed.connect(self._timer.start)

    @property
    def method(self) -> AnyMethod:
        return list_methods().methods[self.methods.currentData()]

    @property
    def scheduler(self) -> str | None:
        return self.cluster.values().scheduler

    def planner(self) -> Callable[[], Planned]:
        """Reads the forms now, and gives the call that plans their run, which takes a moment."""
        run = self.options.values()
        start_from = self.start_from.currentData()
        preset = self.presets.currentText() or None
        options = dict(self.settings.values()) | dict(self.data.values())
        return partial(
            plan_run,
            self._workspace.project,
            self.method.name,
            preset,
            run.name,
            run.minutes,
            run.seed,
            start_from,
            options,
        )

    def suggest(self, method: str) -> None:
        """Shows that method, unless one is shown already."""
        if self.methods.currentIndex() < 0:
            self.methods.setCurrentIndex(self.methods.findData(method))

    def refresh(self) -> None:
        if self.methods.currentIndex() < 0:
            return
        chosen = self.start_from.currentData()
        self.start_from.clear()
        self.start_from.addItem("as the preset says", None)
        for name in self.method.built_in:
            self.start_from.addItem(f"{name} (built in)", name)
        for model in self._workspace.project.current(Model):
            if model.method == self.method.name:
                self.start_from.addItem(model.name, model.key)
        self.start_from.setCurrentIndex(max(self.start_from.findData(chosen), 0))
        self._check()

    def fine_tune(self, model: Model) -> None:
        self.methods.setCurrentIndex(max(self.methods.findData(model.method), 0))
        self.start_from.setCurrentIndex(max(self.start_from.findData(model.key), 0))
        self._use_start()

    def release(self) -> None:
        self._timer.stop()

    def clear_name(self) -> None:
        self.options.set_values(self.options.values().model_copy(update={"name": None}))

    def _show_method(self) -> None:
        self._reader.forget()
        self.summary.setText(self.method.summary)
        self.presets.clear()
        self.presets.addItems(list(self.method.presets))
        old, self.settings = self.settings, SettingsForm(next(iter(self.method.presets.values())))
        self._forms.replaceWidget(old, self.settings)
        old.hide()
        old.deleteLater()
        self.settings.changed.connect(self._timer.start)
        # The panel is several forms, whose fields should stand in one line.
        for form in self.findChildren(QFormLayout):
            for line in range(form.rowCount()):
                if (item := form.itemAt(line, QFormLayout.ItemRole.LabelRole)) and (caption := item.widget()):
                    caption.setMinimumWidth(LABEL_WIDTH)
        self.refresh()

    def _use_preset(self) -> None:
        self.settings.set_values(self.method.presets[self.presets.currentText()])

    def _use_start(self) -> None:
        """A model is fine-tuned with its own settings, unless the user then changes them."""

        def adopt(settings: Settings) -> None:
            if isinstance(settings, self.method.settings):
                self.settings.set_values(settings)

        if which := self.start_from.currentData():
            self._workspace.background(lambda: open_model(self._workspace.project, which).settings, adopt)
        self._timer.start()

    def _toggle_data(self) -> None:
        self.data.setVisible(self.data.isHidden())
        self._data_fold.set_icon("chevron-right" if self.data.isHidden() else "chevron-down")

    def _check(self) -> None:
        self._timer.stop()
        try:
            self._reader.ask(partial(_outcome, self.planner()), self._show_readiness)
        except SorilabError as error:
            self._reader.forget()
            self._show_readiness(error)

    def _show_readiness(self, outcome: Planned | SorilabError) -> None:
        ready = isinstance(outcome, Planned)
        lines = (
            [*outcome.dataset.summary(), *outcome.dataset.notes]
            if isinstance(outcome, Planned)
            else [str(outcome)]
        )
        self.readiness.setText("\n".join(lines))
        restyle(self.readiness, "role", "muted" if ready else "warning")
        self.to_label.setVisible(isinstance(outcome, NoLabelsError))
        self.checked.emit(ready)


def suited_method(project: Project) -> str | None:
    """The method trained last, or else the one that the speech asks for. None in an empty project."""
    methods = list_methods().methods
    models = project.current(Model)
    if models and models[-1].method in methods:
        return models[-1].method
    speech = [one for one in project.current(Recording) if one.kind == "speech"]
    if not speech and not models:
        return None
    ultrasonic = sum(bool(one.columns("ultrasonic")) for one in speech)
    takes = "doppler" if 2 * ultrasonic > len(speech) else "noisy speech"

    def obstacles(method: AnyMethod) -> tuple[bool, ...]:
        needs = method.needs(next(iter(method.presets.values())))
        return method.takes != takes, "audio" not in method.gives, needs.labels

    return min(methods.values(), key=obstacles).name


def _outcome(planner: Callable[[], Planned]) -> Planned | SorilabError:
    try:
        return planner()
    except SorilabError as error:
        return error
