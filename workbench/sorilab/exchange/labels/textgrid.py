"""Praat's TextGrid in its long, short and binary forms.

All three hold the same values in the same order, so one parser reads them from either kind of source.
pympi is not used here because it drops the sign of negative times and cannot skip comments.
"""

import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from sorilab.exchange.labels.tracks import LabelFile, Labelled, Mark, Track, checked, without_overlaps
from sorilab.exchange.text import ENCODINGS, read_bytes, read_text
from sorilab_projects.errors import SorilabError

BINARY_START = b"ooBinaryFile"
# Old Praat on a Mac wrote MacRoman. In other files it would claim every lone ’ that Windows wrote.
PRAAT_ENCODINGS = (*ENCODINGS, "mac-roman")
# As Praat reads: a value stands free, and any other word, like `xmin`, `=` or `[1]:`, is a comment.
_TOKEN = re.compile(
    r'"(?P<text>[^"]*(?:""[^"]*)*)"|!.*|(?P<number>[-+]?\.?\d[^\s"!]*)|(?P<flag><\w+>)|[^\s=]+'
)
_DESCRIBED = {"text": "a text in quotes", "number": "a number", "flag": "<exists>"}


class _Source(Protocol):
    def kind(self) -> str: ...
    def text(self) -> str: ...
    def time(self) -> float: ...
    def count(self) -> int: ...
    def exists(self) -> bool: ...
    def finish(self) -> None: ...


class _Mismatch(Exception):
    """The file does not go on as a TextGrid must. The text says how, and where."""


def read_textgrid(path: Path) -> LabelFile:
    content = read_bytes(path)
    source: _Source = (
        _Binary(content) if content.startswith(BINARY_START) else _Text(read_text(path, PRAAT_ENCODINGS))
    )
    tracks: list[Track] = []
    hint = "It is no Praat TextGrid."
    try:
        if (kind := source.kind()) != "TextGrid":
            raise SorilabError(f"{path.name} holds a Praat {kind[:40]}, not a TextGrid.")
        hint = "Its header is damaged."
        span_s = source.time(), source.time()
        for _ in range(source.count() if source.exists() else 0):
            kind, name = source.kind(), source.text()
            if kind not in ("IntervalTier", "TextTier"):
                raise _Mismatch(f"“{kind[:40]}” stands where a kind of tier is expected")
            source.time(), source.time()
            count, points = source.count(), kind == "TextTier"
            hint = (
                f"The tier “{name}” declares {count} {'points' if points else 'intervals'}: that count is "
                "wrong, a quotation mark is missing, or the file is cut short."
            )
            marks = []
            for number in range(1, count + 1):
                start = source.time()
                mark = Mark(start, start if points else source.time(), source.text())
                marks.append(checked(mark, path, f"interval {number} of “{name}”"))
            # Praat gives an interval tier that has no intervals one blank one.
            tracks.append(Track(name, marks if marks or points else [Mark(*span_s, "")], points))
        source.finish()
    except _Mismatch as mismatch:
        raise SorilabError(f"{path.name}: {mismatch}. {hint}") from None
    return LabelFile(tracks, span_s)


class _Text:
    def __init__(self, content: str) -> None:
        self._content = content
        self._values = (match for match in _TOKEN.finditer(content) if match.lastgroup)
        self._begun = False

    def kind(self) -> str:
        if not self._begun and not self.text().startswith("ooTextFile"):
            raise _Mismatch('it does not begin with "ooTextFile"')
        self._begun = True
        return self.text()

    def text(self) -> str:
        return self._next("text")["text"].replace('""', '"')

    def time(self) -> float:
        match = self._next("number")
        try:
            # Scripts that run under a decimal-comma locale write such files. Praat groups no digits.
            return float(match[0].replace(",", "."))
        except ValueError:
            raise _Mismatch(f"{self._line(match)} has “{match[0][:40]}” where a number is expected") from None

    def count(self) -> int:
        match = self._next("number")
        if not match[0].isdecimal() or len(match[0]) > 9:
            raise _Mismatch(f"{self._line(match)} has “{match[0][:40]}” where a count is expected")
        return int(match[0])

    def exists(self) -> bool:
        return self._next("flag")[0].lower() == "<exists>"

    def finish(self) -> None:
        """Praat ignores what follows the declared entries, which would lose those labels silently."""
        if match := next(self._values, None):
            raise _Mismatch(f"{self._line(match)} holds more than the file declares")

    def _next(self, wanted: str) -> re.Match[str]:
        match = next(self._values, None)
        if match is None:
            raise _Mismatch(f"the file ends where {_DESCRIBED[wanted]} is expected")
        if match.lastgroup != wanted:
            found = _DESCRIBED[str(match.lastgroup)]
            raise _Mismatch(f"{self._line(match)} has {found} where {_DESCRIBED[wanted]} is expected")
        return match

    def _line(self, match: re.Match[str]) -> str:
        return "line " + str(self._content.count("\n", 0, match.start()) + 1)


