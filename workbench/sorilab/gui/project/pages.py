"""The Project screen's tabs: each a table of records, with buttons for the selected ones."""

from collections.abc import Callable, Container, Sequence
from functools import partial
from operator import attrgetter
from typing import Generic, TypeVar

from PySide6.QtWidgets import QWidget

import sorilab
from sorilab.corpus.briefs import RecordingBrief
from sorilab.corpus.provenance import noun
from sorilab.corpus.removal import Holdings, uses_withdrawn_data
from sorilab.corpus.status import Status, Tally
from sorilab.gui.widgets.buttons import Button
from sorilab.gui.widgets.form_dialog import Question
from sorilab.gui.widgets.layout import column, row
from sorilab.gui.widgets.table import Column, Table
from sorilab.gui.widgets.text import label
from sorilab.gui.workspace import Workspace
from sorilab.wording import duration, moment, share_done
from sorilab_projects.records.base import Record
from sorilab_projects.records.listening import ListeningTest
from sorilab_projects.records.models import Model, Result
from sorilab_projects.records.recordings import Recording
from sorilab_projects.records.sessions import Session

R = TypeVar("R", bound=Record | RecordingBrief)


class Page(QWidget, Generic[R]):
    state: Status

    def __init__(self, workspace: Workspace, name: str, columns: Sequence[Column[R]]) -> None:
        super().__init__()
        self.workspace = workspace
        self.project = workspace.project
        self.table = Table(name, columns, key=attrgetter("key"))
        self.table.selection_changed.connect(self._count)
        self.count = label("", "muted")
        self._needing_rows: list[Button] = []
        self._buttons = row()
        self.setLayout(body := column((self.table, 1), row(self._buttons, None, self.count)))
        body.setContentsMargins(0, 8, 0, 0)

    def things(self, state: Status) -> Sequence[R]:
        raise NotImplementedError

    def whole(self, row: R) -> Record:
        return row if isinstance(row, Record) else self.project.latest(Recording, row.key)

    def show_state(self, state: Status) -> None:
        self.state = state
        self.table.set_rows(self.things(state))
        self._count()

    def set_filter(self, text: str) -> None:
        self.table.set_filter(text)
        self._count()

    def add_buttons(self, *buttons: Button) -> None:
        """They act on the selection, and are off without one."""
        self._needing_rows += buttons
        for button in buttons:
            button.setEnabled(False)
            self._buttons.addWidget(button)

    def delete_button(self) -> Button:
        return Button("Delete", self._delete, key="Del", icon="trash-can-outline", tip="Move to the trash")

    def ask_to_erase(self, records: Sequence[Record], title: str, reason: str) -> None:
        """Lists what would go before anything does."""

        def erase() -> None:
            work = partial(sorilab.erase, self.project, records, reason)
            self.workspace.run("Erasing", work, lambda done: self.workspace.notify(done.summary(), "warning"))

        def ask(found: Holdings) -> None:
            warning = (
                "This cannot be undone, and it erases in every copy or backup that later meets this project."
            )
            Question(self, title, f"{found.summary()}\n\n{warning}", "Erase for good", erase, grave=True)

        self.workspace.background(partial(sorilab.holdings, self.project, records), ask)

    def _delete(self) -> None:
        rows = self.table.selected_rows()
        self.workspace.background(
            lambda: sorilab.delete(self.project, list(map(self.whole, rows))), self.workspace.notify
        )

    def _count(self) -> None:
        selected = len(self.table.selected_rows())
        self.count.setText(
            f"{len(self.table.rows):,} shown" + (f", {selected:,} selected" if selected else "")
        )
        for button in self._needing_rows:
            button.setEnabled(selected > 0)


def tally_columns(tally: Callable[[R], Tally]) -> list[Column[R]]:
    return [
        Column("Recordings", lambda one: tally(one).recordings, numeric=True),
        Column("Length", lambda one: tally(one).duration_s, duration, numeric=True),
        Column("Labelled", lambda one: tally(one).labelled_share, share_done, numeric=True),
        Column("Flagged", lambda one: tally(one).flagged, numeric=True),
    ]


def marks(record: Record | RecordingBrief, conflicts: Container[str] = ()) -> list[str]:
    return ["simulated"] * record.simulated + ["in conflict"] * (record.key in conflicts)


class SessionsPage(Page[Session]):
    def __init__(self, workspace: Workspace) -> None:
        columns: list[Column[Session]] = [
            Column("Session", attrgetter("name")),
            Column("Subject", lambda one: self.state.subject_name(one.subject)),
            Column("Begun", attrgetter("created"), moment),
            *tally_columns(lambda one: self.state.by_session[one.key]),
            Column("Notes", lambda one: ", ".join(marks(one)), stretch=True),
        ]
        super().__init__(workspace, "Sessions", columns)

    def things(self, state: Status) -> Sequence[Session]:
        return state.sessions


def _any_kind_columns(notes: Callable[[Record], list[str]]) -> list[Column[Record]]:
    return [
        Column("Name", attrgetter("title")),
        Column("Kind", lambda one: noun(one.KIND)),
        Column("Made", attrgetter("created"), moment),
        Column("Notes", lambda one: ", ".join(notes(one)), stretch=True),
    ]


class ProductsPage(Page[Record]):
    def __init__(self, workspace: Workspace) -> None:
        self._tainted: set[str] = set()
        columns = _any_kind_columns(
            lambda one: marks(one) + ["made from withdrawn data"] * (one.key in self._tainted)
        )
        super().__init__(workspace, "Models and tests", columns)
        self.add_buttons(self.delete_button())

    def things(self, state: Status) -> Sequence[Record]:
        return [
            *self.project.current(Model),
            *(result for result in self.project.current(Result) if result.kind != "cell"),
            *self.project.current(ListeningTest),
        ]

    def show_state(self, state: Status) -> None:
        self._tainted = uses_withdrawn_data(self.project, self.things(state))
        super().show_state(state)


class TrashPage(Page[Record]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Trash", _any_kind_columns(marks))
        self.add_buttons(
            Button("Restore", self._restore, icon="restore"), Button("Erase for good…", self._erase)
        )

    def things(self, state: Status) -> Sequence[Record]:
        return sorilab.list_trash(self.project)

    def _restore(self) -> None:
        self.workspace.background(partial(sorilab.restore, self.project, self.table.selected_rows()))

    def _erase(self) -> None:
        self.ask_to_erase(self.table.selected_rows(), "Erase from the trash", "The trash was emptied.")
