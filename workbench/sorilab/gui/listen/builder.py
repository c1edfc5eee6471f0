"""The form that builds a test, and says as it is filled in what the test will ask and can show."""

from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QScrollArea, QWidget

from sorilab.gui.listen.choosers import set_choices
from sorilab.gui.listen.material import Material
from sorilab.gui.listen.wording_dialog import WordingDialog
from sorilab.gui.widgets.buttons import Button
from sorilab.gui.widgets.dialogs import choose_folder
from sorilab.gui.widgets.form import SettingsForm
from sorilab.gui.widgets.layout import Card, column, page, row
from sorilab.gui.widgets.text import label, restyle
from sorilab.gui.workspace import Reader, Workspace
from sorilab.listening.building import export_mixtures, new_test
from sorilab.listening.methods import METHODS
from sorilab.listening.outline import NOISE_UNUSED, Outline, outline_test
from sorilab.listening.size import size_of
from sorilab.listening.tests import check_name
from sorilab.listening.wording import LANGUAGES, default_wording
from sorilab.wording import counted, unused_name
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.listening import Design, ListeningTest, Wording

SETTLE_MS = 120
SITTING_FIELDS = {"listeners", "minutes", "practice", "repeats", "checks", "break_minutes", "rate_hz", "seed"}


class Builder(QWidget):
    """Starts from good defaults or from `model`, which it replaces if `editing` and else copies.

    Signals:
        ended: The key of the test that was built, or "" if none was.
    """

    ended = Signal(str)

    def __init__(
        self, workspace: Workspace, model: ListeningTest | None = None, editing: bool = False
    ) -> None:
        super().__init__()
        self._workspace, self._editing = workspace, editing
        design = model.design if model else Design()
        # Edits belong to the default wording that they changed, and come back with its method and language.
        self._edits = {default_wording(design).model_dump_json(): model.wording} if model else {}
        self._reader = Reader(workspace)
        self.outline: Outline | None = None
        taken = [test.name for test in workspace.project.current(ListeningTest)]
        name = model.name if model else f"Test {len(taken) + 1}"
        self.name = QLineEdit(name if editing else unused_name(name, taken), readOnly=editing)
        self.method, self.language = QComboBox(), QComboBox()
        set_choices(
            self.method, {key: f"{rules.title}  –  {rules.summary}" for key, rules in METHODS.items()}
        )
        set_choices(self.language, {str(key): title for key, title in LANGUAGES.items()})
        self.method.setCurrentIndex(self.method.findData(design.method))
        self.language.setCurrentIndex(self.language.findData(design.language))
        self.no_preference = QCheckBox("Offer “no preference”")
        self.no_preference.setChecked(not design.forced_choice)
        self.material = Material(workspace, model)
        self.sitting = SettingsForm(design, set(Design.model_fields) - SITTING_FIELDS)
        self.sitting.say_what_empty_means(practice="3, or 1 in MUSHRA", rate_hz="as recorded")
        self.screening = SettingsForm(design.screening)
        self.edit_wording = Button("Edit the wording…", self._edit_wording)
        self.summary, self.notes = label("", "heading", wrap=True), label("", "warning", wrap=True)
        self.cancel = Button("Cancel", partial(self.ended.emit, ""))
        self.build = Button("Build the test", self._build, key="Ctrl+Return", icon="check", primary=True)
        self.material.mixtures.clicked.connect(self._export_mixtures)
        self._lay_out()
        self._settle = QTimer(self, interval=SETTLE_MS, singleShot=True)
        self._settle.timeout.connect(self._ask)
        for signal in (
            *(form.changed for form in (self.material, self.sitting, self.screening)),
            *(box.currentIndexChanged for box in (self.method, self.language)),
            self.no_preference.toggled,
        ):
            signal.connect(self.update_outline)
        self.update_outline()

    def update_outline(self, _cause: object = None) -> None:
        method = self.method.currentData()
        self.no_preference.setVisible(method == "ab")
        self.material.offer_reference(METHODS[method].compares in ("reference", "all"))
        for name, editor in self.screening.editors.items():
            unused = ("failed_checks",) if method == "mushra" else ("hidden_reference", "mid_anchor")
            form = self.screening.findChild(QFormLayout)
            assert form is not None
            form.setRowVisible(editor, name not in unused)
        self.outline = None
        self._reader.forget()
        self.build.setEnabled(False)
        self._settle.start()

    def _lay_out(self) -> None:
        words = row(label("Language"), (self.language, 1), self.edit_wording)
        rules = Card(
            "Sitting",
            self.sitting,
            words,
            label("Exclude listeners for", "heading"),
            self.screening,
            None,
        )
        scroller = QScrollArea(widgetResizable=True)
        scroller.setWidget(rules)
        top = row(label("Name"), (self.name, 1), label("Method"), (self.method, 2), self.no_preference)
        verdict = Card("", row((column(self.summary, self.notes), 1), self.cancel, self.build))
        page(column(top, (row((self.material, 2), (scroller, 1)), 1), verdict), self)

    def _design(self) -> Design:
        return self.sitting.values().replace(
            method=self.method.currentData(),
            language=self.language.currentData(),
            forced_choice=not self.no_preference.isChecked(),
            screening=self.screening.values(),
            **self.material.choices(),
        )

    def _wording(self, design: Design) -> Wording:
        default = default_wording(design)
        return self._edits.get(default.model_dump_json(), default)

    def _edit_wording(self) -> None:
        design = self._design()
        dialog = WordingDialog(self, self._wording(design))

        def keep() -> None:
            self._edits[default_wording(design).model_dump_json()] = dialog.wording()
            self.update_outline()

        dialog.accepted.connect(keep)
        dialog.open()

    def _ask(self) -> None:
        try:
            design = self._design()
        except SorilabError as error:
            self._show((None, str(error)))
        else:
            self._reader.ask(
                partial(_outlined, self._workspace.project, design, self._wording(design)), self._show
            )

    def _show(self, answer: tuple[Outline | None, str]) -> None:
        self.outline, summary = answer
        self.summary.setText(summary)
        restyle(self.summary, "role", "heading" if self.outline else "danger")
        notes = self.outline.notes if self.outline else []
        self.notes.setText(
            "\n".join(note for note in notes if note != NOISE_UNUSED)
        )  # That stands by the noises.
        self.notes.setVisible(bool(self.notes.text()))
        self.material.show_outline(self.outline)
        self.build.setEnabled(self.outline is not None)

    def _build(self) -> None:
        project, design = self._workspace.project, self._design()
        name = self.name.text() if self._editing else check_name(project, self.name.text())
        work = partial(new_test, project, name, design, wording=self._wording(design), replace=self._editing)
        self.setEnabled(False)
        self._workspace.run(
            f"Building {name}", work, lambda test: self.ended.emit(test.key), lambda _: self.setEnabled(True)
        )

    def _export_mixtures(self) -> None:
        design = self._design()
        if folder := choose_folder(self, "A folder for the noisy sentences"):
            advice = "Keep the names for the other program's output, and add its folder as a system."
            self._workspace.run(
                "Mixing",
                partial(export_mixtures, self._workspace.project, folder, design),
                lambda paths: self._workspace.notify(
                    f"Wrote {counted(len(paths), 'file')} to {folder}. {advice}"
                ),
            )

    def abandon(self) -> None:
        """Answers that are still on their way are dropped."""
        self._settle.stop()
        self._reader.forget()
        self.material.abandon()


def _outlined(project: Project, design: Design, wording: Wording) -> tuple[Outline | None, str]:
    """A design that does not work yet is a line in the form, not an error of the window."""
    try:
        outline = outline_test(project, design, wording)
    except SorilabError as error:
        return None, str(error)
    return outline, size_of(outline.test).summary
