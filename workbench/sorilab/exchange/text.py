"""Reading a text file, however it was saved."""

import codecs
import io
import re
import unicodedata
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from sorilab_projects.errors import SorilabError

MAX_FILE_BYTES = 200_000_000
# Each further code page is one more that a lone accented name can be mistaken for.
ENCODINGS = (
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-32",
    "cp949",
    "cp932",
    "gb18030",
    "cp1250",
    "cp1251",
    "cp1252",
)
# One word says little, so what Korean and Western computers write is given better odds.
ODDS = dict.fromkeys(("utf-8", "cp949", "cp1252"), 2.5)
TELLING_LINES = 5000


def read_bytes(path: Path) -> bytes:
    """The content of a text file or workbook, or a message on why it cannot be had."""
    try:
        if path.is_dir():
            raise SorilabError(f"{path} is a folder. Choose a file in it.")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise SorilabError(f"{path.name} is larger than {MAX_FILE_BYTES // 10**6} MB. Split it.")
        return path.read_bytes()
    except OSError as error:
        raise SorilabError(f"{path} cannot be read: {error.strerror}.") from error


def read_text(path: Path, encodings: Sequence[str] = ENCODINGS) -> str:
    """The file's text with no byte-order mark, `\\n` line ends and composed (NFC) letters."""
    import chardet  # The start of the window and of most commands needs none of it.

    content = read_bytes(path)
    ranked = chardet.detect_all(
        _wording(content), ignore_threshold=True, include_encodings=encodings, compat_names=False
    )
    found = max(ranked, key=lambda one: one["confidence"] * ODDS.get(one["encoding"] or "", 1))
    try:
        text = content.decode(found["encoding"] or "utf-8")
    except UnicodeError as error:
        raise SorilabError(f"{path.name} is not text in a known encoding. Save it as UTF-8.") from error
    return unicodedata.normalize("NFC", text).replace("\r\n", "\n").replace("\r", "\n")


def _wording(content: bytes) -> bytes:
    """Each cell or label that is not ASCII, once. The times and keywords around them are in no language."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)):
        return content  # Its letters span several bytes, and must not be cut at what looks like a comma.
    lines = islice((line for line in io.BytesIO(content) if not line.isascii()), TELLING_LINES)
    cells = re.split(rb'[\t\n\r",;]', b"".join(lines))
    return b" ".join(dict.fromkeys(cell for cell in cells if not cell.isascii()))
