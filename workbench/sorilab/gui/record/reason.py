"""Asking why something is skipped, in place, since no dialog may take the keyboard in a session."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCompleter, QLineEdit, QWidget

from sorilab.gui.widgets.buttons import Button
from sorilab.gui.widgets.layout import row
from sorilab.gui.widgets.text import label


class ReasonBar(QWidget):
    """Stands in for a row of buttons, whose keys rest meanwhile."""

    def __init__(self, buttons: QWidget, usual: Sequence[str], accept: Callable[[str], object]) -> None:
        super().__init__()
        self._buttons, self._accept = buttons, accept
        self.text = QLineEdit(placeholderText=f"Such as: {', '.join(usual)}")
        completer = QCompleter(list(usual), self.text)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        completer.setCompletionMode(QCompleter.CompletionMode.InlineCompletion)
        self.text.setCompleter(completer)
        self._skip = Button("Skip", self._finish, key="Return; Enter", primary=True)
        self.text.textChanged.connect(self._enable)
        layout = row(label("Reason"), (self.text, 1), self._skip, Button("Cancel", self.dismiss, key="Esc"))
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        self.hide()

    def ask(self) -> None:
        self._buttons.hide()
        self.text.clear()
        self._enable()
        self.show()
        self.text.setFocus()

    def dismiss(self) -> None:
        # Left with the focus, the hidden field would go on taking the keys.
        self.text.clearFocus()
        self.hide()
        self._buttons.show()

    def _enable(self) -> None:
        self._skip.setEnabled(bool(self.text.text().strip()))

    def _finish(self) -> None:
        self.dismiss()
        self._accept(self.text.text())
