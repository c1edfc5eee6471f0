"""Who is recorded, and what they read."""

from collections.abc import Iterable
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QSpinBox

from sorilab.exchange.prompts import PROMPT_SUFFIXES
from sorilab.gui.record.dialogs import edit_subject
from sorilab.gui.widgets.buttons import Button
from sorilab.gui.widgets.dialogs import choose_file, file_filter
from sorilab.gui.widgets.layout import Card, fill, row
from sorilab.gui.widgets.text import label, restyle
from sorilab.gui.workspace import Workspace
from sorilab.recording.prompts import SHIPPED_LISTS, import_prompts, shipped_prompts, subject_seed
from sorilab.wording import counted
from sorilab_projects.records.prompts import Prompt, PromptList
from sorilab_projects.records.subjects import Subject

T = TypeVar("T")

UNPROMPTED = "none"
LARGEST_SEED = 2**31 - 1


class Chooser(QComboBox, Generic[T]):
    """A drop-down of values by key. Refilling it keeps the choice, and only the user's choices signal."""

    def __init__(self, placeholder: str = "") -> None:
        super().__init__(placeholderText=placeholder)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._values: dict[str, T] = {}

    @property
    def key(self) -> str:
        return str(self.currentData() or "")

    @property
    def value(self) -> T | None:
        return self._values.get(self.key)

    def offer(self, choices: Iterable[tuple[str, str, T]]) -> None:
        """Each choice is its key, its caption and its value."""
        key, self._values = self.key, {}
        with QSignalBlocker(self):
            self.clear()
            for one, caption, value in choices:
                self._values[one] = value
                self.addItem(caption, one)
        self.choose(key)

    def choose(self, key: str) -> bool:
        with QSignalBlocker(self):
            self.setCurrentIndex(self.findData(key))
        return self.currentIndex() >= 0


class SubjectCard(Card):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("1  Subject")
        self._project = workspace.project
        self.chooser: Chooser[Subject] = Chooser("Choose a subject")
        self.chooser.currentIndexChanged.connect(self.changed)
        self.new = Button("New subject…", lambda: self._edit(Subject(name="")), icon="account-plus-outline")
        self.edit = Button("Edit…", lambda: self._edit(self.chooser.value))
        self.facts = label("", "muted", wrap=True)
        fill(self.body, self.chooser, row(self.new, self.edit, None), self.facts, None)

    def refresh(self) -> None:
        subjects = self._project.current(Subject)
        self.chooser.offer((subject.key, subject.name, subject) for subject in reversed(subjects))

    def describe(self) -> None:
        subject = self.chooser.value
        self.edit.setEnabled(subject is not None)
        restyle(self.new, "primary", subject is None)
        self.new.set_icon("account-plus-outline")
        if subject is None:
            self.facts.setText("Subjects are kept under a pseudonym, with the scope of their consent.")
            return
        about = [f"Sex: {subject.sex}", f"Language: {subject.language or 'not recorded'}"]
        self.facts.setText(
            "\n".join([*about, *(f"Consent to {use}: {answer}" for use, answer in subject.consent)])
        )

    def _edit(self, subject: Subject | None) -> None:
        if subject is not None:
            edit_subject(self, self._project, subject, self._choose)

    def _choose(self, subject: Subject) -> None:
        self.refresh()
        self.chooser.choose(subject.key)
        self.changed.emit()


class PromptsCard(Card):
    """A choice is a stored list, the name of a shipped one that is not stored yet, or no prompts."""

    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("2  Prompts")
        self._workspace, self._project = workspace, workspace.project
        self.chooser: Chooser[PromptList | None] = Chooser()
        self.chooser.currentIndexChanged.connect(self.changed)
        self.load = Button(
            "Import…", self._import, icon="file-import-outline", tip="Text, CSV, xlsx or SpeechRecorder XML"
        )
        self.shuffle = QCheckBox("Shuffle, with seed")
        self.shuffle.setChecked(True)
        self.shuffle.toggled.connect(self.changed)
        self.seed = QSpinBox(maximum=LARGEST_SEED)
        self.seed.setToolTip("Each subject has a seed of their own. It is stored with the session.")
        self.preview = label("", "muted", wrap=True)
        self.preview.setMinimumWidth(1)
        self._seeded_for = ""
        self._first_prompts: dict[str, list[Prompt]] = {}
        fill(self.body, self.chooser, row(self.load, None, self.shuffle, self.seed), self.preview, None)

    def refresh(self) -> None:
        stored = self._project.current(PromptList)[::-1]
        shipped = [name for name in SHIPPED_LISTS if name not in {one.name for one in stored}]
        self.chooser.offer(
            [
                *((one.id, f"{one.name} ({counted(one.count, 'prompt')})", one) for one in stored),
                *((name, f"{name} (a short list to begin with)", None) for name in shipped),
                (UNPROMPTED, "None: continuous recording", None),
            ]
        )
        if not self.chooser.key:
            self.chooser.choose(self.chooser.itemData(0))

    def describe(self, subject: Subject | None) -> None:
        prompted, listed = self.chooser.key != UNPROMPTED, self.chooser.value
        self.shuffle.setEnabled(prompted)
        self.seed.setEnabled(prompted and self.shuffle.isChecked())
        if subject and subject.name != self._seeded_for:
            self._seeded_for = subject.name
            self.seed.setValue(subject_seed(subject.name))
        if listed:
            if listed.id not in self._first_prompts:
                self._first_prompts[listed.id] = self._project.rows(listed, "prompts", Prompt)[:3]
            first = self._first_prompts[listed.id]
            self.preview.setText("\n".join(f"{p.code[:12]}  {' '.join(p.text.split())[:70]}" for p in first))
        elif prompted:
            self.preview.setText("Import your own from text, CSV, xlsx or a SpeechRecorder script.")
        else:
            self.preview.setText("A take runs until you stop it, for hours if need be.")

    def prompts(self) -> PromptList | None:
        """The chosen list. A shipped one is stored now."""
        if self.chooser.key in SHIPPED_LISTS:
            self._choose(shipped_prompts(self._project, self.chooser.key))
        return self.chooser.value

    def chosen_seed(self) -> int | None:
        return self.seed.value() if self.seed.isEnabled() else None

    def _import(self) -> None:
        if path := choose_file(self, "Import prompts", file_filter("Prompts", PROMPT_SUFFIXES)):
            self._workspace.background(partial(import_prompts, self._project, path), self._choose)

    def _choose(self, listed: PromptList) -> None:
        self.refresh()
        self.chooser.choose(listed.id)
        self.changed.emit()
