"""Tables as people save them: the one reader behind prompts, label files and votes.

The header is the row that names the most of the columns asked for, so a title above it, the
separator and the order of the columns do not matter. Rows are numbered as a spreadsheet shows them.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, count, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sorilab.exchange.csv_writer import FORMULA_STARTS
from sorilab.exchange.numbers import column_values
from sorilab.exchange.sheets import Sheet, read_sheets
from sorilab.factors import Codes, Factor, Floats
from sorilab_projects.errors import SorilabError

MAX_ROWS = 2_000_000
HEADER_WITHIN_ROWS = 50
NO_VALUE = frozenset({"", "-", "–", "na", "n/a", "#n/a", "nan", "none", "null"})

Synonyms = Mapping[str, Sequence[str]]
"""Each column's name, and what else it may be called. Where a file has several, the earliest wins."""


class MissingColumnError(SorilabError):
    """The table lacks a column that it needs, or has no header at all."""


def plain_name(text: str) -> str:
    """A name without case, spaces or punctuation: `Start (s)` and `start_s` are both `starts`."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def spelling_key(name: str) -> str:
    """Equal for names that differ only in case, width, spacing or a final full stop."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")


@dataclass(frozen=True)
class Table:
    """The rows below a header, without the empty ones. A column is asked for by name or position."""

    path: Path
    header: list[str]
    header_row: int
    positions: dict[str, int]
    """Where each column that was asked for and found stands in the header."""
    cells: list[Factor]
    """By column. Most cells repeat, so each text is tidied and read as a number only once."""
    row_numbers: Codes
    separator: str

    def __len__(self) -> int:
        return len(self.row_numbers)

    def __contains__(self, name: str) -> bool:
        return name in self.positions

    def require(self, *names: str) -> None:
        if missing := [name for name in names if name not in self]:
            raise _missing(self.path, self.header_row, self.header, missing)

    def error(self, index: int, problem: str) -> SorilabError:
        """An error to raise about the row at `index`, naming the file and the row."""
        return SorilabError(f"{self.path.name}, row {self.row_numbers[index]}: {problem}")

    def names(self, column: str | int) -> Factor:
        """The column's cells without spaces around them. A column that is not there is all empty."""
        if isinstance(column, str) and column not in self:
            return Factor.of_one("", len(self))
        return self.cells[self._position(column)]

    def texts(self, column: str | int) -> list[str]:
        return self.names(column).texts()

    def numbers(self, column: str | int, *, blanks: bool = False, unit: str = "") -> Floats:
        """The column's finite numbers. With `blanks`, an empty cell or `n/a` gives NaN.

        `unit` is a pattern for what may stand in a cell and is no part of its number.
        """
        position = self._position(column)
        cells = self.cells[position]
        texts = [re.sub(unit, "", name) for name in cells.names] if unit else cells.names
        values = column_values(texts, self.separator)
        meanings = [[np.nan] if blanks and text.casefold() in NO_VALUE else values[text] for text in texts]
        if (unclear := np.array([len(some) != 1 for some in meanings], dtype=bool)[cells.codes]).any():
            index = int(unclear.argmax())
            code = cells.codes[index]
            raise self.error(index, _not_one_number(self.header[position], texts[code], meanings[code]))
        return np.array([some[0] for some in meanings], dtype=np.float64)[cells.codes]

    def _position(self, column: str | int) -> int:
        if isinstance(column, int):
            return column
        self.require(column)
        return self.positions[column]


class _Header(NamedTuple):
    sheet: Sheet
    row: int
    names: list[str]
    positions: dict[str, int]

    @property
    def fit(self) -> tuple[int, int]:
        return len(self.positions), sum(map(bool, self.names))


def read_table(
    path: Path,
    columns: Synonyms,
    required: Collection[str] = (),
    *,
    sheet: str = "",
    headers: Mapping[str, str] | None = None,
) -> Table:
    """Reads a CSV, TSV or xlsx file whose header names the `required` ones of the `columns`.

    A workbook with several such sheets is refused unless `sheet` names one. `headers` is the user's own
    word on what some columns are called, where an empty one says that the file has no such column.
    """
    headers = headers or {}
    words = {name: [header] if header else [] for name, header in headers.items()}
    words |= {name: [name, *others] for name, others in columns.items() if name not in headers}
    header = _find_header(path, {name: list(map(plain_name, some)) for name, some in words.items()}, sheet)
    if unfound := [given for name, given in headers.items() if given and name not in header.positions]:
        raise _missing(path, header.row, header.names, unfound)
    if not header.positions:
        raise _missing(path, header.row, header.names, required or list(columns)[:4])
    for position in header.positions.values():
        if header.names.count(name := header.names[position]) > 1:
            raise SorilabError(f'{path.name}, row {header.row}: two columns are called "{name}". Rename one.')
    cells, row_numbers = _body(path, header)
    table = Table(
        path, header.names, header.row, header.positions, cells, row_numbers, header.sheet.separator
    )
    table.require(*required)
    return table


