"""The segmentations of speech corpora: HTK's and ESPS's .lab, and TIMIT's .phn, .wrd and .txt."""

from pathlib import Path

from sorilab.exchange.labels.rows import Row, number, timed_marks, untimed, words
from sorilab.exchange.labels.tracks import LabelFile, Mark, Track, checked
from sorilab_projects.errors import SorilabError

USUAL_NAME = "segments"
HTK_UNITS_A_SECOND = 10_000_000
_TIMIT_NAMES = {".phn": "phones", ".wrd": "words", ".txt": "sentence"}


def read_lab(path: Path) -> LabelFile:
    """Two formats share the suffix. A line with only `#` ends the header of an ESPS file."""
    rows = words(path, 3)
    header_end = next((index for index, (_, cells) in enumerate(rows) if cells == ["#"]), None)
    return _htk(path, rows) if header_end is None else _esps(path, rows[header_end + 1 :])


def read_timit(path: Path) -> LabelFile:
    notes: list[str] = []
    marks = timed_marks(path, words(path, 3), notes)
    if any(time % 1 for mark in marks for time in mark[:2]):
        raise SorilabError(f"{path.name} has times with decimals, but TIMIT files count whole samples.")
    track = Track(_TIMIT_NAMES[path.suffix.lower()], marks, named=False, unit="TIMIT samples")
    return LabelFile([track], notes=notes)


def _esps(path: Path, rows: list[Row]) -> LabelFile:
    """Each line gives the end of a segment, a colour and a text. The first segment starts at zero."""
    marks: list[Mark] = []
    for at, cells in rows:
        if (end := number(cells[0])) is None:
            raise untimed(path, at, cells, "an end")
        coloured = len(cells) > 1 and number(cells[1]) is not None
        mark = Mark(marks[-1].end if marks else min(end, 0), end, " ".join(cells[1 + coloured :]))
        marks.append(checked(mark, path, f"line {at}"))
    return LabelFile([Track(USUAL_NAME, marks, named=False)])


def _htk(path: Path, rows: list[Row]) -> LabelFile:
    """HTK counts in 100 ns, but many tools write seconds. The size of the times tells which."""
    notes: list[str] = []
    marks = timed_marks(path, [row for row in rows if row[1] != ["."]], notes)
    last = max((mark.end for mark in marks), default=0)
    if last >= HTK_UNITS_A_SECOND / 10:
        marks = [
            Mark(start / HTK_UNITS_A_SECOND, end / HTK_UNITS_A_SECOND, text) for start, end, text in marks
        ]
        return LabelFile(_levels(marks, notes), notes=notes)
    if marks and not any(mark in cell for _, cells in rows for cell in cells[:2] for mark in ".,"):
        raise SorilabError(
            f"{path.name} ends at {last:.0f}, too early for HTK's units of 100 ns. If these are seconds, "
            "write them with a decimal point; if they are samples, rename the file to .phn."
        )
    return LabelFile([Track(USUAL_NAME, marks, named=False)], notes=notes)


def _levels(marks: list[Mark], notes: list[str]) -> list[Track]:
    """An aligner writes `phone score [word [score]]`, where a word lasts until the next begins."""
    fields = [mark.text.split() for mark in marks]
    if not all(len(line) > 1 and number(line[1]) is not None for line in fields):
        return [Track(USUAL_NAME, marks, named=False)]
    notes.append("The aligner's scores are not kept.")
    phones = [mark._replace(text=line[0]) for mark, line in zip(marks, fields, strict=True)]
    spoken: list[Mark] = []
    for mark, line in zip(marks, fields, strict=True):
        if len(line) > 2:
            spoken.append(mark._replace(text=line[2]))
        elif spoken:
            spoken[-1] = spoken[-1]._replace(end=max(mark.end, spoken[-1].end))
    return [
        Track(name, level, named=False) for name, level in ((USUAL_NAME, phones), ("words", spoken)) if level
    ]
