"""Ordering things so that any first few hold as many speakers, or other groups, as they can."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import zip_longest
from typing import TypeVar

T = TypeVar("T")


def in_turns(pairs: Iterable[tuple[Hashable, T]]) -> list[T]:
    """Of (group, item) pairs: the first item of each group, then the second of each, and so on."""
    groups: dict[Hashable, list[T]] = defaultdict(list)
    for group, item in pairs:
        groups[group].append(item)
    return [item for turn in zip_longest(*groups.values()) for item in turn if item is not None]
