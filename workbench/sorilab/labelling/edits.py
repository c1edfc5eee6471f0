"""The edits that a labeller can make. Each takes a tier and gives a new, valid one.

Times and `length`, the recording's, are in the tier's own units. An edit that cannot apply gives
back a tier equal to the one it got.
"""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from sorilab.labelling.tiers import Label, Tier


class Splice(NamedTuple):
    """An edit as it is stored and undone: at row `at`, `removed` gave way to `inserted`."""

    at: int
    removed: tuple[Label, ...]
    inserted: tuple[Label, ...]

    @classmethod
    def between(cls, old: Tier, new: Tier) -> "Splice":
        """The shortest splice that turns one tier into the other."""
        head = _common_length(old.labels, new.labels)
        tail = _common_length(reversed(old.labels[head:]), reversed(new.labels[head:]))
        return cls(head, old.labels[head : len(old.labels) - tail], new.labels[head : len(new.labels) - tail])

    def inverse(self) -> "Splice":
        return Splice(self.at, self.inserted, self.removed)

    def apply(self, tier: Tier) -> Tier:
        rest = tier.labels[self.at + len(self.removed) :]
        return Tier(tier.name, tier.kind, tier.labels[: self.at] + self.inserted + rest)


def paint(tier: Tier, start: int, stop: int, text: str, length: int) -> Tier:
    """Makes `start` to `stop` one label, cutting back what was there. No text leaves it unlabelled.

    On the speech tier the new label joins neighbours of its own state.
    """
    start, stop = max(start, 0), min(stop, length)
    if start >= stop or tier.kind == "point":
        return tier
    covered = _labels(tier, np.flatnonzero((tier.starts < stop) & (start < tier.stops)))
    remains = [label._replace(stop=start) for label in covered if label.start < start]
    remains += [label._replace(start=stop) for label in covered if stop < label.stop]
    cleared = _exchange(tier, covered, remains)
    if not text:
        return cleared
    joined = []
    if tier.kind == "speech":
        touching = _labels(cleared, np.flatnonzero((cleared.stops == start) | (cleared.starts == stop)))
        joined = [label for label in touching if label.text == text]
    times = [start, stop, *(time for label in joined for time in label[:2])]
    return _exchange(cleared, joined, [Label(min(times), max(times), text)])


def split(tier: Tier, time: int, length: int) -> Tier:
    """Adds a boundary, or a point. Both halves keep a speech state; only the left keeps a text."""
    if tier.has_boundary(time):
        return tier
    if tier.kind == "point":
        return _exchange(tier, [], [Label(time, time, "")]) if 0 <= time <= length else tier
    if not 0 < time < length:
        return tier
    whole = tier.segment_at(time, length)
    halves = [whole._replace(stop=time), Label(time, whole.stop, whole.text if tier.kind == "speech" else "")]
    return _exchange(tier, [whole], halves)


def merge(tier: Tier, first: int, last: int, length: int) -> Tier:
    """Removes the boundaries, or points, from `first` to `last`, which are boundaries themselves.

    Texts are joined. Of several speech states the leftmost stays.
    """
    inside = _labels(tier, np.flatnonzero((first <= tier.starts) & (tier.stops <= last)))
    if tier.kind == "point" or (inside and first == last):
        return _exchange(tier, inside, [])
    if not (tier.has_boundary(first) and tier.has_boundary(last) and 0 < first <= last < length):
        return tier
    left = _neighbour(tier, np.flatnonzero((tier.stops == first) & (tier.starts < first)), first - 1, length)
    right = _neighbour(tier, np.flatnonzero((tier.starts == last) & (tier.stops > last)), last, length)
    if left.stop != first or right.start != last:
        return tier  # A boundary lies inside an overlapping label, which has no half to give.
    merged = [left, *inside, right]
    texts = [label.text for label in merged if label.text]
    text = " ".join(texts[:1] if tier.kind == "speech" else texts)
    return _exchange(tier, merged, [Label(left.start, right.stop, text)])


def reachable(tier: Tier, time: int, target: int, length: int) -> int:
    """The nearest place to `target` that the boundary at `time` can go without emptying a label."""
    before, after = tier.boundary_before(time), tier.boundary_after(time)
    low, high = min(0, time), max(length, time)
    if before is not None:
        low = before + int(tier.kind == "point" or ((tier.starts == before) & (tier.stops == time)).any())
    if after is not None:
        high = after - int(tier.kind == "point" or ((tier.starts == time) & (tier.stops == after)).any())
    return min(max(target, low), high)


def move_boundary(tier: Tier, time: int, target: int, length: int) -> Tier:
    """Moves a boundary, or a point, as far towards `target` as its neighbours allow."""
    new = reachable(tier, time, target, length)
    meeting = _labels(tier, np.flatnonzero((tier.starts == time) | (tier.stops == time)))
    moved = [
        Label(new if start == time else start, new if stop == time else stop, text)
        for start, stop, text in meeting
    ]
    return _exchange(tier, meeting, moved)


def set_text(tier: Tier, label: Label, text: str) -> Tier:
    """Gives a label, a point or a gap of a free-text tier another text."""
    if tier.kind == "speech" or text == label.text:
        return tier
    return _exchange(tier, [label], [label._replace(text=text)])


def remove(tier: Tier, label: Label) -> Tier:
    """Removes one label or point and leaves all others, overlapping ones too, as they are."""
    return _exchange(tier, [label], [])


def _labels(tier: Tier, rows: Iterable[np.intp]) -> list[Label]:
    return [tier.labels[row] for row in rows]


def _neighbour(tier: Tier, rows: Iterable[np.intp], time: int, length: int) -> Label:
    """The last of these labels, or else what lies at `time`."""
    labels = _labels(tier, rows)
    return labels[-1] if labels else tier.segment_at(time, length)


def _exchange(tier: Tier, old: list[Label], new: list[Label]) -> Tier:
    """The tier without `old` and with `new`. A gap among `old` is no label, so nothing goes for it."""
    # Counted, because an imported tier may hold one label twice and only one of them is meant.
    waiting = Counter(old)
    kept = []
    for label in tier.labels:
        if waiting.get(label):
            waiting[label] -= 1
        else:
            kept.append(label)
    return Tier.of(tier.name, tier.kind, kept + new)


def _common_length(first: Iterable[Label], second: Iterable[Label]) -> int:
    count = 0
    for one, other in zip(first, second, strict=False):
        if one != other:
            break
        count += 1
    return count
