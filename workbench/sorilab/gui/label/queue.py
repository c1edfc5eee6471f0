"""The panel beside the editor: who is labelling, in which role, and the takes that wait."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QProgressBar, QWidget

from sorilab.gui.preferences import preference, set_preference
from sorilab.gui.widgets.layout import column
from sorilab.gui.widgets.table import Column, Table
from sorilab.gui.widgets.text import label
from sorilab.labelling.review import Entry, Role, remaining
from sorilab.labelling.versions import default_labeller
from sorilab.wording import duration, percent

WIDTH = 270
ROLES: dict[Role, str] = {
    "correct": "Correcting",
    "second": "Second labeller, blind",
    "adjudicate": "Adjudicating",
}


class QueuePanel(QWidget):
    """Signals:
    chosen: The labeller clicked another take.
    renamed: The labeller's name is another.
    shift_changed: The role is another.
    """

    chosen = Signal()
    renamed = Signal()
    shift_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.labeller = preference("labeller") or default_labeller()
        self._entries: dict[str, Entry] = {}
        self._showing = False
        self.name = QLineEdit(self.labeller)
        self.name.setToolTip("Each version of the labels is stored under this name.")
        self.name.setAccessibleName("Labeller")
        self.name.editingFinished.connect(self._rename)
        self.roles = QComboBox()
        self.roles.addItems(list(ROLES.values()))
        self.roles.activated.connect(lambda _: self.shift_changed.emit())
        self.left = label("", "muted")
        self.progress = QProgressBar(textVisible=False)
        self.filter = QLineEdit(placeholderText="Find a take", clearButtonEnabled=True)
        columns: list[Column[Entry]] = [
            Column("Take", lambda entry: entry.recording.name, stretch=True),
            Column("State", _state),
        ]
        self.table = Table("Review queue", columns, key=lambda entry: entry.recording.key)
        self.table.setSelectionMode(Table.SelectionMode.SingleSelection)
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.table.setToolTip("The doubt is the share of frames that the detector expects to have wrong.")
        self.table.selection_changed.connect(self._note_choice)
        self.filter.textChanged.connect(self.table.set_filter)
        self.table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.roles.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        who = QFormLayout()
        who.addRow("Labeller", self.name)
        who.addRow("Role", self.roles)
        self.setLayout(layout := column(who, self.filter, (self.table, 1), self.progress, self.left))
        layout.setContentsMargins(0, 0, 0, 0)
        self.setFixedWidth(WIDTH)

    @property
    def role(self) -> Role:
        return list(ROLES)[self.roles.currentIndex()]

    @property
    def entries(self) -> list[Entry]:
        return list(self._entries.values())

    def set_role(self, role: Role) -> None:
        self.roles.setCurrentIndex(list(ROLES).index(role))

    def set_entries(self, entries: Sequence[Entry]) -> None:
        """Takes keep their places while they are only worked through, so that going back finds the last."""
        fresh = {entry.recording.key: entry for entry in entries}
        if fresh == self._entries and fresh:
            return
        if fresh.keys() == self._entries.keys() and all(
            entry.status in ("begun", "done") or entry[1:] == self._entries[key][1:]
            for key, entry in fresh.items()
        ):
            fresh = {key: fresh[key] for key in self._entries}
        self._entries = fresh
        self.table.set_rows(list(fresh.values()))
        left = remaining(entries)
        self.progress.setRange(0, max(left.of_takes, 1))
        self.progress.setValue(left.of_takes - left.takes)
        waiting = f"{left.takes:,} of {left.of_takes:,} left, {duration(left.duration_s)}"
        self.left.setText(waiting if left.takes else "Nothing is left" if entries else "")

    def entry(self, key: str) -> Entry | None:
        return self._entries.get(key)

    def mark(self, key: str) -> None:
        """Shows which take is open."""
        self._showing = True
        self.table.select_keys([key])
        self._showing = False

    def beside(self, key: str, way: int) -> Entry | None:
        rows, place = self.table.rows, self._place(key)
        return rows[place + way] if 0 <= place + way < len(rows) else None

    def next_waiting(self, key: str = "") -> Entry | None:
        """The first take after this one that is not done, going round to those that were passed over."""
        rows, place = self.table.rows, self._place(key)
        return next(
            (entry for entry in (*rows[place + 1 :], *rows[: max(place, 0)]) if entry.status != "done"), None
        )

    def _place(self, key: str) -> int:
        return next((place for place, entry in enumerate(self.table.rows) if entry.recording.key == key), -1)

    def _note_choice(self) -> None:
        if not self._showing and self.table.selected_row() is not None:
            self.chosen.emit()

    def _rename(self) -> None:
        name = " ".join(self.name.text().split()) or self.labeller
        self.name.setText(name)
        if name != self.labeller:
            self.labeller = name
            set_preference("labeller", name)
            self._entries = {}
            self.renamed.emit()


def _state(entry: Entry) -> str:
    if entry.status == "done":
        return "✓ done"
    return entry.status if entry.doubt is None else f"{percent(entry.doubt, 1)} doubt"
