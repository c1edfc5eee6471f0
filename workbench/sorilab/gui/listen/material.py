"""The builder's choice of what is heard: systems, sentences and noises."""

from functools import partial

from pydantic import BaseModel, Field
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from sorilab.gui.listen.choosers import (
    BUILT_IN_CHOICES,
    Checklist,
    SentenceDialog,
    noise_choices,
    set_choices,
)
from sorilab.gui.widgets.buttons import Button
from sorilab.gui.widgets.dialogs import choose_folder
from sorilab.gui.widgets.form import SettingsForm
from sorilab.gui.widgets.form_dialog import FormDialog
from sorilab.gui.widgets.layout import Card, column, pane, row
from sorilab.gui.widgets.text import label
from sorilab.gui.workspace import Reader, Workspace
from sorilab.listening.outline import NOISE_UNUSED, Outline
from sorilab.listening.sentences import speech_recordings
from sorilab.listening.systems import (
    CHANNEL_SYSTEMS,
    CLEAN_SYSTEM,
    NOISY_SYSTEM,
    audible_models,
    fair_comparison,
    find_system,
    spec_of,
)
from sorilab.wording import counted
from sorilab_projects.records.listening import Design, ListeningTest, System
from sorilab_projects.records.models import Model
from sorilab_projects.records.recordings import Recording

ANCHORS = ("mnru:10", "mnru:25", "lowpass:3500", "lowpass:7000")


class Mnru(BaseModel):
    q_db: float = Field(15, ge=-10, le=60, title="Q (dB)")


class LowPass(BaseModel):
    cutoff_hz: float = Field(2000, ge=200, le=20_000, title="Cut-off (Hz)")


