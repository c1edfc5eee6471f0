"""The votes of a listening test that was run elsewhere."""

from typing import NamedTuple


class ImportedVote(NamedTuple):
    """A row of the table `votes` of an imported test.

    Each of the first six columns is an index into the test's array `names/COLUMN`, where an empty name
    means none. Objective measures that came with the votes are the columns of the table `measures`, in
    the same order, with NaN for none.

    Attributes:
        listener: Who cast it.
        item: The sentence.
        system: What was judged.
        versus: The other system of a pair; `system` again where there is none.
        question: Which of several questions it answers.
        noise: The noise.
        snr_db: NaN without noise.
        score: A rating. In a pair it is positive where `system` was better, and in ABX 1 where right.
        valid: False where the file itself marked the vote as invalid or as practice.
    """

    listener: int
    item: int
    system: int
    versus: int
    question: int
    noise: int
    snr_db: float
    score: float
    valid: bool
