"""Rows that begin with two times: the shape of Audacity, HTK, TIMIT and headerless CSV files."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from sorilab.exchange.labels.tracks import Mark, checked
from sorilab.exchange.numbers import readings
from sorilab.exchange.text import read_text
from sorilab_projects.errors import SorilabError

Row = tuple[int, Sequence[str]]
"""A line's number, and its cells."""


def number(text: str) -> float | None:
    """A time with either decimal mark. Label files group no digits, so `1,250` is one and a quarter."""
    try:
        return float(text.replace(",", ".")) if text[-1:].isdigit() else min(readings(text).values())
    except ValueError:
        return min(readings(text).values(), default=None)


def words(path: Path, most_cells: int) -> list[Row]:
    """The lines that hold anything, cut at white space. The last cell keeps the rest of its line."""
    lines = enumerate(read_text(path).split("\n"), 1)
    return [(at, line.strip().split(None, most_cells - 1)) for at, line in lines if line.strip()]


def timed_marks(path: Path, rows: Iterable[Row], notes: list[str]) -> list[Mark]:
    """A mark for each row of start, end and text. Rows above the first of them are a title."""
    marks: list[Mark] = []
    titles = []
    for at, cells in rows:
        start, end = (number(cell.strip()) for cell in [*cells, ""][:2])
        if start is not None and end is not None:
            text = " ".join(cell for cell in cells[2:] if cell).strip()
            marks.append(checked(Mark(start, end, text), path, f"line {at}"))
        elif marks or start is not None or end is not None:
            raise untimed(path, at, cells)
        else:
            titles.append((at, cells))
    if titles and not marks:
        raise untimed(path, *titles[0])
    if titles:
        notes.append(f"The text above the first label is taken as a title: “{_shown(titles[0][1])}”.")
    return marks


def untimed(path: Path, line: int, cells: Sequence[str], wanted: str = "a start and an end") -> SorilabError:
    return SorilabError(f"{path.name}, line {line}: “{_shown(cells)}” does not give {wanted} time.")


def _shown(cells: Sequence[str]) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in " ".join(cells)[:60]).strip()