class Material(QWidget):
    """By default: clean speech, the newest model and its input, on sentences that are chosen for you."""

    changed = Signal()

    def __init__(self, workspace: Workspace, model: ListeningTest | None) -> None:
        super().__init__()
        self._workspace, self._project = workspace, workspace.project
        self._sentence_reader, self._noise_reader = Reader(workspace), Reader(workspace)
        design = model.design if model else Design()
        used = (self._project.find(one.recording) for one in (model.sentences if model else ()))
        self._sentences = tuple(recording.key for recording in used if recording)
        self._shown: tuple[str, ...] = ()
        self.systems, self.noises, self.reference = Checklist(), Checklist(), QComboBox()
        self.count, self.snrs = (
            SettingsForm(design, set(Design.model_fields) - {name}) for name in ("sentence_count", "snrs_db")
        )
        self.choose = Button("Choose…", self._choose_sentences, tip="Choose the sentences yourself")
        self.automatic = Button("Choose for me", partial(self._use_sentences, ()))
        self.chosen = label("", "muted", wrap=True)
        self.add_folder = Button(
            "Folder…", self._add_folder, icon="plus", tip="Another program's output, by file name"
        )
        anchors = Button("Anchor", icon="plus")
        menu = anchors.add_menu()
        menu.addAction("MNRU…", partial(self._add_anchor, "mnru", "in noise that follows its level", Mnru()))
        menu.addAction("Low-pass…", partial(self._add_anchor, "lowpass", "without its upper band", LowPass()))
        self._reference_row = pane(row(label("Reference"), (self.reference, 1)))
        systems = Card("Systems", (self.systems, 1), row(self.add_folder, anchors, None), self._reference_row)
        sentences = Card("Sentences", row((self.count, 1), self.automatic, self.choose), self.chosen)
        self.mixtures = Button(
            "Export mixtures…",
            tip="Write the noisy sentences for another program. Add its output with Folder…",
        )
        self._unused = label(NOISE_UNUSED, "muted", wrap=True)
        self._unused.hide()
        noises = Card("Noises", self._unused, (self.noises, 1), row((self.snrs, 1), self.mixtures))
        pane(row((systems, 1), (column(sentences, (noises, 1)), 1)), self)
        self._fill(model)
        self._use_sentences(self._sentences)
        self.systems.itemChanged.connect(self._list_references)
        for signal in (
            self.noises.itemChanged,
            self.reference.currentIndexChanged,
            self.count.changed,
            self.snrs.changed,
        ):
            signal.connect(self._announce)
        self._noise_reader.ask(partial(noise_choices, self._project), self.noises.offer)

    def abandon(self) -> None:
        self._sentence_reader.forget()
        self._noise_reader.forget()

    def choices(self) -> dict[str, object]:
        """These fields of a `Design`."""
        return {
            "systems": tuple(self.systems.ticked()),
            "reference": self.reference.currentData(),
            "sentences": self._sentences,
            "sentence_count": self.count.values().sentence_count,
            "noises": tuple(self.noises.ticked()),
            "snrs_db": self.snrs.values().snrs_db,
        }

    def offer_reference(self, offered: bool) -> None:
        self._reference_row.setVisible(offered)

    def tick_model(self, model: Model) -> None:
        """Makes it the only model, beside what it should be compared with."""
        self._list_systems([one for one in audible_models(self._project) if one.source == model.id][:1])

    def show_outline(self, outline: Outline | None) -> None:
        if outline is None:
            return
        sentences = outline.test.sentences
        self._shown = tuple(self._project.get(Recording, one.recording).key for one in sentences)
        sexes = list({one.talker: one.sex for one in sentences if one.talker}.values())
        known = [f"{sexes.count(sex)} {sex}" for sex in ("female", "male") if sex in sexes]
        talkers = f" by {counted(len(sexes), 'talker')}" + f" ({', '.join(known)})" * bool(known)
        self._unused.setVisible(not outline.test.conditions)
        mean_s = sum(one.duration_s for one in sentences) / len(sentences)
        self.chosen.setText(
            f"{counted(len(sentences), 'sentence')}{talkers * bool(sexes)}, {mean_s:.1f} s on average."
        )

    def _fill(self, model: ListeningTest | None) -> None:
        self._list_systems([] if model else audible_models(self._project)[:1])
        self.noises.offer(BUILT_IN_CHOICES)
        self.noises.put("built-in:white", "", ticked=not (model and model.conditions))
        for system in model.systems if model else ():
            self.systems.put(spec_of(system), system.name, ticked=True)
        for condition in model.conditions if model else ():
            recording = self._project.find(condition.recording or "")
            self.noises.put(
                recording.key if recording else f"built-in:{condition.noise}", condition.noise, ticked=True
            )
        self._list_references()
        if model and model.design.reference:
            self.reference.setCurrentIndex(self.reference.findData(spec_of(model.systems[0])))

    def _list_systems(self, models: list[System]) -> None:
        """Offers the usual systems, and ticks these models with what they should be compared with."""
        ticked = [system for model in models for system in fair_comparison(self._project, model)]
        anchors = (find_system(self._project, spec) for spec in ANCHORS)
        inputs = (CLEAN_SYSTEM, NOISY_SYSTEM, *CHANNEL_SYSTEMS.values())
        for system in (*inputs, *audible_models(self._project), *anchors):
            self.systems.put(spec_of(system), system.name, system in ticked)
        for model in models:
            self.systems.reveal(spec_of(model))

    def _add_system(self, spec: str) -> None:
        system = find_system(self._project, spec)
        self.systems.put(spec_of(system), system.name, ticked=True)
        self.systems.reveal(spec_of(system))

    def _add_folder(self) -> None:
        if folder := choose_folder(self, "A folder of outputs, named like the recordings"):
            self._add_system(f"folder:{folder}")

    def _add_anchor(self, kind: str, what: str, usual: BaseModel) -> None:
        def add(chosen: BaseModel) -> None:
            (value,) = dict(chosen).values()
            self._add_system(f"{kind}:{value}")

        FormDialog(self, "Add an anchor", f"The clean sentence {what}.", "Add", usual, add)

    def _list_references(self, _cause: object = None) -> None:
        set_choices(self.reference, {"": "The method's usual", **self.systems.ticked()})
        self.changed.emit()

    def _announce(self, _cause: object = None) -> None:
        self.changed.emit()

    def _choose_sentences(self) -> None:
        def ask(speech: list[Recording]) -> None:
            dialog = SentenceDialog(self, self._project, speech, self._sentences or self._shown)
            dialog.accepted.connect(lambda: self._use_sentences(dialog.keys()))
            dialog.open()

        self._sentence_reader.forget()  # A double click opens one dialog.
        self._sentence_reader.ask(partial(speech_recordings, self._project), ask)

    def _use_sentences(self, keys: tuple[str, ...]) -> None:
        self._sentences = keys
        self.count.setVisible(not keys)
        self.automatic.setVisible(bool(keys))
        self.changed.emit()