class _Binary:
    def __init__(self, content: bytes) -> None:
        self._content, self._position = content, len(BINARY_START)

    def kind(self) -> str:
        return self._take(self._whole(1)).decode("latin-1")

    def text(self) -> str:
        if (length := self._whole(2)) != 0xFFFF:
            return self._take(length).decode("latin-1")
        # The length counts characters, and one beyond the 16-bit range takes two units.
        letters = []
        for _ in range(self._whole(2)):
            unit = self._take(2)
            letters.append(unit + self._take(2) if 0xD8 <= unit[0] <= 0xDB else unit)
        return b"".join(letters).decode("utf-16-be", "replace")

    def time(self) -> float:
        return float(struct.unpack(">d", self._take(8))[0])

    def count(self) -> int:
        return self._whole(4)

    def exists(self) -> bool:
        return bool(self._whole(1))

    def finish(self) -> None:
        if self._position < len(self._content):
            raise _Mismatch(f"more than the file declares follows byte {self._position}")

    def _whole(self, size: int) -> int:
        return int.from_bytes(self._take(size), "big")

    def _take(self, size: int) -> bytes:
        start, self._position = self._position, self._position + size
        if self._position > len(self._content):
            raise _Mismatch(f"the file ends early, at byte {len(self._content)}")
        return self._content[start : self._position]


def write_textgrid(path: Path, labelled: Labelled) -> list[str]:
    """Praat's long text form in UTF-8. The grid grows to hold labels before and after the sound."""
    notes: list[str] = []
    tracks = without_overlaps(labelled.tracks, notes)
    times = [0.0, labelled.duration_s, *(t for track in tracks for mark in track.marks for t in mark[:2])]
    start, end = min(times), max(times)
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', ""]
    lines += [f"xmin = {start}", f"xmax = {end}", "tiers? <exists>", f"size = {len(tracks)}", "item []:"]
    for number, track in enumerate(tracks, 1):
        lines.append(f"    item [{number}]:")
        lines += (" " * 8 + line for line in _tier_lines(track, start, end))
    path.write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")
    return notes


def _tier_lines(track: Track, start: float, end: float) -> Iterator[str]:
    kind, entries = ("TextTier", "points") if track.points else ("IntervalTier", "intervals")
    marks = track.marks if track.points else list(_with_gaps(track, start, end))
    yield from (f'class = "{kind}"', f"name = {_quoted(track.name)}", f"xmin = {start}", f"xmax = {end}")
    yield f"{entries}: size = {len(marks)}"
    for number, mark in enumerate(marks, 1):
        yield f"{entries} [{number}]:"
        if track.points:
            yield from (f"    number = {mark.start}", f"    mark = {_quoted(mark.text)}")
        else:
            yield from (f"    xmin = {mark.start}", f"    xmax = {mark.end}")
            yield f"    text = {_quoted(mark.text)}"


def _with_gaps(track: Track, start: float, end: float) -> Iterator[Mark]:
    """Praat's intervals cover the whole grid."""
    for mark in track.marks:
        if start < mark.start:
            yield Mark(start, mark.start, "")
        yield mark
        start = mark.end
    if start < end:
        yield Mark(start, end, "")


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
