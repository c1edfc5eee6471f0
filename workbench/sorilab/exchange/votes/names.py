"""The names in a table of votes: one spelling for each thing, and no e-mail addresses."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sorilab.exchange.tables import spelling_key
from sorilab.factors import Factor
from sorilab.listening.analysis.votes import VoteTable
from sorilab.wording import listed

EMAIL = re.compile(r"[^\s@]@[^\s@]")


def as_codes(people: Sequence[str]) -> list[str]:
    """L01, L02, … in the order of first appearance. A code says nothing of its person, as a hash would."""
    keys = {person: spelling_key(person) for person in dict.fromkeys(people)}
    order = {key: number for number, key in enumerate(dict.fromkeys(keys.values()), 1)}
    digits = max(2, len(str(len(order))))
    codes = {person: f"L{order[key]:0{digits}}" for person, key in keys.items()}
    return [codes[person] for person in people]


def with_one_spelling(votes: VoteTable) -> tuple[VoteTable, list[str]]:
    """Reads `Wiener` and `wiener` as whichever is commoner, and says so.

    Spellings that one listener used side by side for one clip name different things, and stay.
    """
    notes = []
    for columns in (("system", "versus"), ("listener",), ("item",), ("noise",), ("question",)):
        factors: list[Factor] = [getattr(votes, column) for column in columns]
        names = factors[0].names
        counts = np.bincount(np.concatenate([factor.codes for factor in factors]), minlength=len(names))
        keys = [spelling_key(name) for name in names]
        commonest = {keys[at]: names[at] for at in np.lexsort((np.equal(keys, names), counts)).tolist()}
        if len(commonest) == len(names):
            continue
        new = [commonest[key] for key in keys]
        merged = replace(votes, **{column: getattr(votes, column).renamed(new) for column in columns})
        if merged.repeats == votes.repeats:
            votes = merged
            changes = [f'"{old}" as "{name}"' for old, name in zip(names, new, strict=True) if old != name]
            notes.append(f"Read {listed(changes)}.")
    return votes, notes
