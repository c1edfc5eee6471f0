"""A test's votes in long form, whether they were cast here or imported."""

from dataclasses import dataclass, field, fields, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sorilab.factors import Codes, Factor, Floats, Mask, joint_codes, means_by, some_row
from sorilab_projects.records.imported_votes import ImportedVote
from sorilab_projects.records.listening import ListeningTest

PAIRED_METHODS = ("ab", "abx", "cmos")
NAME_COLUMNS = ImportedVote._fields[:6]


@dataclass(frozen=True)
class VoteTable:
    """One row a vote.

    Attributes:
        listener: Who cast it.
        item: The sentence, which is the same under every system, noise and SNR.
        system: What was judged.
        versus: The other system of a pair, with the same names as `system`; that system again if none.
        question: `signal`, `background` or `overall` in P.835; empty where a test asks one question.
        noise: Empty without noise.
        snr_db: NaN without noise.
        score: A rating. In a pair it is positive where `system` was better, and in ABX 1 where right.
        valid: False where an imported table itself marks the vote as invalid or as practice.
        measures: Objective measures of the vote's clip by their titles, NaN where there is none.
        details: Columns that are only exported, such as the response time.
    """

    listener: Factor
    item: Factor
    system: Factor
    versus: Factor
    question: Factor
    noise: Factor
    snr_db: Floats
    score: Floats
    valid: Mask
    measures: dict[str, Floats] = field(default_factory=dict)
    details: dict[str, NDArray[np.generic]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.score)

    def __getitem__(self, rows: Mask | Codes) -> "VoteTable":
        if rows.dtype == bool and rows.all():
            return self  # with the codes that it has worked out
        columns = {column.name: getattr(self, column.name) for column in fields(self)}
        for name, column in columns.items():
            several = isinstance(column, dict)
            columns[name] = {key: part[rows] for key, part in column.items()} if several else column[rows]
        return VoteTable(**columns)

    @cached_property
    def condition(self) -> Codes:
        """A code for each noise and SNR, in the order of the noises and then of the SNRs."""
        snrs_db = np.nan_to_num(self.snr_db, nan=np.inf)
        return joint_codes(self.noise.codes, np.searchsorted(np.unique(snrs_db), snrs_db))

    @cached_property
    def clip(self) -> Codes:
        """A code for each sound, or pair of sounds, with the question that was asked of it."""
        names = (self.question, self.system, self.versus, self.item)
        return joint_codes(*(column.codes for column in names), self.condition)

    @cached_property
    def cell(self) -> Codes:
        """A code for each listener and clip. Votes that share one are repeats, and are averaged."""
        return joint_codes(self.clip, self.listener.codes)

    @cached_property
    def cell_rows(self) -> Codes:
        """One row of each cell."""
        return some_row(self.cell)

    @cached_property
    def cell_scores(self) -> Floats:
        """The mean of each cell."""
        return means_by(self.score, self.cell)

    @property
    def repeats(self) -> int:
        """How many votes are a second or later one in their cell."""
        return len(self) - len(self.cell_rows)


def turned(votes: VoteTable, test: ListeningTest, rows: Mask) -> VoteTable:
    """The same votes, with the pairs in `rows` seen from their other side."""
    system, versus = votes.system.codes, votes.versus.codes
    return replace(
        votes,
        system=Factor(votes.system.names, np.where(rows, versus, system)),
        versus=Factor(votes.system.names, np.where(rows, system, versus)),
        score=votes.score if test.method == "abx" else np.where(rows, -votes.score, votes.score),
    )


def one_way_round(votes: VoteTable, test: ListeningTest) -> VoteTable:
    """Each pair always as the later system against the earlier, unless all have one standing opponent."""
    system, versus = votes.system.codes, votes.versus.codes
    if len(np.unique(versus[system != versus])) < 2:
        return votes
    return turned(votes, test, system < versus)
