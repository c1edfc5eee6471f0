"""The editors of the set-up page: a subject, a rig, a checklist and a device's options."""

from collections.abc import Callable

from pydantic import BaseModel, JsonValue
from PySide6.QtWidgets import QCheckBox, QLineEdit, QPlainTextEdit, QWidget

from sorilab.gui.widgets.buttons import Button
from sorilab.gui.widgets.form import SettingsForm
from sorilab.gui.widgets.form_dialog import FormDialog, Question
from sorilab.gui.widgets.layout import Part, row
from sorilab.gui.widgets.text import label
from sorilab.recording.profiles import CHECKLISTS, RIGS, Profile, Profiles, checklist_items, checklist_text
from sorilab.recording.sessions import store_subject
from sorilab_projects import Project
from sorilab_projects.records.checklists import Checklist
from sorilab_projects.records.rigs import Rig
from sorilab_projects.records.subjects import Subject


def edit_subject(
    parent: QWidget, project: Project, subject: Subject, done: Callable[[Subject], object]
) -> None:
    person = SettingsForm(subject, leave_out=set(Subject.model_fields) - {"name", "sex", "language", "notes"})
    consent = SettingsForm(subject.consent)
    Question(
        parent,
        "Subject",
        "Use a pseudonym, such as S01. It becomes part of every file's name.",
        "Save",
        lambda: done(store_subject(project, person.values().replace(consent=consent.values()))),
        person,
        label("Consent", "heading"),
        label("To training models, playing the voice to listeners, and publishing the recordings.", "muted"),
        consent,
    )


def edit_rig(parent: QWidget, rig: Rig, done: Callable[[str], object]) -> None:
    """The device is chosen beside the rig, and saved with it."""
    form = SettingsForm(rig, leave_out=["device", "host_api", "options"])
    _edit_profile(parent, RIGS, rig, form.values, done, form)


def edit_checklist(parent: QWidget, checklist: Checklist, done: Callable[[str], object]) -> None:
    name, lines = QLineEdit(checklist.name), QPlainTextEdit(tabChangesFocus=True)
    lines.setPlainText(checklist_text(checklist))
    diagram = QCheckBox("Show the drawing of the laser and the head")
    diagram.setChecked(checklist.diagram)

    def edited() -> Checklist:
        items = checklist_items(lines.toPlainText())
        return Checklist(name=name.text().strip(), items=items, diagram=diagram.isChecked())

    advice = label("One item a line. End a line with a unit, as in [cm], to ask for a value.", "muted")
    _edit_profile(
        parent, CHECKLISTS, checklist, edited, done, row(label("Name"), name), advice, lines, diagram
    )


def edit_options(parent: QWidget, options: BaseModel, done: Callable[[dict[str, JsonValue]], object]) -> None:
    def save(chosen: BaseModel) -> None:
        done(chosen.model_dump(mode="json", exclude_defaults=True))

    FormDialog(parent, "Device options", "Point at an option to read what it does.", "Save", options, save)


def _edit_profile(
    parent: QWidget,
    profiles: Profiles[Profile],
    profile: Profile,
    edited: Callable[[], Profile],
    done: Callable[[str], object],
    *parts: Part,
) -> None:
    def save() -> None:
        profiles.save(changed := edited())
        done(changed.name)

    def forget() -> None:
        profiles.forget(profile.name)
        done(profile.name)
        editor.reject()

    advice = "It is saved on this computer, for every project. Another name makes a copy."
    editor: Question = Question(parent, type(profile).__name__, advice, "Save", save, *parts)
    if profiles.is_saved(profile.name):
        editor.buttons.insertWidget(0, Button("Delete", forget, tip="A shipped one of this name comes back"))
