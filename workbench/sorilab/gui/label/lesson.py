"""Showing whether learning from corrections helped, take by take."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from sorilab.gui.widgets.buttons import Button
from sorilab.gui.widgets.layout import column, row
from sorilab.gui.widgets.table import Column, Table
from sorilab.gui.widgets.text import label
from sorilab.labelling.learning import LeftOutTake, Lesson
from sorilab.wording import percent

COLUMNS: list[Column[LeftOutTake]] = [
    Column("Left-out take", lambda take: take.name, stretch=True),
    Column("Frames", lambda take: take.frames, "{:,}".format, numeric=True),
    Column("Error before", lambda take: take.error_before, partial(percent, places=1), numeric=True),
    Column("Error after", lambda take: take.error_after, partial(percent, places=1), numeric=True),
]


class LessonDialog(QDialog):
    """It appears when a job ends, perhaps in the middle of an edit, so it leaves the keyboard where it is."""

    def __init__(self, parent: QWidget, lesson: Lesson, prelabel: Callable[[], None]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Learning from corrections")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.summary = label(lesson.summary(), wrap=True)
        self.table = Table("Left-out takes", COLUMNS)
        self.table.set_rows(lesson.takes)
        buttons = row(Button("Export as CSV…", self.table.export_csv), None, Button("Close", self.reject))
        if lesson.helped:
            buttons.addWidget(Button("Detect in the rest again", self.accept, primary=True))
            self.accepted.connect(prelabel)
        notes = label("\n".join(lesson.notes), "muted", wrap=True)
        self.setLayout(column(self.summary, (self.table, 1), notes, buttons))
        self.resize(680, 460)
