"""A table of any objects that sorts, filters, copies and exports, and stays quick at 100,000 rows."""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any, Generic, TypeVar

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QHeaderView, QMenu, QTableView

from sorilab.exchange.csv_writer import write_csv
from sorilab.gui.widgets.dialogs import choose_new_path
from sorilab.gui.widgets.text import as_html

T = TypeVar("T")
Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
# Qt asks each cell for seven roles, and looking these up each time would be most of painting.
TEXT, ALIGNMENT, TIP = int(Role.DisplayRole), int(Role.TextAlignmentRole), int(Role.ToolTipRole)
LEFT, RIGHT = (
    side | Qt.AlignmentFlag.AlignVCenter for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
)

DIGITS = re.compile(r"\d+")
WIDEST_COLUMN = 320


@dataclass(frozen=True)
class Column(Generic[T]):
    """`value` sorts and exports; `show` turns it into the cell's text. None is an empty cell."""

    title: str
    value: Callable[[T], Any]
    show: Callable[[Any], str] = str
    numeric: bool = False
    stretch: bool = False

    def text(self, row: T) -> str:
        return self.texts([row])[0]

    def texts(self, rows: Iterable[T]) -> list[str]:
        return ["" if value is None else self.show(value) for value in map(self.value, rows)]

    def order(self, row: T) -> tuple[bool, Any]:
        """Empty cells come last, and `take 2` before `take 10`."""
        value = self.value(row)
        if isinstance(value, str):
            return not value, _natural(value)
        return value is None, 0 if value is None else value


@lru_cache(1 << 17)
def _natural(text: str) -> str:
    return DIGITS.sub(lambda digits: digits[0].zfill(12), text.casefold())


class _Rows(QAbstractTableModel):
    columns: Sequence[Column[Any]] = ()
    shown: Sequence[Any] = ()

    def rowCount(self, parent: Index = QModelIndex()) -> int:
        return 0 if parent.isValid() else len(self.shown)

    def columnCount(self, parent: Index = QModelIndex()) -> int:
        return len(self.columns)

    def data(self, index: Index, role: int = TEXT) -> object:
        if role == TEXT:
            return self.columns[index.column()].text(self.shown[index.row()])
        if role == ALIGNMENT:
            return self._alignment(index.column())
        if role == TIP and len(text := str(self.data(index))) > 24:
            return as_html(text)
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = TEXT) -> object:
        if orientation == Qt.Orientation.Vertical or section >= len(self.columns):
            return None
        if role == ALIGNMENT:
            return self._alignment(section)
        return self.columns[section].title if role == TEXT else None

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        return RIGHT if self.columns[column].numeric else LEFT