def _body(path: Path, header: _Header) -> tuple[list[Factor], Codes]:
    """The columns below the header, and the numbers of their rows."""
    width, separator = len(header.names), header.sheet.separator
    rows = islice(header.sheet.rows(), header.row - 1, None)
    skipped = []

    def even(index: int, row: list[str]) -> list[str]:
        if separator and "".join(row[width:]).strip():
            raise SorilabError(
                f"{path.name}, row {header.row + index} has more cells than the header, which has {width}. "
                f"Put quotes around any cell that holds {separator!r}."
            )
        if "".join(row).strip():
            return (row + [""] * width)[:width]
        skipped.append(index)
        return []

    code_of: dict[str, int] = defaultdict(count().__next__)
    filled = (row if len(row) == width else even(at, row) for at, row in enumerate(islice(rows, MAX_ROWS)))
    codes = np.fromiter(map(code_of.__getitem__, chain.from_iterable(filled)), np.intp)
    if next(rows, None) is not None:
        raise SorilabError(f"{path.name} has more than {MAX_ROWS:,} rows. Split it.")
    tidied = list(map(_tidy, code_of))
    cells = Factor.of(tidied, list(dict.fromkeys(tidied)))
    columns = [cells[codes[at::width]] for at in range(width)]
    blank = np.logical_and.reduce([column.among("") for column in columns])
    # Files that were joined end to end repeat the header.
    kept = ~blank & np.logical_or.reduce([column.codes != column.codes[0] for column in columns])
    numbers = header.row + np.delete(np.arange(len(kept) + len(skipped)), skipped)
    return [column[kept].in_use() for column in columns], numbers[kept]


def _find_header(path: Path, spellings: dict[str, list[str]], sheet_name: str) -> _Header:
    sheets = read_sheets(path)
    if sheet_name and not (sheets := [sheet for sheet in sheets if sheet.name == sheet_name]):
        raise SorilabError(f'{path.name} has no sheet called "{sheet_name}".')
    headers = [header for sheet in sheets if (header := _best_row(sheet, spellings))]
    if not headers:
        raise SorilabError(f"{path.name} is empty.")
    best = max(reversed(headers), key=lambda header: header.fit)
    rivals = [one.sheet.name for one in headers if one.positions.keys() == best.positions.keys()]
    if best.sheet.name and best.positions and len(rivals) > 1:
        raise SorilabError(
            f"{path.name} has such a table on several sheets: {', '.join(rivals)}. Choose one."
        )
    return best


def _best_row(sheet: Sheet, spellings: dict[str, list[str]]) -> _Header | None:
    candidates = []
    # Quotes make no sense under the wrong separator. Under the right one, the error comes again later.
    with suppress(SorilabError):
        for number, row in enumerate(islice(sheet.rows(), HEADER_WITHIN_ROWS), 1):
            if any(names := [_tidy(cell) for cell in row]):
                candidates.append(_Header(sheet, number, names, _positions(names, spellings)))
    return max(candidates, key=lambda header: header.fit if header.positions else (0, 0), default=None)


def _positions(names: list[str], spellings: dict[str, list[str]]) -> dict[str, int]:
    """A note in brackets, as in `Score (1-5)`, is ignored unless a synonym has it."""
    if len(names) == 1 and re.search(r"[,;\t|]", names[0]):
        return {}  # cut at the wrong separator
    whole = [plain_name(name) for name in names]
    bare = [plain_name(re.sub(r"[(\[].*", "", name)) for name in names]
    positions: dict[str, int] = {}
    named = {*whole, *bare}
    for column, words in spellings.items():
        present = filter(named.__contains__, words)
        found = (
            at for word in present for keys in (whole, bare) for at, key in enumerate(keys) if key == word
        )
        if (position := next((at for at in found if at not in positions.values()), None)) is not None:
            positions[column] = position
    return positions


def _tidy(cell: str) -> str:
    """Also takes off the apostrophe with which `write_csv` keeps text from running as a formula."""
    text = unicodedata.normalize("NFC", cell).replace("\0", "").strip("\ufeff\u200b").strip()
    return text[1:] if text.startswith("'") and text[1:].startswith(FORMULA_STARTS) else text


def _missing(path: Path, row: int, header: list[str], missing: Collection[str]) -> MissingColumnError:
    wanted = " and no column ".join(f'"{name}"' for name in missing)
    found = ", ".join(name for name in header if name)[:200]
    found = "".join(letter if letter.isprintable() else "?" for letter in found)
    return MissingColumnError(f"{path.name}, row {row}: the header has no column {wanted}. It has: {found}.")


def _not_one_number(name: str, text: str, meanings: list[float]) -> str:
    if meanings:
        return f'"{text}" under "{name}" may mean {meanings[0]:g} or {meanings[1]:g}. Write one of those.'
    return f'"{text[:60]}" under "{name}" is not a number.' if text else f'the cell under "{name}" is empty.'
