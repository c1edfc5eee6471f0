"""Asking which tier of words, phones or turns should make the speech tier."""

from collections import Counter

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QDialog, QFormLayout, QPlainTextEdit, QWidget

from sorilab.gui.widgets.buttons import Button
from sorilab.gui.widgets.layout import column, row
from sorilab.gui.widgets.text import label
from sorilab.labelling.placing import NON_SPEECH_WORDS
from sorilab.labelling.versions import counting, tier_heads
from sorilab.wording import counted
from sorilab_projects import Project, SorilabError


class SpeechSourceDialog(QDialog):
    """Signals:
    chosen: The tier's name, the labels that are not speech, and whether it is for every take.
    """

    chosen = Signal(str, list, bool)

    def __init__(self, parent: QWidget, project: Project, suggested: str) -> None:
        current = (counting(heads) for tiers in tier_heads(project).values() for heads in tiers)
        names = Counter(version.tier for version in current if version and version.tier_kind == "interval")
        if not names:
            raise SorilabError(
                "No take has a tier of intervals yet. Import label files, or add a tier, first."
            )
        super().__init__(parent)
        self.setWindowTitle("Make the speech tier")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.tier = QComboBox()
        for name, count in names.most_common():
            self.tier.addItem(f"{name}  ({counted(count, 'take')})", name)
        self.tier.setCurrentIndex(max(self.tier.findData(suggested), 0))
        self.scope = QComboBox()
        self.scope.addItems(["This take", "Every take that has the tier"])
        self.words = QPlainTextEdit(", ".join(NON_SPEECH_WORDS), tabChangesFocus=True)
        form = QFormLayout()
        form.addRow("From the tier", self.tier)
        form.addRow("For", self.scope)
        form.addRow("Not speech", self.words)
        advice = (
            "The tier's labels become speech, except those listed, and its gaps become non-speech. "
            "A speech tier that is there already stays in the take's history."
        )
        buttons = row(None, Button("Cancel", self.reject), Button("Make", self._choose, primary=True))
        self.setLayout(column(label(advice, "muted", wrap=True), form, buttons))
        self.resize(560, 320)

    def _choose(self) -> None:
        words = [word.strip() for word in self.words.toPlainText().replace("\n", ",").split(",")]
        self.chosen.emit(self.tier.currentData(), list(filter(None, words)), self.scope.currentIndex() == 1)
        self.accept()
