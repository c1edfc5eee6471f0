"""Reading a file of votes, whatever its layout, into a checked `VoteTable`."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sorilab.exchange.tables import MissingColumnError, Table, read_table, spelling_key
from sorilab.exchange.votes import layouts, webmushra
from sorilab.exchange.votes.layouts import MEASURES, P835_QUESTIONS, Layout
from sorilab.exchange.votes.names import EMAIL, as_codes, with_one_spelling
from sorilab.factors import Codes, Factor, Floats, Mask, natural_order
from sorilab.listening.analysis.votes import NAME_COLUMNS, PAIRED_METHODS, VoteTable
from sorilab.listening.methods import METHODS
from sorilab.wording import counted, listed
from sorilab_projects import SorilabError
from sorilab_projects.records.listening import Method

MAX_SYSTEMS = 500
MAX_QUESTIONS = 12
MAX_NAME_LETTERS = 300
UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]+")
YES = frozenset({"1", "1.0", "true", "yes", "y", "valid", "ok", "예"})
NO = frozenset({"0", "0.0", "false", "no", "n", "invalid", "아니오"})


class VoteFile(NamedTuple):
    """A file's votes, their method and scale, and what the user should know about the reading."""

    votes: VoteTable
    method: Method
    low: float
    high: float
    simulated: bool
    notes: list[str]


def read_votes(
    path: Path,
    method: Method | None = None,
    scale: tuple[float, float] | None = None,
    columns: Mapping[str, str] | None = None,
    sheet: str = "",
) -> VoteFile:
    """`columns` gives the header of any column that is not found by itself, or "" for none."""
    columns = columns or {}
    table, layout = _read(path, columns, sheet)
    kept = [np.flatnonzero(~np.isnan(strip.scores)) for strip in layout.strips]
    rows = np.concatenate(kept)
    if not len(rows):
        raise SorilabError(f"{path.name} holds no votes below its header.")
    names = {role: _names(table, layout, kept, role) for role in NAME_COLUMNS}
    for role, factor in names.items():
        optional = role in ("versus", "question") or (role == "item" and columns.get(role) == "")
        _check_names(
            table, rows, role, factor, needed=role != "noise" and (any(factor.names) or not optional)
        )
    notes = [*layout.notes, *_blank_rows(table, rows)]
    if any(map(EMAIL.search, names["listener"].names)):
        names["listener"] = Factor.of(as_codes(names["listener"].texts()))
        notes.append("E-mail addresses became codes, in the order in which they first appear.")
    paired = any(names["versus"].names)
    system, versus = names["system"], names["versus" if paired else "system"]
    systems = natural_order({*system.names, *versus.names})
    asked = names["question"]
    votes = VoteTable(
        listener=names["listener"],
        item=names["item"],
        system=system.renamed(system.names, systems),
        versus=versus.renamed(versus.names, systems),
        question=asked.renamed([P835_QUESTIONS.get(name.lower(), name) for name in asked.names]),
        noise=names["noise"],
        snr_db=_snrs_db(table)[rows],
        score=np.concatenate([strip.scores[at] for strip, at in zip(layout.strips, kept, strict=True)]),
        valid=(_flags(table, "valid", default=True) & ~np.array(layout.practice or False))[rows],
        measures={name: table.numbers(name, blanks=True)[rows] for name in MEASURES if name in table},
    )
    votes, respelt = with_one_spelling(votes)
    _check_size(path, votes)
    method = method or layout.method or _likely_method(votes, paired)
    if paired != (method in PAIRED_METHODS):
        cause = "compares pairs, which needs ab, abx or cmos" if paired else 'has no column "versus"'
        raise SorilabError(f"{path.name} cannot hold {METHODS[method].title} votes: it {cause}.")
    low, high = _checked_scale(table, rows, votes.score, method, scale)
    simulated = bool(_flags(table, "simulated", default=False).any())
    return VoteFile(votes, method, low, high, simulated, notes + respelt)


def chosen_columns(choices: Iterable[str]) -> dict[str, str]:
    """From `system=codec` and the like."""
    parts = [choice.partition("=") for choice in choices]
    if odd := [role for role, equals, _ in parts if not equals]:
        raise SorilabError(f'A column is named as ROLE=HEADER, such as system=codec, not as "{odd[0]}".')
    return {role.strip().lower(): header.strip() for role, _, header in parts}


def _read(path: Path, columns: Mapping[str, str], sheet: str) -> tuple[Table, Layout]:
    if unknown := [role for role in columns if role not in layouts.COLUMNS]:
        roles = ", ".join(layouts.COLUMNS)
        raise SorilabError(f'A table of votes has no "{unknown[0]}". Choose from: {roles}.')
    known = {**layouts.COLUMNS, webmushra.MARK: (), **dict.fromkeys(MEASURES, ())}
    table = read_table(path, known, sheet=sheet, headers=columns)
    if webmushra.MARK in table:
        # Read by its own columns alone, since its questionnaire may use any word.
        table = read_table(path, webmushra.COLUMNS, sheet=sheet, headers=columns)
        return table, webmushra.webmushra_layout(table)
    try:
        layout = layouts.layout_of(table, needs_item=columns.get("item") != "")
    except MissingColumnError as error:
        hint = "Rename the right one, or name it in the options, as in --column system=codec."
        raise MissingColumnError(f"{error} {hint}") from error
    return table, layout


