"""A listening test's results: everything that its tables, figures and report are made from."""

from dataclasses import dataclass, replace

import numpy as np

from sorilab.factors import Mask, levels_in, some_row
from sorilab.listening.analysis.bradley_terry import Strength, ranking
from sorilab.listening.analysis.comparison import Mean, Pair, bins, compare, corrected
from sorilab.listening.analysis.notes import notes_on_means, notes_on_votes
from sorilab.listening.analysis.objective import Agreement, agreements, measures_of
from sorilab.listening.analysis.screening import Listener, screen, votes_that_count
from sorilab.listening.analysis.stored import Ballot, load_votes
from sorilab.listening.analysis.votes import VoteTable
from sorilab.listening.tests import find_test
from sorilab.progress import SILENT, Progress
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.listening import ListeningTest, Method

MAX_CONDITIONS = 100
QUESTION_ORDER = ("overall", "signal", "background")


@dataclass(frozen=True)
class Breakdown:
    """The results of some of the votes. `noise` and `snr_db` are None where they do not tell those apart."""

    noise: str | None
    snr_db: float | None
    systems: list[Mean]
    pairs: list[Pair]

    @property
    def label(self) -> str:
        parts = [self.noise, None if self.snr_db is None else f"{self.snr_db:g} dB"]
        return ", ".join(filter(None, parts)) or "no noise"


@dataclass(frozen=True)
class Results:
    """What the votes on one question show.

    Attributes:
        name: The test's name.
        method: Its method.
        scale: Its lowest and highest score.
        simulated: Whether any of its votes or stimuli are simulated.
        question: Which question this is about, where a test asks several.
        questions: All that it asks.
        screened: Whether the exclusions apply.
        votes: How many votes count.
        repeats: How many of those repeat a listener's vote on a clip, and were averaged with it.
        systems: Each system's mean, best first; group by group where some never met.
        pairs: Each pair's difference and verdict.
        bins: The bars of the histograms.
        conditions: Means and pairs for each noise and SNR, with one correction over all these pairs.
        by_noise: Means for each noise over its SNRs, where a test has several of both.
        by_snr: Means for each SNR over the noises, likewise.
        bradley_terry: The scores of an A/B test of more than two systems.
        listeners: Everyone who voted, with their habits and any reason for their exclusion.
        unscreened: The means and pairs of all votes, if the exclusions left any out.
        objective: The scores against each objective measure that was taken.
        notes: What a reader must know to read these figures rightly.
    """

    name: str
    method: Method
    scale: tuple[float, float]
    simulated: bool
    question: str
    questions: list[str]
    screened: bool
    votes: int
    repeats: int
    systems: list[Mean]
    pairs: list[Pair]
    bins: list[str]
    conditions: list[Breakdown]
    by_noise: list[Breakdown]
    by_snr: list[Breakdown]
    bradley_terry: list[Strength]
    listeners: list[Listener]
    unscreened: Breakdown | None
    objective: list[Agreement]
    notes: list[str]


def listen_results(
    project: Project,
    name: str | ListeningTest,
    *,
    question: str = "",
    screened: bool = True,
    progress: Progress = SILENT,
) -> Results:
    """Analyses one test. `question` picks one of P.835's; without `screened`, nobody is excluded."""
    progress(0, "Analysing the votes")
    return analyse(open_ballot(project, name), question, screened=screened)


def open_ballot(project: Project, name: str | ListeningTest) -> Ballot:
    """A test's votes with their stored measures. A record stands for that exact version of its test."""
    test = name if isinstance(name, ListeningTest) else find_test(project, name)
    ballot = load_votes(project, test)
    return ballot._replace(votes=replace(ballot.votes, measures=measures_of(project, test, ballot.votes)))


