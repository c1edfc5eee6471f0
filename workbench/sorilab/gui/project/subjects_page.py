"""The table of subjects: their hours, their consent, and their withdrawal."""

from collections.abc import Sequence
from functools import partial
from operator import attrgetter

from pydantic import Field

import sorilab
from sorilab.corpus.status import Status
from sorilab.gui.project.pages import Page, marks, tally_columns
from sorilab.gui.project.transfers import Transfers
from sorilab.gui.widgets.buttons import Button
from sorilab.gui.widgets.form_dialog import FormDialog, Question
from sorilab.gui.widgets.table import Column
from sorilab.gui.workspace import Workspace
from sorilab.wording import counted
from sorilab_projects import SorilabError
from sorilab_projects.records.base import Frozen
from sorilab_projects.records.subjects import Answer, Consent, Sex, Subject


class SubjectDetails(Frozen):
    name: str = Field(title="Pseudonym")
    sex: Sex
    language: str
    training: Answer = Field(title="Training models")
    listening: Answer = Field(title="Playing to listeners")
    publishing: Answer
    notes: str


class SubjectsPage(Page[Subject]):
    def __init__(self, workspace: Workspace, transfers: Transfers) -> None:
        columns: list[Column[Subject]] = [
            Column("Subject", attrgetter("name")),
            Column("Sex", lambda one: one.sex.replace("not recorded", "")),
            *tally_columns(lambda one: self.state.by_subject[one.key]),
            Column("Consent", _consent),
            Column("Notes", self._notes, stretch=True),
        ]
        super().__init__(workspace, "Subjects", columns)
        self.table.row_activated.connect(lambda _: self._edit())
        self.add_buttons(
            Button("Edit…", self._edit, icon="pencil-outline"),
            Button("Unite…", self._unite, tip="Declare two subjects one person"),
            *transfers.selection_buttons(self._recordings),
            self.delete_button(),
            Button("Withdraw…", self._withdraw, tip="Erase all of their data for good"),
        )

    def things(self, state: Status) -> Sequence[Subject]:
        return list(state.subjects.values())

    def _notes(self, subject: Subject) -> str:
        found = marks(subject, self.state.conflicts)
        return ", ".join(filter(None, [*found, subject.language, subject.notes]))

    def _recordings(self) -> list[str]:
        keys = {subject.key for subject in self.table.selected_rows()}
        return [recording.key for recording in self.state.recordings if recording.subject in keys]

    def _edit(self) -> None:
        """For many subjects, the form sets their consent alone."""
        chosen = self.table.selected_rows()
        many = len(chosen) > 1
        first = chosen[0]
        consent = Subject.among(chosen).consent
        shown = SubjectDetails(
            name=first.name, sex=first.sex, language=first.language, notes=first.notes, **vars(consent)
        )

        def store(new: SubjectDetails) -> None:
            # Another window may have stored a refusal while the form was open.
            changed = {name: value for name, value in vars(new).items() if value != getattr(shown, name)}
            if not many:
                sorilab.edit_subject(self.project, first, **changed)
                self.workspace.look_for_changes()
                return
            self.workspace.background(
                lambda: [sorilab.edit_subject(self.project, one, **changed) for one in chosen]
            )

        text = f"An answer that you change here is set for {counted(len(chosen), 'subject')}." if many else ""
        personal = SubjectDetails.model_fields.keys() - Consent.model_fields.keys()
        text = text or "A refusal keeps this subject's recordings out of that use."
        FormDialog(
            self,
            "Edit subjects" if many else "Edit the subject",
            text,
            "Set",
            shown,
            store,
            personal if many else (),
        )

    def _unite(self) -> None:
        if len(chosen := self.table.selected_rows()) != 2:
            raise SorilabError("Select the two subjects who are one person.")
        keep, other = chosen
        Question(
            self,
            "Unite two subjects",
            f"{keep.name} gets the recordings of {other.name}, and the stricter of each consent.",
            "They are one person",
            lambda: self.workspace.run(
                "Uniting subjects", partial(sorilab.unite_subjects, self.project, keep, other)
            ),
            grave=True,
        )

    def _withdraw(self) -> None:
        chosen = self.table.selected_rows()
        who = chosen[0].name if len(chosen) == 1 else counted(len(chosen), "subject")
        self.ask_to_erase(chosen, f"Withdraw {who}", "A subject withdrew.")


def _consent(subject: Subject) -> str:
    """`granted: training; refused: publishing`."""
    uses = {
        answer: [use for use, given in vars(subject.consent).items() if given == answer]
        for answer in ("granted", "refused")
    }
    return (
        "; ".join(f"{answer}: {', '.join(found)}" for answer, found in uses.items() if found)
        or "not recorded"
    )
