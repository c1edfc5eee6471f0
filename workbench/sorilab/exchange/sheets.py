"""The cells of a CSV, TSV or Excel file, before anything is known of its columns."""

import csv
import io
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile
from zlib import error as ZlibError

from sorilab.exchange.text import MAX_FILE_BYTES, read_bytes, read_text
from sorilab_projects.errors import SorilabError

# The last never occurs. It reads a table of one column, whose commas are part of its text.
SEPARATORS = ("\t", ";", ",", "|", "\x1f")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
# What zipfile and openpyxl make of a damaged workbook.
DAMAGE = (
    BadZipFile,
    ZlibError,
    ParseError,
    EOFError,
    RuntimeError,
    LookupError,
    TypeError,
    ValueError,
    OSError,
)
TABLE_SUFFIXES = (".csv", ".tsv", *WORKBOOK_SUFFIXES)


@dataclass(frozen=True)
class Sheet:
    """One way to read a file as rows: a workbook's sheet, or a text file cut at one separator."""

    rows: Callable[[], Iterator[list[str]]]
    name: str = ""
    separator: str = ""


def read_sheets(path: Path) -> list[Sheet]:
    """Every visible sheet of a workbook, or a text file under each separator that it may have."""
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        return _workbook_sheets(path)
    if path.suffix.lower() in (".xls", ".ods", ".numbers", ".cell"):
        raise SorilabError(f"{path.name} is a kind of workbook that is not read. Save it as .xlsx or CSV.")
    content = read_text(path).encode()
    return [Sheet(partial(_text_rows, path, content, mark), separator=mark) for mark in SEPARATORS]


def _text_rows(path: Path, content: bytes, separator: str) -> Iterator[list[str]]:
    lines = io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="\n")
    # Without `strict`, one stray quotation mark would swallow every row below it.
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    read = 0
    try:
        for row in reader:
            read += 1
            yield row
    except csv.Error as error:
        raise SorilabError(
            f"{path.name}, row {read + 1}: a quotation mark does not close at the end of its cell. "
            'Put the whole cell in quotes and write each " in it twice.'
        ) from error


def _workbook_sheets(path: Path) -> list[Sheet]:
    import openpyxl  # 0.15 s that a CSV file should not cost

    content = io.BytesIO(read_bytes(path))
    try:
        if sum(part.file_size for part in ZipFile(content).infolist()) > MAX_FILE_BYTES:
            raise SorilabError(f"{path.name} is too large for a workbook. Save the sheet as CSV.")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            book = openpyxl.load_workbook(content, read_only=True, data_only=True)
            sheets = []
            for sheet in book.worksheets:
                if sheet.sheet_state == "visible":
                    sheet.reset_dimensions()  # many writers state them wrongly
                    rows = [[_cell_text(cell) for cell in row] for row in sheet.values]
                    sheets.append(Sheet(rows.__iter__, name=sheet.title))
            return sheets
    except DAMAGE as error:
        raise SorilabError(
            f"{path.name} is damaged, has a password or is no Excel workbook. Save it again as .xlsx or CSV."
        ) from error


def _cell_text(cell: object) -> str:
    """Excel keeps 15 digits; more would show 0.3 as 0.30000000000000004."""
    return "" if cell is None else f"{cell:.15g}" if isinstance(cell, float) else str(cell)
