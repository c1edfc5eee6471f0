"""Choosing a label file's reader by its suffix."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from sorilab.exchange.labels.audacity import read_audacity
from sorilab.exchange.labels.elan import read_elan
from sorilab.exchange.labels.lab import read_lab, read_timit
from sorilab.exchange.labels.rttm import read_rttm
from sorilab.exchange.labels.table import read_csv, read_headerless, read_label_table
from sorilab.exchange.labels.textgrid import read_textgrid
from sorilab.exchange.labels.tracks import LabelFile
from sorilab.exchange.sheets import TABLE_SUFFIXES
from sorilab.exchange.tables import MissingColumnError
from sorilab.exchange.text import read_text
from sorilab_projects.errors import SorilabError


def _read_txt(path: Path) -> LabelFile:
    """Audacity's labels, unless the file is plainly something else: many tools end theirs in .txt."""
    if "ooTextFile" in read_text(path)[:100]:
        return read_textgrid(path)
    if any(path.with_suffix(suffix).exists() for suffix in (".phn", ".PHN")) and "\t" not in read_text(path):
        return read_timit(path)
    with suppress(MissingColumnError):
        return read_label_table(path)
    try:
        return read_audacity(path)
    except SorilabError:
        if resaved := read_headerless(path):  # by a spreadsheet, with quotes or another separator
            return resaved
        raise


READERS: dict[str, Callable[[Path], LabelFile]] = {
    ".textgrid": read_textgrid,
    ".eaf": read_elan,
    ".txt": _read_txt,
    ".lab": read_lab,
    ".phn": read_timit,
    ".wrd": read_timit,
    ".rttm": read_rttm,
    **dict.fromkeys(TABLE_SUFFIXES, read_csv),
}


def read_label_file(path: Path) -> LabelFile:
    """All tracks of a file in any of the formats. Anything wrong with it raises `SorilabError`."""
    if path.suffix.lower() not in READERS:
        raise SorilabError(f"{path.name} is not a kind of label file that is read: {', '.join(READERS)}.")
    content = READERS[path.suffix.lower()](path)
    if not any(track.named or track.marks for track in content.tracks):
        raise SorilabError(f"{path.name} holds no labels.")
    return content
