"""A form made from a pydantic class: its fields' types, titles, descriptions and limits are all it needs."""

import types
from collections.abc import Collection
from enum import Enum
from typing import Annotated, Any, Generic, Literal, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QWidget

from sorilab.exchange.numbers import typed_number
from sorilab.gui.widgets.buttons import Button
from sorilab.gui.widgets.layout import column, pane, row
from sorilab.gui.widgets.text import as_html, label, restyle
from sorilab.wording import field_title
from sorilab_projects import SorilabError

M = TypeVar("M", bound=BaseModel)

NOT_A_NUMBER = {
    "float_parsing": "type a number, such as 0.5",
    "int_parsing": "type a whole number",
    "int_from_float": "type a whole number",
}
PLAIN_WORDS = {
    "Value error, ": "",
    "Input should be": "it must be",
    "less than or equal to": "at most",
    "greater than or equal to": "at least",
}


class SettingsForm(QWidget, Generic[M]):
    """Fields with `json_schema_extra={"advanced": True}` are folded away.

    Numbers are typed as text, so `1e-4` keeps its value, and a list as items with commas or spaces between.

    Attributes:
        editors: Each field's widget, by the field's name.
    """

    changed = Signal()

    def __init__(self, values: M, leave_out: Collection[str] = ()) -> None:
        super().__init__()
        self._values = values
        self._fields = {
            name: field for name, field in type(values).model_fields.items() if name not in leave_out
        }
        self.editors = {name: self._editor(field) for name, field in self._fields.items()}
        plain, advanced = QFormLayout(), QFormLayout()
        for name, field in self._fields.items():
            caption = label(field_title(name, field))
            caption.setMinimumHeight(self.editors[name].sizeHint().height())
            for widget in (caption, self.editors[name]):
                widget.setToolTip(as_html(field.description or ""))
            is_advanced = isinstance(field.json_schema_extra, dict) and field.json_schema_extra.get(
                "advanced"
            )
            (advanced if is_advanced else plain).addRow(caption, self.editors[name])
        self.problem = label("", "danger", wrap=True)
        self._advanced = pane(advanced)
        self.fold = Button("Advanced", self._toggle_advanced, icon="chevron-right")
        self.fold.setFlat(True)
        pane(column(plain, row(self.fold, None), self._advanced, self.problem), self)
        self._advanced.hide()
        self.fold.setVisible(advanced.rowCount() > 0)
        self.set_values(values)

    def values(self) -> M:
        """What the form holds. Raises a `SorilabError` that names each field that is wrong."""
        typed = {name: self._read(name) for name in self._fields}
        wrong: dict[str, str] = {}
        try:
            return type(self._values).model_validate(vars(self._values) | typed)
        except ValidationError as error:
            wrong = {
                str(next(iter(detail["loc"]), "")): NOT_A_NUMBER.get(detail["type"], detail["msg"])
                for detail in error.errors()
            }
            raise SorilabError(" ".join(self._complaint(*pair) for pair in wrong.items())) from error
        finally:
            for name, editor in self.editors.items():
                restyle(editor, "invalid", name in wrong)

    def set_values(self, values: M) -> None:
        self._values = values
        for name, editor in self.editors.items():
            value = getattr(values, name)
            editor.blockSignals(True)
            if isinstance(editor, QCheckBox):
                editor.setChecked(value)
            elif isinstance(editor, QComboBox):
                editor.setCurrentIndex(_choices(self._fields[name].annotation).index(value))
            else:
                editor.setText(_as_text(value))
                editor.home(False)  # A long text shows its start.
            editor.blockSignals(False)
        self._check()

    def say_what_empty_means(self, **meanings: str) -> None:
        """Shows each text in its field for as long as that is empty."""
        for name, meaning in meanings.items():
            self.editors[name].setProperty("placeholderText", meaning)

    def _editor(self, field: FieldInfo) -> QCheckBox | QComboBox | QLineEdit:
        if field.annotation is bool:
            box = QCheckBox()
            box.toggled.connect(self._check)
            return box
        if choices := _choices(field.annotation):
            chooser = QComboBox()
            chooser.addItems([_as_text(choice) or "none" for choice in choices])
            chooser.currentIndexChanged.connect(self._check)
            return chooser
        line = QLineEdit()
        line.textChanged.connect(self._check)
        return line

    def _read(self, name: str) -> object:
        editor, annotation = self.editors[name], self._fields[name].annotation
        if isinstance(editor, QCheckBox):
            return editor.isChecked()
        if isinstance(editor, QComboBox):
            return _choices(annotation)[editor.currentIndex()]
        text, options = editor.text().strip(), _options(annotation)
        if not text and type(None) in options:
            return None
        if get_origin(options[0]) in (tuple, list):
            numbers = _options(get_args(options[0])[0])[0] in (int, float)
            items = text.replace(",", " ").split() if numbers else text.split(",")
            return [item.strip() for item in items if item.strip()]
        if options[0] in (int, float) and (number := typed_number(text)) is not None:
            # Left as text where it is plain, since a float would round a long seed.
            return text if text.isdecimal() else number
        return text

    def _complaint(self, name: str, message: str) -> str:
        where = f"{field_title(name, self._fields[name])}: " if name in self._fields else ""
        for stiff, plain in PLAIN_WORDS.items():
            message = message.replace(stiff, plain)
        return f"{where}{message.rstrip('.')}."

    def _check(self) -> None:
        try:
            self.values()
            self.problem.clear()
        except SorilabError as error:
            self.problem.setText(str(error))
        self.problem.setVisible(bool(self.problem.text()))
        self.changed.emit()

    def _toggle_advanced(self) -> None:
        self._advanced.setVisible(self._advanced.isHidden())
        self.fold.set_icon("chevron-right" if self._advanced.isHidden() else "chevron-down")


def _options(annotation: object) -> list[Any]:
    """The types that a field may have, without their constraints."""
    if get_origin(annotation) is Annotated:
        return _options(get_args(annotation)[0])
    if get_origin(annotation) in (Union, types.UnionType):
        return [option for part in get_args(annotation) for option in _options(part)]
    return [annotation]


def _choices(annotation: object) -> list[object]:
    """Every value of a type that has few; nothing for any other."""
    choices: list[object] = []
    for option in _options(annotation):
        if get_origin(option) is Literal:
            choices += get_args(option)
        elif isinstance(option, type) and issubclass(option, Enum):
            choices += option
        elif option is type(None):
            choices.append(None)
        else:
            return []
    return choices


def _as_text(value: object) -> str:
    if isinstance(value, tuple | list):
        return ", ".join(map(_as_text, value))
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "" if value is None else str(value.value if isinstance(value, Enum) else value)
