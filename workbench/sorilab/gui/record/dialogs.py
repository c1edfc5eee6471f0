"""The editors of the set-up page: a subject, a rig, a checklist and a device's options."""

from collections.abc import Callable

from pydantic import BaseModel, JsonValue, ValidationError
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QLineEdit, QPlainTextEdit, QWidget

from sorilab.failures import explain
from sorilab.gui.widgets.buttons import Button
from sorilab.gui.widgets.form import SettingsForm
from sorilab.gui.widgets.layout import Part, column, row
from sorilab.gui.widgets.text import label
from sorilab.recording.profiles import CHECKLISTS, RIGS, Profile, Profiles, checklist_items, checklist_text
from sorilab.recording.sessions import store_subject
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.checklists import Checklist
from sorilab_projects.records.rigs import Rig
from sorilab_projects.records.subjects import Subject


class Editor(QDialog):
    """Closes once `save` has worked. Until then it says what is wrong, and keeps what was typed."""

    def __init__(self, parent: QWidget, title: str, save: Callable[[], object], *parts: Part) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(620)
        self._save = save
        self.problem = label("", "danger", wrap=True)
        self.save_button = Button("Save", self._try_to_save, primary=True)
        self.save_button.setDefault(True)
        self.buttons = row(None, Button("Cancel", self.reject), self.save_button)
        self.setLayout(column(*parts, self.problem, self.buttons))
        self.open()

    def _try_to_save(self) -> None:
        try:
            self._save()
        except (SorilabError, ValidationError) as error:
            self.problem.setText(explain(error))
        else:
            self.accept()


def edit_subject(
    parent: QWidget, project: Project, subject: Subject, done: Callable[[Subject], object]
) -> Editor:
    person = SettingsForm(subject, leave_out=set(Subject.model_fields) - {"name", "sex", "language", "notes"})
    consent = SettingsForm(subject.consent)
    return Editor(
        parent,
        "Subject",
        lambda: done(store_subject(project, person.values().replace(consent=consent.values()))),
        label("Use a pseudonym, such as S01. It becomes part of every file's name.", "muted"),
        person,
        label("Consent", "heading"),
        label("To training models, playing the voice to listeners, and publishing the recordings.", "muted"),
        consent,
    )


def edit_rig(parent: QWidget, rig: Rig, done: Callable[[str], object]) -> Editor:
    form = SettingsForm(rig, leave_out=["options"])
    return _edit_profile(parent, RIGS, rig, form.values, done, form)


def edit_checklist(parent: QWidget, checklist: Checklist, done: Callable[[str], object]) -> Editor:
    name, lines = QLineEdit(checklist.name), QPlainTextEdit(tabChangesFocus=True)
    lines.setPlainText(checklist_text(checklist))
    diagram = QCheckBox("Show the drawing of the laser and the head")
    diagram.setChecked(checklist.diagram)

    def edited() -> Checklist:
        items = checklist_items(lines.toPlainText())
        return Checklist(name=name.text().strip(), items=items, diagram=diagram.isChecked())

    advice = label("One item a line. End a line with a unit, as in [cm], to ask for a value.", "muted")
    return _edit_profile(
        parent, CHECKLISTS, checklist, edited, done, row(label("Name"), name), advice, lines, diagram
    )


def edit_options(
    parent: QWidget, options: BaseModel, done: Callable[[dict[str, JsonValue]], object]
) -> Editor:
    form = SettingsForm(options)
    return Editor(
        parent,
        "Device options",
        lambda: done(form.values().model_dump(mode="json", exclude_defaults=True)),
        form,
    )


def _edit_profile(
    parent: QWidget,
    profiles: Profiles[Profile],
    profile: Profile,
    edited: Callable[[], Profile],
    done: Callable[[str], object],
    *parts: Part,
) -> Editor:
    def save() -> None:
        profiles.save(changed := edited())
        done(changed.name)

    def forget() -> None:
        profiles.forget(profile.name)
        done(profile.name)
        editor.reject()

    advice = label("It is saved on this computer, for every project. Another name makes a copy.", "muted")
    editor: Editor = Editor(parent, type(profile).__name__, save, advice, *parts)
    if profiles.is_saved(profile.name):
        editor.buttons.insertWidget(0, Button("Delete", forget, tip="A shipped one of this name comes back"))
    return editor
