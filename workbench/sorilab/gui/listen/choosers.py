"""Lists to choose systems, noises and sentences from."""

from collections.abc import Iterable, Mapping

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QComboBox, QDialog, QLineEdit, QListWidget, QListWidgetItem, QWidget

from sorilab.corpus.subjects import subjects_by_key
from sorilab.dsp.noises import BUILT_IN_NOISES
from sorilab.gui.widgets.buttons import Button
from sorilab.gui.widgets.layout import column, row
from sorilab.gui.widgets.table import Column, Table
from sorilab.gui.widgets.text import label
from sorilab.wording import counted
from sorilab_projects import Project
from sorilab_projects.records.recordings import Recording
from sorilab_projects.records.subjects import Subject

VALUE = Qt.ItemDataRole.UserRole
ROW_PIXELS = 26
BUILT_IN_CHOICES = {f"built-in:{name}": f"{name} (built in)" for name in BUILT_IN_NOISES}


class Checklist(QListWidget):
    """Values with a caption and a tick each."""

    def put(self, value: str, caption: str, ticked: bool) -> None:
        """Adds a value, or sets the tick of one that is there."""
        item = next((item for item in self._items() if item.data(VALUE) == value), None)
        if item is None:
            item = self._add(value, caption)
        item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)

    def offer(self, captions: Mapping[str, str]) -> None:
        """Adds the values that are not there yet, unticked."""
        present = {item.data(VALUE) for item in self._items()}
        for value, caption in captions.items():
            if value not in present:
                self._add(value, caption)

    def reveal(self, value: str) -> None:
        self.scrollToItem(next(item for item in self._items() if item.data(VALUE) == value))

    def ticked(self) -> dict[str, str]:
        """The captions of the ticked values."""
        return {
            item.data(VALUE): item.text()
            for item in self._items()
            if item.checkState() == Qt.CheckState.Checked
        }

    def _add(self, value: str, caption: str) -> QListWidgetItem:
        item = QListWidgetItem(caption)
        item.setData(VALUE, value)
        item.setSizeHint(QSize(0, ROW_PIXELS))
        item.setCheckState(Qt.CheckState.Unchecked)
        self.addItem(item)
        return item

    def _items(self) -> list[QListWidgetItem]:
        return [self.item(place) for place in range(self.count())]


def set_choices(box: QComboBox, captions: Mapping[str, str]) -> None:
    """Refills a combo box, quietly, keeping its value if that is still on offer."""
    chosen = box.currentData()
    box.blockSignals(True)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.clear()
    for value, caption in captions.items():
        box.addItem(caption, value)
    box.setCurrentIndex(max(box.findData(chosen), 0))
    box.blockSignals(False)


def noise_choices(project: Project) -> dict[str, str]:
    """Captions by the name that a design uses: the built-in noises, then the test split, then the rest."""
    noises = sorted(
        (one for one in project.current(Recording) if one.kind == "noise"),
        key=lambda one: (one.split != "test", one.category, one.name),
    )
    notes = (", ".join(filter(None, (one.category, one.split))) for one in noises)
    recorded = {
        one.key: f"{one.name} ({note})" if note else one.name for one, note in zip(noises, notes, strict=True)
    }
    return BUILT_IN_CHOICES | recorded


def recordings_table(project: Project, *, brief: bool = False) -> Table[Recording]:
    subjects = subjects_by_key(project)

    def talker(recording: Recording) -> Subject | None:
        if recording.subject and recording.subject not in subjects:
            subjects.update(subjects_by_key(project))
        return subjects.get(recording.subject or "")

    columns: list[Column[Recording]] = [
        Column("Recording", lambda one: one.name, stretch=brief),
        Column("Subject", lambda one: subject.name if (subject := talker(one)) else None),
        Column("Length (s)", lambda one: one.duration_s, "{:.1f}".format, numeric=True),
        Column("Sex", lambda one: subject.sex if (subject := talker(one)) else None),
        Column("Split", lambda one: one.split),
        Column("Flag", lambda one: next(iter(one.flags), None)),
        Column("Text", lambda one: one.text, stretch=True),
    ]
    return Table("Recordings", columns[:3] if brief else columns, key=lambda one: one.key)


class SentenceDialog(QDialog):
    def __init__(
        self, parent: QWidget, project: Project, speech: list[Recording], chosen: Iterable[str]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Choose the sentences")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.table = recordings_table(project)
        self.table.set_rows(speech)
        search = QLineEdit(placeholderText="Filter by name, subject, split or text", clearButtonEnabled=True)
        search.textChanged.connect(self.table.set_filter)
        count = label("", "muted")
        self.table.selection_changed.connect(
            lambda: count.setText(f"{counted(len(self.keys()), 'sentence')} selected")
        )
        self.table.select_keys(chosen)
        self.use = Button("Use the selected", self.accept, primary=True)
        self.setLayout(
            column(search, (self.table, 1), row(count, None, Button("Cancel", self.reject), self.use))
        )
        self.resize(980, 560)

    def keys(self) -> tuple[str, ...]:
        return tuple(recording.key for recording in self.table.selected_rows())
