"""Editing what a test says to its listeners."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QPlainTextEdit, QTabWidget, QWidget

from sorilab.gui.widgets.buttons import Button
from sorilab.gui.widgets.layout import column, row
from sorilab.gui.widgets.text import label
from sorilab_projects.records.listening import Wording


class WordingDialog(QDialog):
    def __init__(self, parent: QWidget, wording: Wording) -> None:
        super().__init__(parent)
        self.setWindowTitle("What listeners read")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._wording = wording
        self.consent, self.instructions = (
            QPlainTextEdit(wording.consent),
            QPlainTextEdit(wording.instructions),
        )
        self.questions = [QLineEdit(scale.question) for scale in wording.scales]
        self.labels = [
            {score: QLineEdit(text) for score, text in scale.labels.items()} for scale in wording.scales
        ]
        scales = QTabWidget(tabBarAutoHide=True)
        for scale, question, labels in zip(wording.scales, self.questions, self.labels, strict=True):
            form = QFormLayout(page := QWidget())
            form.addRow("Question", question)
            for score, editor in labels.items():
                form.addRow(str(score), editor)
            scales.addTab(page, scale.name.title())
        texts = column(
            label("Consent", "heading"), self.consent, label("Instructions", "heading"), self.instructions
        )
        self.use = Button("Use this wording", self.accept, primary=True)
        both = row((texts, 1), (column(label("Scale", "heading"), (scales, 1)), 1))
        both.setSpacing(20)
        self.setLayout(column((both, 1), row(None, Button("Cancel", self.reject), self.use)))
        self.resize(980, 480)

    def wording(self) -> Wording:
        scales = [
            scale.replace(
                question=question.text(), labels={score: line.text() for score, line in labels.items()}
            )
            for scale, question, labels in zip(self._wording.scales, self.questions, self.labels, strict=True)
        ]
        return self._wording.replace(
            consent=self.consent.toPlainText(), instructions=self.instructions.toPlainText(), scales=scales
        )
