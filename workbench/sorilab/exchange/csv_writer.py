"""Writing tables that spreadsheets open as they are meant."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Writes UTF-8 CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe.

    Excel reads UTF-8 only behind a byte-order mark, which trips scripts that expect none. So the
    mark is written only where the table holds more than ASCII.
    """
    table = [[_as_text(cell) for cell in row] for row in (header, *rows)]
    plain = all(cell.isascii() for row in table for cell in row if isinstance(cell, str))
    with path.open("w", newline="", encoding="utf-8" if plain else "utf-8-sig") as file:
        csv.writer(file).writerows(table)


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell
