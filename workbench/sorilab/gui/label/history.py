"""Every version of a take's tiers, any of which can be restored."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from sorilab.gui.widgets.buttons import Button
from sorilab.gui.widgets.layout import column, row
from sorilab.gui.widgets.table import Column, Table
from sorilab.gui.widgets.text import label
from sorilab.gui.workspace import Workspace
from sorilab.labelling import versions
from sorilab_projects.records.labels import Labels
from sorilab_projects.records.recordings import Recording


class HistoryDialog(QDialog):
    def __init__(self, parent: QWidget, workspace: Workspace, recording: Recording) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"History of {recording.name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._workspace = workspace
        columns: list[Column[Labels]] = [
            Column("Tier", lambda version: version.tier),
            Column(
                "Stored", lambda version: version.created, lambda time: f"{time.astimezone():%Y-%m-%d %H:%M}"
            ),
            Column("Labeller", lambda version: version.labeller),
            Column("Origin", lambda version: version.origin),
            Column("State", self._state, stretch=True),
        ]
        self.table = Table("Label history", columns, key=lambda version: version.id)
        self.table.setSelectionMode(Table.SelectionMode.SingleSelection)
        self.table.set_rows(versions.history(workspace.project, recording))
        self.table.row_activated.connect(self._restore)
        self.table.selection_changed.connect(self._offer)
        self._button = Button("Restore", self._restore, primary=True)
        advice = label("Restoring makes a new version. Nothing is ever deleted.", "muted")
        self.setLayout(column(self.table, row((advice, 1), Button("Close", self.reject), self._button)))
        self.resize(780, 380)
        self._offer()

    def _state(self, version: Labels) -> str:
        heads = self._workspace.project.heads_of(Labels, version.key)
        marks = {
            "in conflict": version in heads and version.by_person and versions.in_conflict(heads),
            "current": version == versions.counting(heads),
            "removed": version.removed,
            "accepted": version.accepted and version.tier_kind == "speech",
            "restored": version.content_in is not None,
            "recovered after a crash": version.recovered > 0,
            f"from {version.source}": bool(version.source),
        }
        return ", ".join(mark for mark, holds in marks.items() if holds)

    def _offer(self) -> None:
        self._button.setEnabled(self.table.selected_row() is not None)

    def _restore(self) -> None:
        if version := self.table.selected_row():
            versions.restore(self._workspace.project, version)
            self.accept()
            self._workspace.look_for_changes()
