"""Labels as a table with a row for each: our own CSV, and those of Praat, ELAN, Raven and spreadsheets."""

import re
from collections import defaultdict
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from sorilab.exchange.csv_writer import write_csv
from sorilab.exchange.labels.audacity import USUAL_NAME
from sorilab.exchange.labels.rows import Row, number, timed_marks
from sorilab.exchange.labels.tracks import LabelFile, Labelled, Mark, Track, all_points, checked
from sorilab.exchange.sheets import read_sheets
from sorilab.exchange.tables import MissingColumnError, Table, read_table, spelling_key
from sorilab_projects.errors import SorilabError
from sorilab_projects.records.labels import SPEECH_TIER

HEADER = ("tier", "start_s", "end_s", "label")
_UNITS = ("", "s", "sec", "secs", "seconds", "ss.msec", "ms", "msec", "milliseconds", "sample", "samples")


def _timed(*names: str) -> list[str]:
    return [f"{name}{time}_{unit}".strip("_") for unit in _UNITS for name in names for time in ("", " time")]


COLUMNS = {
    "start": _timed("start", "begin", "onset", "tmin", "xmin", "from", "t1", "시작", "시작 시간", "time")[1:],
    "end": _timed("end", "stop", "offset", "tmax", "xmax", "to", "t2", "끝", "종료", "종료 시간")[1:],
    "duration": _timed("duration", "dur", "length", "길이")[1:],
    "label": ("text", "annotation", "mark", "value", "word", "phone", "class", "name", "레이블", "라벨"),
    "tier": ("tier name", "layer", "track", "층"),
    "recording": ("file", "file name", "audio", "파일"),
}
_TOTALS = ("total", "sum", "합계")
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):(\d\d(?:[.,]\d+)?)")


def read_label_table(path: Path) -> LabelFile:
    """A table with a header. One without raises `MissingColumnError`."""
    table = read_table(path, COLUMNS, required=["start"])
    used = table.positions.values()
    unread = [name for position, name in enumerate(table.header) if name and position not in used]
    if unread and "duration" not in table:
        table.require("end")  # or intervals whose end has an unknown name would pass for points
    starts, in_samples = _times(table, "start")
    ends: list[float | None] = [None] * len(table)
    if last := next((name for name in ("end", "duration") if name in table), None):
        ends, ends_in_samples = _times(table, last)
        if ends_in_samples != in_samples:
            raise SorilabError(
                f"{path.name} gives one time in samples and the other in seconds. Use one unit."
            )
    marks: dict[tuple[str, str], list[Mark]] = defaultdict(list)
    rows = zip(table.texts("recording"), table.texts("tier"), starts, ends, table.texts("label"), strict=True)
    for index, (recording, tier, start, end, text) in enumerate(rows):
        if start is None:
            raise table.error(index, "the start time is missing.")
        if index == len(table) - 1 > 0 and not text and spelling_key(recording or tier) in _TOTALS:
            raise table.error(index, "this looks like a row of totals. Delete it, or give it a label.")
        mark = Mark(start, start if end is None else end if last == "end" else start + end, text)
        tier = SPEECH_TIER if tier.casefold() == SPEECH_TIER and "speech" in text.casefold() else tier
        marks[recording, tier].append(checked(mark, path, f"row {table.row_numbers[index]}"))
    tracks = [
        Track(
            tier or USUAL_NAME,
            found,
            all_points(found),
            bool(tier),
            name,
            "samples" if in_samples else "seconds",
        )
        for (name, tier), found in _with_one_spelling(marks).items()
    ]
    return LabelFile(tracks, notes=[f"These columns are not read: {', '.join(unread)}."] if unread else [])


def _with_one_spelling(marks: dict[tuple[str, str], list[Mark]]) -> dict[tuple[str, str], list[Mark]]:
    """`Words` and `words` are one tier, under the commoner name, unless their labels would overlap."""
    spellings = defaultdict(list)
    for recording, tier in marks:
        spellings[recording, spelling_key(tier)].append((recording, tier))
    for keys in spellings.values():
        together = sorted(mark for key in keys for mark in marks[key])
        if len(keys) > 1 and all(first.end <= second.start for first, second in pairwise(together)):
            kept = max(keys, key=lambda key: (len(marks[key]), key[1] == spelling_key(key[1])))
            marks = {key: found for key, found in marks.items() if key == kept or key not in keys}
            marks[kept] = together
    return marks


def read_csv(path: Path) -> LabelFile:
    """A table with a header, or else with the columns start, end and label."""
    try:
        return read_label_table(path)
    except MissingColumnError:
        if headerless := read_headerless(path):
            return headerless
        raise


def read_headerless(path: Path) -> LabelFile | None:
    """None unless the first row has two times: a header that is not understood may give another order."""
    rows = max(_ways_to_cut(path), key=_timed_rows, default=[])
    if not _timed_rows(rows[:1]):
        return None
    marks = timed_marks(path, rows, [])
    return LabelFile([Track(USUAL_NAME, marks, all_points(marks), named=False)])


def _ways_to_cut(path: Path) -> list[list[Row]]:
    ways: list[list[Row]] = []
    for sheet in read_sheets(path):
        with suppress(SorilabError):  # quotes make no sense under the wrong separator
            ways.append([(at, cells) for at, cells in enumerate(sheet.rows(), 1) if "".join(cells).strip()])
    return ways


def _timed_rows(rows: list[Row]) -> int:
    return sum(len(cells) > 1 and None not in (number(cells[0]), number(cells[1])) for _, cells in rows[:50])


def _times(table: Table, column: str) -> tuple[list[float | None], bool]:
    """The column in seconds or, if the second result is true, in samples. Its header names the unit."""
    texts = table.texts(column)
    if any(":" in text for text in texts):
        return [_clock_s(table, index, text) if text else None for index, text in enumerate(texts)], False
    heading = table.header[table.positions[column]].casefold()
    noted = re.search(r"[(\[]\s*(.*?)\s*[)\]]", heading)
    if noted and noted[1] not in (*_UNITS, "초"):
        raise SorilabError(f"{table.path.name}: the unit of “{heading}” is not seconds, ms or samples.")
    values = table.numbers(column, blanks=True)
    if re.search(r"(?<!ss\.)(ms|msec|milliseconds)\W*$", heading):
        values /= 1000
    return [None if value != value else value for value in values.tolist()], "sample" in heading


def _clock_s(table: Table, index: int, text: str) -> float:
    if not (clock := _CLOCK.fullmatch(text)):
        raise table.error(index, f"“{text[:40]}” is not a time like 1:02.5 or 00:01:02.500.")
    return int(clock[1] or 0) * 3600 + int(clock[2]) * 60 + float(clock[3].replace(",", "."))


def write_label_table(path: Path, labelled: Labelled) -> list[str]:
    write_csv(path, HEADER, ((track.name, *mark) for track in labelled.tracks for mark in track.marks))
    return [
        f"The tier “{track.name}” has no labels, so no rows." for track in labelled.tracks if not track.marks
    ]
