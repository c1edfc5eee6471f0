"""What every label format is read into and written from."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, NamedTuple

from sorilab.wording import counted, unused_name
from sorilab_projects.errors import SorilabError

TIMIT_RATE_HZ = 16_000

Span = tuple[float, float]
Unit = Literal["seconds", "samples", "TIMIT samples"]


class Mark(NamedTuple):
    """A label, in its track's unit. A point has both times equal."""

    start: float
    end: float
    text: str


@dataclass(frozen=True)
class Track:
    """A tier as a file holds it, with any overlaps, blank labels and times outside the sound."""

    name: str
    marks: Sequence[Mark]
    points: bool = False
    named: bool = True
    """False where the format has no tier names, and `name` is only the usual one."""
    recording: str = ""
    """The recording that the file itself names, in formats that can cover several."""
    unit: Unit = "seconds"
    gaps_are_silence: bool = False
    """The format lists all speech, so time without a label is known to hold none."""


@dataclass(frozen=True)
class LabelFile:
    """A file's tracks, and sentences on anything in it that a track cannot hold."""

    tracks: Sequence[Track]
    span_s: Span | None = None
    """The time that the file says it covers. Blank labels fill it only in a TextGrid."""
    notes: list[str] = field(default_factory=list)


class Labelled(NamedTuple):
    """A recording's tracks, in seconds, as a writer is given them."""

    name: str
    duration_s: float
    tracks: Sequence[Track]


def all_points(marks: Sequence[Mark]) -> bool:
    """Whether the marks of a format that has no kinds of tier make a point tier."""
    return bool(marks) and all(mark.start == mark.end for mark in marks)


def checked(mark: Mark, path: Path, place: str) -> Mark:
    """The mark, unless it runs backwards. `place` says where the file has it."""
    if mark.end < mark.start:
        raise SorilabError(
            f"{path.name}, {place}: the label ends at {mark.end:.10g}, before its start at {mark.start:.10g}."
        )
    return mark


def without_overlaps(tracks: Sequence[Track], notes: list[str]) -> list[Track]:
    """The tracks as Praat and ELAN allow them: what would collide moves to further tiers, with a note."""
    taken = {track.name for track in tracks}
    laid_out = []
    for track in tracks:
        spans = [mark for mark in track.marks if mark.start < mark.end]
        instants = [mark for mark in track.marks if mark.start == mark.end]
        lanes = [replace(track, marks=lane, points=False) for lane in _lanes(spans)]
        lanes += [replace(track, marks=lane, points=True) for lane in _lanes(instants)]
        laid_out.append(lanes[0] if lanes else track)
        for lane in lanes[1:]:
            laid_out.append(replace(lane, name=free_name(track.name, taken)))
            notes.append(
                f"{counted(len(lane.marks), 'label')} of “{track.name}” would overlap others or have no "
                f"length, and stand in the tier “{laid_out[-1].name}”."
            )
    return laid_out


def free_name(name: str, taken: set[str]) -> str:
    """The name, or else `name 2` and so on. It is added to those taken."""
    taken.add(free := unused_name(name, taken, "{} {}"))
    return free


def _lanes(marks: Sequence[Mark]) -> list[list[Mark]]:
    """Each mark in the first lane that is free. Two points at one time collide as well."""
    lanes: list[list[Mark]] = []
    free: list[int] = []
    busy: list[tuple[float, int]] = []
    for mark in sorted(marks, key=lambda mark: mark[:2]):
        while busy and busy[0][0] <= mark.start and busy[0][0] < mark.end:
            heapq.heappush(free, heapq.heappop(busy)[1])
        if not free:
            free.append(len(lanes))
            lanes.append([])
        lane = heapq.heappop(free)
        lanes[lane].append(mark)
        heapq.heappush(busy, (mark.end, lane))
    return lanes
