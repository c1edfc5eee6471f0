"""Choosing how much is labelled twice, and seeing how well the labellers agree."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QSpinBox, QWidget

from sorilab.gui.widgets.buttons import Button
from sorilab.gui.widgets.layout import Card, column, row
from sorilab.gui.widgets.table import Column, Table
from sorilab.gui.widgets.text import label
from sorilab.gui.workspace import Workspace
from sorilab.labelling.comparison import LabellerAgreement, TakeAgreement, label_agreement
from sorilab.labelling.opinions import double_plan, plan_double_labelling
from sorilab.wording import counted, percent

USUAL_PERCENT = 10
COLUMNS: list[Column[TakeAgreement]] = [
    Column("Take", lambda take: take.recording.name, stretch=True),
    Column("Agreement", lambda take: take.agreement.share, partial(percent, places=1), numeric=True),
    Column("Kappa", lambda take: take.agreement.kappa, "{:.3f}".format, numeric=True),
    Column("Onsets (ms)", lambda take: take.agreement.onsets.median_ms, "{:.0f}".format, numeric=True),
    Column("Offsets (ms)", lambda take: take.agreement.offsets.median_ms, "{:.0f}".format, numeric=True),
    Column("Disputes", lambda take: take.disagreements, numeric=True),
    Column("Start", lambda take: "same pre-labels" if take.same_prelabels else "apart"),
    Column("Adjudicated", lambda take: "yes" if take.adjudicated else "no"),
]


class TwoLabellersDialog(QDialog):
    """Signals:
    adjudication_asked: The key of the recording to adjudicate.
    """

    adjudication_asked = Signal(str)

    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent)
        self.setWindowTitle("Two labellers")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._workspace = workspace
        self._pairs: list[LabellerAgreement] = []
        plan = double_plan(workspace.project)
        self.share = QSpinBox(maximum=100, suffix=" %", value=round(100 * plan.share) or USUAL_PERCENT)
        self.share.setAccessibleName("Share")
        self.from_prelabels = QCheckBox("The second labeller starts from the pre-labels")
        self.from_prelabels.setChecked(plan.from_prelabels)
        self.chosen = label(
            "The second labeller gives their own name and takes the role “Second labeller”.", "muted"
        )
        choice = row(label("Label"), self.share, label("of the takes twice."), self.from_prelabels, None)
        choice.addWidget(Button("Choose the takes", self._plan))
        self.pair = QComboBox()
        self.pair.hide()
        self.pair.currentIndexChanged.connect(self._show_pair)
        self.summary = label("Comparing…", wrap=True)
        self.summary.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.table = Table("Agreement", COLUMNS, key=lambda take: take.recording.key)
        self.table.setSelectionMode(Table.SelectionMode.SingleSelection)
        self.table.row_activated.connect(self._adjudicate)
        self.table.selection_changed.connect(self._note_take)
        self.note = label("", "muted", wrap=True)
        self._go = Button("Adjudicate", self._adjudicate, primary=True)
        self._go.setEnabled(False)
        export = Button("Export as CSV…", self.table.export_csv)
        results = Card("Agreement", row(self.pair, None), self.summary, (self.table, 1), self.note)
        buttons = row(export, None, Button("Close", self.reject), self._go)
        self.setLayout(column(Card("Blind double labelling", choice, self.chosen), (results, 1), buttons))
        self.resize(980, 640)
        self._open = True
        workspace.background(partial(label_agreement, workspace.project), self._show_pairs)

    def done(self, result: int) -> None:
        self._open = False
        super().done(result)

    def _plan(self) -> None:
        share, from_prelabels = self.share.value() / 100, self.from_prelabels.isChecked()
        chosen = plan_double_labelling(self._workspace.project, share, from_prelabels=from_prelabels)
        self.chosen.setText(
            f"Chosen at random: {counted(len(chosen), 'take')}, for the role “Second labeller”."
        )
        self._workspace.look_for_changes()

    def _show_pairs(self, pairs: list[LabellerAgreement]) -> None:
        if self._open:
            self._pairs = pairs
            self.summary.setText("No take has been accepted by two labellers yet.")
            self.pair.addItems([f"{pair.first} and {pair.second}" for pair in pairs])
            self.pair.setVisible(len(pairs) > 1)

    def _show_pair(self, index: int) -> None:
        pair = self._pairs[index]
        self.summary.setText(pair.summary())
        self.table.set_rows(pair.takes)
        waiting = [take for take in pair.takes if take.disagreements and not take.adjudicated] or list(
            pair.takes
        )
        self.table.select_keys([waiting[0].recording.key])

    def _note_take(self) -> None:
        take = self.table.selected_row()
        self._go.setEnabled(take is not None)
        usual = "Onsets and offsets give the median difference between the two labellers' boundaries."
        self.note.setText((take and take.agreement.kappa_note) or usual)

    def _adjudicate(self) -> None:
        if take := self.table.selected_row():
            self.adjudication_asked.emit(take.recording.key)
            self.accept()