def _names(table: Table, layout: Layout, kept: list[Codes], role: str) -> Factor:
    """One of the name columns, for each vote of each strip in turn."""
    parts = []
    for strip, rows in zip(layout.strips, kept, strict=True):
        given = strip.names.get(role) or table.names(role)
        parts.append(Factor.of_one(given, len(rows)) if isinstance(given, str) else given[rows])
    starts = np.cumsum([0, *(len(part.names) for part in parts)])
    codes = np.concatenate([part.codes + start for part, start in zip(parts, starts, strict=False)])
    factor = Factor([name for part in parts for name in part.names], codes).in_use()
    printable = {name: UNPRINTABLE.sub(" ", name).strip() for name in set(factor.names)}
    return factor.renamed([printable[name] for name in factor.names])


def _blank_rows(table: Table, rows: Codes) -> list[str]:
    blank = np.flatnonzero(np.bincount(rows, minlength=len(table)) == 0)
    numbers = listed(table.row_numbers[blank].tolist(), 10)
    return [f"Skipped {counted(len(blank), 'row')} without a score: {numbers}."] if len(blank) else []


def _check_names(table: Table, rows: Codes, role: str, factor: Factor, *, needed: bool) -> None:
    if needed and (empty := factor.among("")).any():
        raise table.error(rows[empty].min(), f"the vote has no {role}. Fill it in, or delete the row.")
    if (long := factor.among(*(name for name in factor.names if len(name) > MAX_NAME_LETTERS))).any():
        raise table.error(rows[long].min(), f"the {role}'s name is longer than {MAX_NAME_LETTERS} letters.")


def _check_size(path: Path, votes: VoteTable) -> None:
    for role, names, most in (
        ("system", votes.system.names, MAX_SYSTEMS),
        ("question", votes.question.names, MAX_QUESTIONS),
    ):
        if len(names) > most:
            raise SorilabError(
                f"{path.name} has {len(names):,} {role}s, and the limit is {most}. If that column holds "
                f"something else, name the right one, as in --column {role}=HEADER."
            )


def _snrs_db(table: Table) -> Floats:
    """`5 dB` is 5, and `clean` has no SNR."""
    if "snr_db" not in table:
        return np.full(len(table), np.nan)
    return table.numbers("snr_db", blanks=True, unit=r"(?i)\s*dB$|^(clean|\+?inf|∞)$")


def _flags(table: Table, column: str, *, default: bool) -> Mask:
    if column not in table:
        return np.full(len(table), default)
    answers = table.names(column)
    words = [spelling_key(name) for name in answers.names]
    for name, word in zip(answers.names, words, strict=True):
        if word and word not in YES | NO:
            raise table.error(
                int(answers.among(name).argmax()), f'"{name[:60]}" under "{column}" is not 1 or 0.'
            )
    return np.array([word in YES if word else default for word in words])[answers.codes]


def _likely_method(votes: VoteTable, paired: bool) -> Method:
    """Judged by most of the scores, so that a mistyped one is an error and not another scale."""
    if paired:
        scores = set(votes.score.tolist())
        if scores <= {0, 0.5, 1}:
            raise SorilabError(
                "Pairs scored 0 and 1 are ambiguous. For right and wrong answers give --method abx; write "
                "preferences as 1, 0 and -1, and give --method ab."
            )
        return "ab" if scores <= {-1, 0, 1} else "cmos"
    if np.mean(votes.score > 10) > 0.5:
        return "mushra"
    asked = {name.casefold() for name in votes.question.names}
    return "p835" if asked == set(P835_QUESTIONS.values()) else "mos"


def _checked_scale(
    table: Table, rows: Codes, scores: Floats, method: Method, scale: tuple[float, float] | None
) -> tuple[float, float]:
    usual = METHODS[method].low, METHODS[method].high
    low, high = scale or usual
    if not -1e6 <= low < high <= 1e6:
        raise SorilabError(
            f"A scale runs from its lowest score to its highest, not from {low:g} to {high:g}."
        )
    if (method in ("ab", "abx") and (low, high) != usual) or (method == "cmos" and low != -high):
        shape = "symmetric around 0" if method == "cmos" else f"{usual[0]} to {usual[1]}"
        raise SorilabError(f"The scale of {METHODS[method].title} is {shape}, not {low:g} to {high:g}.")
    outside = np.flatnonzero((scores < low) | (scores > high))
    if len(outside):
        first = outside[rows[outside].argmin()]
        others = f", as {'is' if len(outside) == 2 else 'are'} {len(outside) - 1:,} more" * (len(outside) > 1)
        raise table.error(
            rows[first],
            f"the score {scores[first]:g} is outside the scale of {low:g} to {high:g}{others}. "
            "Correct it, or give the test's scale in the options, as in --scale 1 7.",
        )
    return low, high
