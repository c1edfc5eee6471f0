"""The checklist, with the live levels that show when the head is back in place."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QCheckBox, QLineEdit, QScrollArea, QWidget

from sorilab.exchange.numbers import typed_number
from sorilab.gui.record.diagram import Diagram
from sorilab.gui.record.meters import ReferenceBars
from sorilab.gui.record.reason import ReasonBar
from sorilab.gui.record.stage import Act, Stage
from sorilab.gui.widgets.buttons import Button
from sorilab.gui.widgets.layout import column, pane, row
from sorilab.gui.widgets.text import as_caption, label, restyle
from sorilab.recording.alignment import unanswered
from sorilab.recording.sitting import Sitting
from sorilab_projects.records.checklists import Item

OCCASIONS = {
    "start": "Put the subject in place",
    "break": "Put the subject back in place",
    "drift": "The carrier levels have drifted: check the head",
    "asked": "Check the subject's place",
}
USUAL_REASONS = ["practice", "no laser in this set-up", "the subject has not moved"]
WIDEST_LINE = 460


class ChecklistStage(Stage):
    """Space ticks a line and Enter ends a number. Both move on, so the list needs no mouse."""

    def __init__(self, sitting: Sitting, act: Act) -> None:
        super().__init__(sitting, act)
        rig, self._checklist = sitting.recorder.session.rig, sitting.recorder.session.checklist
        self.heading = label("", "title")
        self.fields: list[QCheckBox | QLineEdit] = []
        lines = QScrollArea(widgetResizable=True)
        lines.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        lines.setWidget(sheet := pane(column(*map(self._line, self._checklist.items), None)))
        sheet.setAutoFillBackground(False)
        sheet.setMaximumWidth(WIDEST_LINE)
        self._lines = lines
        self.bars = ReferenceBars(rig.channel_names[1:], rig.drift_db)
        self.verdict = label("", wrap=True)
        self.new_reference = QCheckBox("Make these levels the new reference")
        drawing = [(Diagram(), 1)] if self._checklist.diagram else []
        levels = pane(column(self.bars, self.verdict))
        self.done = Button(
            "Done", partial(act, self._complete), key="Ctrl+Return", icon="check", primary=True
        )
        self.skip = Button("Skip…", lambda: self.reason.ask(), key="Ctrl+K", tip="Skip the checklist")
        check = Button("Check the rig", partial(act, sitting.check_rig), key="Ctrl+G", icon="tune-vertical")
        buttons = pane(row(self.done, self.skip, self.new_reference, None, check))
        self.reason = ReasonBar(buttons, USUAL_REASONS, self._skip)
        sides = row((lines, 1), (column(*drawing, levels, *([] if drawing else [None])), 1))
        sides.setSpacing(24)
        self.fill(
            row(self.heading, None, label("Tab moves, Space ticks, Enter ends a number.", "muted")),
            (sides, 1),
            buttons,
            self.reason,
        )
        levels.setVisible(bool(rig.receiver_inputs))

    def enter(self) -> None:
        aligner = self.sitting.recorder.aligner
        self.heading.setText(OCCASIONS[aligner.due or "asked"])
        measured = aligner.reference.measured if aligner.reference else {}
        for item, field in zip(self._checklist.items, self.fields, strict=True):
            if isinstance(field, QCheckBox):
                field.setChecked(False)
            else:
                field.clear()
                field.setPlaceholderText(f"was {measured[item.text]:g}" if item.text in measured else "")
        self.new_reference.setChecked(False)
        self.new_reference.setVisible(aligner.reference is not None and bool(self.bars.names))
        self.reason.dismiss()
        self._enable()
        if aligner.due == "drift":
            # It comes unasked, and a foot that is still in its rhythm must not tick the first lines.
            QApplication.beep()
            self.setFocus()
        else:
            self.fields[0].setFocus()

    def tick(self) -> None:
        recorder = self.sitting.recorder
        levels_db = recorder.monitor.carrier_levels_db()
        self.bars.show_levels(levels_db, recorder.aligner.offsets_db(levels_db))
        if recorder.aligner.reference is None:
            text, role = "These levels become the subject's reference.", "muted"
        elif self.bars.in_place:
            text, role = "The head is in place.", "good"
        else:
            text, role = "Move the head until every mark is in its band.", "warning"
        self.verdict.setText(text)
        restyle(self.verdict, "role", role)

    def answers(self) -> list[bool | float | None]:
        return [
            (field.isChecked() or None) if isinstance(field, QCheckBox) else typed_number(field.text())
            for field in self.fields
        ]

    def _line(self, item: Item) -> QWidget:
        move_on = partial(self._move_on, len(self.fields))
        if not item.unit:
            self.fields.append(box := QCheckBox(as_caption(item.text)))
            box.setMinimumHeight(26)
            box.setStyleSheet("QCheckBox:focus { color: palette(highlight); }")
            box.toggled.connect(self._enable)
            box.clicked.connect(lambda ticked: ticked and move_on())
            return box
        self.fields.append(value := QLineEdit())
        value.setAccessibleName(item.text)
        value.setFixedWidth(76)
        value.textChanged.connect(self._enable)
        value.returnPressed.connect(lambda: typed_number(value.text()) is not None and move_on())
        unit = label(item.unit, "muted")
        unit.setMinimumWidth(24)
        return pane(row((label(item.text, wrap=True), 1), value, unit))

    def _move_on(self, place: int) -> None:
        answers = self.answers()
        left = [n for n in (*range(place + 1, len(answers)), *range(place)) if answers[n] is None]
        (self.fields[left[0]] if left else self.done).setFocus()
        self._lines.ensureWidgetVisible(self.fields[left[0] if left else place])

    def _enable(self) -> None:
        self.done.setEnabled(not unanswered(self._checklist, self.answers()))
        for field in self.fields:
            if isinstance(field, QLineEdit):
                restyle(field, "invalid", bool(field.text()) and typed_number(field.text()) is None)

    def _complete(self) -> None:
        self.sitting.complete_checklist(self.answers(), new_reference=self.new_reference.isChecked())

    def _skip(self, reason: str) -> None:
        self.act(partial(self.sitting.skip_checklist, reason, self.answers()))
