"""Columns of names held as integer codes, so that half a million votes are grouped in one call."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Factor:
    """Row i has the name `names[codes[i]]`."""

    names: Sequence[str]
    codes: Codes

    @classmethod
    def of(cls, texts: Sequence[str], names: Sequence[str] | None = None) -> "Factor":
        """Without `names`, the levels are those that occur, in natural order."""
        names = natural_order(set(texts)) if names is None else names
        code_of = {name: code for code, name in enumerate(names)}
        return cls(names, np.fromiter(map(code_of.__getitem__, texts), np.intp, len(texts)))

    @classmethod
    def of_one(cls, name: str, rows: int) -> "Factor":
        return cls([name], np.zeros(rows, dtype=np.intp))

    def __getitem__(self, rows: Mask | Codes) -> "Factor":
        return Factor(self.names, self.codes[rows])

    def renamed(self, new_names: Sequence[str], order: Sequence[str] | None = None) -> "Factor":
        """With a new name for each level. Levels that get the same one are merged."""
        return Factor.of(new_names, order)[self.codes]

    def in_use(self) -> "Factor":
        """Without the names that no row has."""
        used, codes = _renumbered(self.codes, len(self.names))
        return Factor([self.names[code] for code in used.tolist()], codes)

    def texts(self) -> list[str]:
        return [self.names[code] for code in self.codes.tolist()]

    def among(self, *names: str) -> Mask:
        """Which rows have one of the names."""
        return np.array([name in names for name in self.names], dtype=bool)[self.codes]


def natural_order(names: set[str]) -> list[str]:
    """L2 comes before L10."""
    return sorted(names, key=lambda name: (re.sub(r"\d+", lambda run: run[0].zfill(20), name), name))


def joint_codes(*columns: Codes) -> Codes:
    """One code for each combination that occurs, from 0 without gaps, in the columns' sorted order."""
    joint, size = np.zeros(len(columns[0]), dtype=np.intp), 1
    for column in columns:
        levels = int(column.max(initial=0)) + 1
        if size * levels > 2**62:
            joint, size = _renumbered(joint, size)[1], len(joint)
        if levels > 1:
            joint *= levels
            joint += column
            size *= levels
    return _renumbered(joint, size)[1]


def _renumbered(codes: Codes, size: int) -> tuple[Codes, Codes]:
    """As `np.unique` with its inverse, for codes under `size`. Where they lie close, it needs no sort."""
    if size > 8 * len(codes):
        return np.unique(codes, return_inverse=True)
    occurs = np.zeros(size, dtype=bool)
    occurs[codes] = True
    used = np.flatnonzero(occurs)
    if len(used) == size:
        return used, codes
    new = np.empty(size, dtype=np.intp)
    new[used] = np.arange(len(used))
    return used, new[codes]


def some_row(codes: Codes) -> Codes:
    """The index of one row of each code, for codes without gaps."""
    rows = np.zeros(codes.max(initial=-1) + 1, dtype=np.intp)
    rows[codes] = np.arange(len(codes))
    return rows


def means_by(values: Floats | Mask, codes: Codes, size: int = 0) -> Floats:
    """The mean of each code's values, and 0 for a code that has none."""
    return np.asarray(np.bincount(codes, values, size) / np.maximum(np.bincount(codes, minlength=size), 1))


def levels_in(group: Codes, level: Codes, size: int = 0) -> Codes:
    """How many different levels each group holds."""
    return np.bincount(group[some_row(joint_codes(group, level))], minlength=size)
