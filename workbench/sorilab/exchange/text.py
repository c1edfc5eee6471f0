"""Reading a text file, however it was saved."""

import logging
import re
import unicodedata
from pathlib import Path

from sorilab_projects.errors import SorilabError

MAX_FILE_BYTES = 200_000_000
# A fixed order, since statistical detectors misread a fifth or more of the files that hold one Korean word.
ENCODINGS = ["utf-8", "euc-kr", "cp1252"]
# What a reading holds when the file is in some other code page: Chinese letters in Korean; in Western text,
# runs of accents, and capitals or signs inside words.
GARBLED = {
    "euc-kr": r"[\u0370-\u04ff\u3040-\u30ff\u4e00-\u9fff\uf900-\ufaff]",
    "cp1252": r"[À-ÿ]{3}|[^\0-\x7f«»“”„’\xa0]{2}(?<![ß-ÿ]{2})|[a-z][À-ÖØ-ÞŠŽŸˆ]|[³¹][a-z]|[a-z]¿|ÿþ",
}

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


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


def read_text(path: Path) -> str:
    """The file's text with no byte-order mark, `\\n` line ends and composed (NFC) letters."""
    from bs4 import UnicodeDammit  # 35 ms that the window's start should not cost

    read = UnicodeDammit(read_bytes(path), user_encodings=ENCODINGS)
    text, encoding = read.unicode_markup or "", read.original_encoding or ""
    damaged = read.contains_replacement_characters or read.detector.sniffed_encoding not in (None, encoding)
    if text and (damaged or (not encoding.startswith("utf") and re.search(GARBLED.get(encoding, ""), text))):
        raise SorilabError(
            f"{path.name} is not Unicode, and not clearly Korean or Western text either. "
            "Save it as UTF-8 (in Excel, as “CSV UTF-8” or .xlsx)."
        )
    return unicodedata.normalize("NFC", text).replace("\r\n", "\n").replace("\r", "\n")