def analyse(ballot: Ballot, question: str = "", *, screened: bool = True) -> Results:
    test, every_vote = ballot.test, ballot.votes
    asked = every_vote.question.names
    questions = sorted(asked, key=lambda name: (*QUESTION_ORDER, name).index(name))
    if question and question not in asked and every_vote:
        known = f"Choose from: {', '.join(questions)}." if len(asked) > 1 else "It asks only one."
        raise SorilabError(f"“{test.name}” has no question “{question}”. {known}")
    question = question or next(iter(questions), "")
    listeners = screen(every_vote, test, ballot.checks)
    on_question = every_vote.question.among(question)
    kept = on_question & votes_that_count(every_vote, listeners) if screened else on_question
    votes = every_vote[kept]
    whole = _breakdown(votes, test)
    conditions, by_noise, by_snr = _conditions(votes, test)
    ranked = ranking(votes) if test.method == "ab" and len(whole.systems) > 2 else []
    group_of = {one.system: one.group for one in ranked}
    return Results(
        name=test.name,
        method=test.method,
        scale=(test.low, test.high),
        simulated=ballot.simulated,
        question=question,
        questions=questions,
        screened=screened,
        votes=len(votes),
        repeats=votes.repeats,
        systems=sorted(whole.systems, key=lambda mean: group_of.get(mean.system, 0)),
        pairs=whole.pairs,
        bins=list(bins(test)),
        conditions=conditions,
        by_noise=by_noise,
        by_snr=by_snr,
        bradley_terry=ranked,
        listeners=listeners,
        unscreened=None if np.array_equal(kept, on_question) else _breakdown(every_vote[on_question], test),
        objective=agreements(votes),
        notes=[
            *notes_on_votes(ballot, votes, listeners, screened=screened),
            *notes_on_means(test, whole.systems, whole.pairs, ranked),
            *[f"Over {MAX_CONDITIONS} noises and SNRs are too many to list."] * _too_varied(votes),
        ],
    )


def _breakdown(votes: VoteTable, test: ListeningTest) -> Breakdown:
    systems, pairs = compare(votes, test)
    return Breakdown(None, None, systems, corrected(pairs, test))


def _too_varied(votes: VoteTable) -> bool:
    return bool(votes.condition.max(initial=0) >= MAX_CONDITIONS)


def _conditions(
    votes: VoteTable, test: ListeningTest
) -> tuple[list[Breakdown], list[Breakdown], list[Breakdown]]:
    """By noise and SNR, by noise, and by SNR."""

    def part(noise: str | None, snr_db: float | None, rows: Mask) -> Breakdown:
        return Breakdown(noise, snr_db, *compare(votes[rows], test))

    if _too_varied(votes):
        return [], [], []
    examples = votes[some_row(votes.condition)]
    snrs_db = [None if np.isnan(snr_db) else snr_db for snr_db in examples.snr_db.tolist()]
    conditions = list(zip(examples.noise.texts(), snrs_db, strict=True))
    noisy = [(noise, snr_db) for noise, snr_db in conditions if noise or snr_db is not None]
    if len(noisy) < 2 and levels_in(votes.system.codes, votes.condition).max(initial=0) < 2:
        return [], [], []
    cells = [part(*condition, votes.condition == code) for code, condition in enumerate(conditions)]
    # Systems that were heard only without noise have been compared already.
    in_noise = {
        mean.system for cell in cells if cell.noise or cell.snr_db is not None for mean in cell.systems
    }
    cells = [
        replace(cell, pairs=[pair for pair in cell.pairs if in_noise & {pair.system, pair.versus}])
        for cell in cells
    ]
    family = iter(corrected([pair for cell in cells for pair in cell.pairs], test))
    cells = [replace(cell, pairs=[next(family) for _ in cell.pairs]) for cell in cells]
    noises = list(dict.fromkeys(noise for noise, _ in noisy))
    levels = sorted({snr_db for _, snr_db in noisy if snr_db is not None})
    if len(noises) < 2 or len(levels) < 2:
        return cells, [], []
    by_noise = [replace(part(noise, None, votes.noise.among(noise)), pairs=[]) for noise in noises]
    by_snr = [replace(part(None, snr_db, votes.snr_db == snr_db), pairs=[]) for snr_db in levels]
    return cells, by_noise, by_snr