class Table(QTableView, Generic[T]):
    """`key` tells rows apart, so that the selection outlives `set_rows`.

    `selection_changed` fires only when other rows are selected, not when the same ones are refreshed.
    """

    selection_changed = Signal()
    row_activated = Signal(object)

    def __init__(self, name: str, columns: Sequence[Column[T]], key: Callable[[T], Hashable] = id) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._key = key
        self._all: Sequence[T] = ()
        self._words: list[str] = []
        self._lines: list[str] = []  # What the filter searches in each row, once it is used.
        self._selected: list[Hashable] = []
        self._refilling = False
        self._model = _Rows(self)
        self.setModel(self._model)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setAlternatingRowColors(True)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(26)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        # With the table's own, painting the header asks every selected row whether it is selected.
        header.setSelectionModel(QItemSelectionModel(self._model, header))
        header.setResizeContentsPrecision(30)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(self._refill)
        self.selectionModel().selectionChanged.connect(self._note_selection)
        self.doubleClicked.connect(self._activate)
        self.set_columns(columns)

    @property
    def rows(self) -> Sequence[T]:
        """The rows that pass the filter, in the order shown."""
        return self._model.shown

    def set_columns(self, columns: Sequence[Column[T]]) -> None:
        """Empties the table too."""
        self._model.beginResetModel()
        self._model.columns, self._model.shown, self._all = columns, (), ()
        self._model.endResetModel()
        header = self.horizontalHeader()
        header.setStretchLastSection(not any(column.stretch for column in columns))
        for place, column in enumerate(columns):
            mode = QHeaderView.ResizeMode.Stretch if column.stretch else QHeaderView.ResizeMode.Interactive
            header.setSectionResizeMode(place, mode)

    def set_rows(self, rows: Sequence[T]) -> None:
        was_empty = not self._all
        self._all, self._lines = rows, []
        self._refill()
        header = self.horizontalHeader()
        for place in range(len(self._model.columns)):
            needed = max(self.sizeHintForColumn(place) + 12, header.sectionSizeHint(place))
            if was_empty or min(needed, WIDEST_COLUMN) > self.columnWidth(place):
                self.setColumnWidth(place, min(needed, WIDEST_COLUMN))

    def set_filter(self, text: str) -> None:
        """Keeps the rows that hold every word, in any column and letter case."""
        if (words := text.casefold().split()) != self._words:
            self._words = words
            self._refill()

    def selected_rows(self) -> list[T]:
        selection = self.selectionModel().selection()
        spans = map(selection.at, range(selection.size()))
        places = {place for span in spans for place in range(span.top(), span.bottom() + 1)}
        return [self.rows[place] for place in sorted(places)]

    def selected_row(self) -> T | None:
        return next(iter(self.selected_rows()), None)

    def select_keys(self, keys: Iterable[Hashable]) -> None:
        """Selects these rows and scrolls to the first."""
        self._select(set(keys))
        self.scrollTo(self.currentIndex())

    def export_csv(self, path: Path | None = None) -> None:
        if path := path or choose_new_path(self, "Export the table", self.accessibleName(), ".csv"):
            columns = self._model.columns
            cells = ([column.value(row) for column in columns] for row in self.rows)
            write_csv(path, [column.title for column in columns], cells)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        """Offers the actions added to the table, then copying and exporting."""
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addActions(self.actions())
        menu.addSeparator()
        menu.addAction("Copy", self._copy)
        menu.addAction("Export the table as CSV…", lambda: self.export_csv())
        menu.popup(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self._copy()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self._activate(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _refill(self) -> None:
        rows = self._passing()
        header = self.horizontalHeader()
        if 0 <= header.sortIndicatorSection() < len(self._model.columns):
            descending = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
            rows.sort(key=self._model.columns[header.sortIndicatorSection()].order, reverse=descending)
        self._refilling = True
        self._model.beginResetModel()
        self._model.shown = rows
        self._model.endResetModel()
        self._select(set(self._selected))
        self._refilling = False
        self._note_selection()

    def _passing(self) -> list[T]:
        if self._words and not self._lines:
            cells = zip(*(column.texts(self._all) for column in self._model.columns), strict=True)
            self._lines = list(map(str.casefold, map("\t".join, cells)))
        places: Sequence[int] = range(len(self._all))
        for word in self._words:
            places = [place for place in places if word in self._lines[place]]
        return [self._all[place] for place in places]

    def _select(self, keys: set[Hashable]) -> None:
        places = [place for place, key in enumerate(map(self._key, self.rows)) if key in keys] if keys else []
        selection = QItemSelection()
        for _, run in groupby(enumerate(places), lambda pair: pair[1] - pair[0]):
            span = [place for _, place in run]
            selection.select(self._model.index(span[0], 0), self._model.index(span[-1], 0))
        flag = QItemSelectionModel.SelectionFlag
        if places:
            self.selectionModel().setCurrentIndex(self._model.index(places[0], 0), flag.NoUpdate)
        self.selectionModel().select(selection, flag.ClearAndSelect | flag.Rows)

    def _note_selection(self) -> None:
        if self._refilling:
            return
        before, self._selected = self._selected, [self._key(row) for row in self.selected_rows()]
        if set(before) != set(self._selected):
            self.selection_changed.emit()

    def _activate(self, index: QModelIndex) -> None:
        self.row_activated.emit(self.rows[index.row()])

    def _copy(self) -> None:
        lines = (
            "\t".join(column.text(row) for column in self._model.columns) for row in self.selected_rows()
        )
        QApplication.clipboard().setText("\n".join(lines))
