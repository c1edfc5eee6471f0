"""Tiers of labels as plain values.

The speech tier counts time in 10 ms frames, all other tiers in samples. Time that no label covers,
or that a label with no text covers, is not labelled. Such empty labels only hold a boundary in place.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from sorilab_projects.errors import SorilabError
from sorilab_projects.records.labels import SPEECH_TIER as SPEECH_TIER
from sorilab_projects.records.labels import Label as Label
from sorilab_projects.records.labels import TierKind as TierKind

FRAMES_PER_S = 100
SPEECH = "speech"
NON_SPEECH = "non-speech"
UNLABELLED = ""
MOST_ROWS = 4
FRAME_VALUES = {SPEECH: 1, NON_SPEECH: 0, UNLABELLED: -1}
STATES = {value: state for state, value in FRAME_VALUES.items()}

Frames = NDArray[np.int8]
"""One value for each 10 ms: 1 speech, 0 non-speech, -1 not labelled."""


@dataclass(frozen=True)
class Tier:
    """Labels in order of time.

    Imported interval tiers may hold overlaps, labels of no length and times outside the sound, and
    keep them. The speech tier holds none of these.
    """

    name: str
    kind: TierKind
    labels: tuple[Label, ...] = ()

    @classmethod
    def of(cls, name: str, kind: TierKind, labels: Iterable[Label]) -> "Tier":
        """A tier from labels in any order. Labels at the same time keep their order."""
        return cls(name, kind, tuple(sorted(labels, key=itemgetter(0, 1))))

    @cached_property
    def starts(self) -> NDArray[np.int64]:
        return np.fromiter(map(itemgetter(0), self.labels), np.int64, len(self.labels))

    @cached_property
    def stops(self) -> NDArray[np.int64]:
        return np.fromiter(map(itemgetter(1), self.labels), np.int64, len(self.labels))

    @cached_property
    def named(self) -> NDArray[np.bool_]:
        """Which labels have a text."""
        return np.array([bool(label.text) for label in self.labels], dtype=bool)

    @cached_property
    def spoken(self) -> NDArray[np.bool_]:
        """Which labels say speech."""
        return np.array([label.text == SPEECH for label in self.labels], dtype=bool)

    @cached_property
    def rows(self) -> NDArray[np.int64]:
        """The row that each label is drawn in, so that overlapping ones stand under each other."""
        rows = np.zeros(len(self.labels), dtype=np.int64)
        if (self.starts[1:] < np.maximum.accumulate(self.stops)[:-1]).any():
            free_from = [self.labels[0].start] * MOST_ROWS
            for index, (start, stop, _) in enumerate(self.labels):
                rows[index] = row = min(range(MOST_ROWS), key=lambda row: max(free_from[row], start))
                free_from[row] = max(free_from[row], stop)
        return rows

    @cached_property
    def row_count(self) -> int:
        return int(self.rows.max(initial=0)) + 1

    @cached_property
    def boundaries(self) -> list[int]:
        """Every time at which a label starts or stops, once, in order."""
        times: list[int] = np.union1d(self.starts, self.stops).tolist()
        return times

    def units_per_s(self, rate_hz: int) -> int:
        """How many of this tier's time units make a second."""
        return FRAMES_PER_S if self.kind == "speech" else rate_hz

    def length(self, samples: int, rate_hz: int) -> int:
        """A recording's length in this tier's time units."""
        return whole_frames(samples, rate_hz) if self.kind == "speech" else samples

    def boundary_before(self, time: int) -> int | None:
        index = bisect_left(self.boundaries, time)
        return self.boundaries[index - 1] if index else None

    def boundary_after(self, time: int) -> int | None:
        index = bisect_right(self.boundaries, time)
        return self.boundaries[index] if index < len(self.boundaries) else None

    def has_boundary(self, time: int) -> bool:
        return self.boundary_after(time - 1) == time

    def segment_at(self, time: int, length: int) -> Label:
        """The label that covers `time` (of several, the last to start), or else the gap around it."""
        covering = np.flatnonzero((self.starts <= time) & (time < self.stops))
        if covering.size:
            return self.labels[int(covering[-1])]
        before, after = self.boundary_before(time + 1), self.boundary_after(time)
        return Label(min(0, time) if before is None else before, length if after is None else after, "")

    def check(self, length: int) -> None:
        """Raises unless this is a valid tier for a recording of `length` units."""
        if not self.name.strip():
            raise SorilabError("A tier needs a name.")
        if (self.kind == "speech") != (self.name == SPEECH_TIER):
            raise SorilabError(f"The name '{SPEECH_TIER}' belongs to the tier of speech and non-speech.")
        later = np.diff(self.starts)
        if ((later < 0) | ((later == 0) & (np.diff(self.stops) < 0))).any():
            raise SorilabError(f"The labels of the tier '{self.name}' are out of order.")
        if (self.stops < self.starts).any():
            raise SorilabError(f"A label of the tier '{self.name}' ends before it starts.")
        if self.kind == "point" and (self.stops != self.starts).any():
            raise SorilabError(f"The point tier '{self.name}' holds an interval.")
        if self.kind == "speech" and self.labels:
            if not set(map(itemgetter(2), self.labels)) <= FRAME_VALUES.keys():
                raise SorilabError(f"The speech tier holds only '{SPEECH}' and '{NON_SPEECH}'.")
            if (self.stops == self.starts).any() or (self.starts[1:] < self.stops[:-1]).any():
                raise SorilabError("Labels of the speech tier may not overlap or be empty.")
            if self.starts[0] < 0 or self.stops[-1] > length:
                raise SorilabError("Labels of the speech tier must lie within the sound.")


def whole_frames(samples: int, rate_hz: int) -> int:
    """Whole 10 ms frames in a recording. Frame i starts at i × 10 ms; a shorter tail has no frame."""
    return samples * FRAMES_PER_S // rate_hz


def runs(values: NDArray[np.int8] | NDArray[np.bool_]) -> list[tuple[int, int, int]]:
    """(start, stop, value) of each stretch of equal values."""
    if not values.size:
        return []
    starts = np.flatnonzero(np.r_[True, values[1:] != values[:-1]])
    stops = np.r_[starts[1:], values.size]
    return list(zip(starts.tolist(), stops.tolist(), values[starts].astype(int).tolist(), strict=True))


def speech_tier(frames: NDArray[np.int8] | NDArray[np.bool_]) -> Tier:
    """The speech tier that says what `frames` says."""
    labels = (Label(start, stop, STATES[value]) for start, stop, value in runs(frames) if value >= 0)
    return Tier(SPEECH_TIER, "speech", tuple(labels))


def tier_frames(tier: Tier, count: int) -> Frames:
    """The speech tier's state in each of a recording's `count` frames."""
    frames = np.full(count, FRAME_VALUES[UNLABELLED], dtype=np.int8)
    for start, stop, state in tier.labels:
        frames[start:stop] = FRAME_VALUES[state]
    return frames
