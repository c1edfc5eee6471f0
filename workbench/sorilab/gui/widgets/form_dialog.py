"""Dialogs that ask without blocking the program: a form, or a question."""

from collections.abc import Callable, Collection
from typing import Generic, TypeVar

from pydantic import BaseModel, ValidationError
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLayout, QLineEdit, QWidget

from sorilab.failures import explain
from sorilab.gui.widgets.buttons import Button
from sorilab.gui.widgets.form import SettingsForm
from sorilab.gui.widgets.layout import Part, column, row
from sorilab.gui.widgets.text import label
from sorilab_projects import SorilabError

M = TypeVar("M", bound=BaseModel)

TEXT_WIDTH = 460


class Question(QDialog):
    """Opens at once. `action` runs on the button `verb`; a `SorilabError` from it keeps the dialog open.

    For something that cannot be undone, pass `grave`: Enter then cancels.
    """

    def __init__(
        self,
        parent: QWidget,
        title: str,
        text: str,
        verb: str,
        action: Callable[[], object],
        *content: Part,
        grave: bool = False,
        cancel: str = "Cancel",
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._action = action
        self.text = label(text, wrap=True)
        self.text.setMinimumWidth(TEXT_WIDTH)
        self.problem = label("", "danger", wrap=True)
        self.problem.hide()
        agree, decline = Button(verb, self._agree, primary=not grave), Button(cancel, self.reject)
        self.buttons = row(None, decline, agree)
        self.setLayout(body := column(self.text, *content, self.problem, self.buttons))
        body.setContentsMargins(16, 16, 16, 16)
        body.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        (decline if grave else agree).setDefault(True)
        self.open()

    def _agree(self) -> None:
        try:
            self._action()
        except (SorilabError, ValidationError) as error:
            self.problem.setText(explain(error))
            self.problem.show()
        else:
            self.accept()


class FormDialog(Question, Generic[M]):
    def __init__(
        self,
        parent: QWidget,
        title: str,
        text: str,
        verb: str,
        values: M,
        action: Callable[[M], object],
        leave_out: Collection[str] = (),
    ) -> None:
        form = SettingsForm(values, leave_out)
        super().__init__(parent, title, text, verb, lambda: action(form.values()), form)
        self.form = form
        first = next(iter(form.editors.values()))
        first.setFocus()
        if isinstance(first, QLineEdit):
            first.selectAll()
