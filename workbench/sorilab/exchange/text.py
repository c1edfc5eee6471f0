"""Reading a text file, however it was saved."""

import re
import unicodedata
from pathlib import Path

from charset_normalizer import CharsetMatch, from_bytes

from sorilab_projects.errors import SorilabError

MAX_FILE_BYTES = 200_000_000
# What Korean and Western computers write. Given every encoding to choose from, the detector takes a
# few accented names among thousands of digits for Central European or Chinese.
ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "euc_kr", "cp949", "cp1252"]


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
    # IPA and columns of numbers look like noise to the detector, so no amount of that rejects a file.
    ranked = from_bytes(read_bytes(path), cp_isolation=ENCODINGS, threshold=100.0, preemptive_behaviour=False)
    match = max(ranked, key=_certainty, default=None)
    if match is None:
        raise SorilabError(f"{path.name} is not text in a known encoding. Save it as UTF-8.")
    return unicodedata.normalize("NFC", str(match)).replace("\r\n", "\n").replace("\r", "\n")


def _certainty(match: CharsetMatch) -> tuple[bool, bool]:
    """Nothing is UTF-8, or everyday Hangul, by chance. Yet among digits either may be ranked second."""
    fits = match.could_be_from_charset
    return "utf_8" in fits, "euc_kr" in fits and re.search("[가-힣]", str(match)) is not None
