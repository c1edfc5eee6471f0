"""Where the votes stand in a table: in one column, in one for each listener, or as winners and losers."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sorilab.exchange.numbers import readings
from sorilab.exchange.tables import NO_VALUE, Table, plain_name
from sorilab.factors import Factor, Floats
from sorilab_projects.records.listening import Method


def _named(words: str) -> tuple[str, ...]:
    """Each word alone, and as in `rater id` and `rater name`."""
    endings = ("", " id", " name", " code", " no", " number")
    return tuple(word + ending for word in words.split() for ending in endings)


COLUMNS = {
    "listener": _named(
        "listener rater participant judge worker evaluator assessor annotator observer respondent voter "
        "subject user email emailaddress 청취자 평가자 피험자 참가자 응답자"
    ),
    "item": _named(
        "item sentence utterance sample utt signal content stimulus file clip audio wav excerpt trial "
        "문장 항목 발화 음원 파일"
    ),
    "system": _named("system sys model algorithm method codec condition treatment 시스템 모델 방법 조건"),
    "score": (
        "rating",
        "vote",
        "grade",
        "opinion score",
        "mos",
        "value",
        "response",
        "answer",
        "점수",
        "평점",
    ),
    "versus": ("vs", "against", "compared with"),
    "winner": ("preferred", "chosen"),
    "loser": ("not preferred", "rejected"),
    "system_a": ("a", "condition a", "model a"),
    "system_b": ("b", "condition b", "model b"),
    "choice": ("preference", "선택"),
    "question": ("attribute", "dimension", "aspect"),
    "sig": ("signal",),
    "bak": ("background",),
    "ovrl": ("overall",),
    "noise": ("noise type", "condition", "잡음"),
    "snr_db": ("snr",),
    "valid": ("is valid", "유효"),
    "simulated": (),
}
# Objective measures that a table may carry beside each vote.
MEASURES = ("PESQ", "POLQA", "STOI", "ESTOI", "SI-SDR", "LSD", "MCD", "ViSQOL", "DNSMOS", "NISQA", "UTMOS")
P835_QUESTIONS = {"sig": "signal", "bak": "background", "ovrl": "overall"}
# What stands beside the listeners' columns in a wide table, and is no listener.
SUMMARIES = re.compile(
    "mean|average|avg|d?mos|median|sd|std|stdd?ev|var|variance|sem?|ci|ci95|95ci|sum|total|min|max|count|"
    "n|no|nr|id|index|row|unnamed0|order|duration|comments?|notes?|talker|speaker|sex|gender|age|"
    "date|time|timestamp|평균|표준편차|합계|번호|비고"
)
TIES = frozenset({"tie", "same", "equal", "none", "nopreference", "neither", "np"})


class Strip(NamedTuple):
    """One column of votes, with NaN where a row has none.

    `names` says who cast them, or on what, where the table's own columns do not: one name for the
    whole strip, or one a row.
    """

    scores: Floats
    names: Mapping[str, str | Factor]


class Layout(NamedTuple):
    """A table's votes, the method if the layout implies one, and what the user should know of the reading."""

    strips: list[Strip]
    method: Method | None = None
    notes: Sequence[str] = ()
    practice: Sequence[bool] = ()


def layout_of(table: Table, *, needs_item: bool) -> Layout:
    item = ["item"] * needs_item
    if "winner" in table and "loser" in table:
        table.require("listener", *item)
        sides = {"system": table.names("winner"), "versus": table.names("loser")}
        return Layout([Strip(np.ones(len(table)), sides)], "ab")
    if "system_a" in table and "system_b" in table and "system" not in table and _choice_column(table):
        table.require("listener", *item)
        return _choices(table)
    if all(name in table for name in P835_QUESTIONS):
        table.require("listener", *item, "system")
        asked = P835_QUESTIONS.items()
        strips = [Strip(table.numbers(at, blanks=True), {"question": name}) for at, name in asked]
        return Layout(strips, "p835")
    if wide := _wide(table):
        table.require(*item)
        return wide
    table.require("listener", *item, "system", "score")
    return Layout([Strip(table.numbers("score", blanks=True), {})])


def _choice_column(table: Table) -> str:
    return next((name for name in ("choice", "winner", "score") if name in table), "")


def _choices(table: Table) -> Layout:
    """A choice is a system's name, or else its side."""
    first, second, scores = table.texts("system_a"), table.texts("system_b"), []
    for index, (a, b, choice) in enumerate(
        zip(first, second, table.texts(_choice_column(table)), strict=True)
    ):
        meanings = dict.fromkeys(TIES, 0.0) | {
            "a": 1,
            "b": -1,
            plain_name(a): 1,
            plain_name(b): -1,
            "": np.nan,
        }
        if choice in (a, b):
            scores.append(0.0 if a == b else 1.0 if choice == a else -1.0)
        elif plain_name(choice) in meanings:
            scores.append(meanings[plain_name(choice)])
        else:
            raise table.error(index, f'the choice "{choice[:60]}" is not A, B, tie, "{a}" or "{b}".')
    sides = {"system": table.names("system_a"), "versus": table.names("system_b")}
    return Layout([Strip(np.array(scores, dtype=float), sides)], "ab")


def _wide(table: Table) -> Layout | None:
    """One column for each listener, or for each system, whichever the header does not name."""
    across = [role for role in ("listener", "system") if role not in table]
    summary = {table.positions.get("score", -1)} & {
        at for at, name in enumerate(table.header) if SUMMARIES.fullmatch(plain_name(name))
    }
    if len(across) != 1 or ("score" in table and not summary):
        return None
    # Listeners are often called A and B, so those names do not count as taken.
    roles = ("listener", "item", "system", "versus", "question", "noise", "snr_db", "valid", "simulated")
    taken = {table.positions[role] for role in (*roles, *MEASURES) if role in table}
    strips, skipped = [], []
    for at, name in enumerate(table.header):
        cells = {cell for cell in table.names(at).names if cell.casefold() not in NO_VALUE}
        if at in taken or not cells:
            continue
        if plain_name(name) and not SUMMARIES.fullmatch(plain_name(name)) and any(map(readings, cells)):
            strips.append(Strip(table.numbers(at, blanks=True), {across[0]: name}))
        else:
            skipped.append(name or f"column {at + 1}")
    notes = [f"Read as one column for each {across[0]}."]
    notes += [f"Columns that were not read as votes: {', '.join(skipped)}."] if skipped else []
    return Layout(strips, notes=notes) if len(strips) > 1 else None
