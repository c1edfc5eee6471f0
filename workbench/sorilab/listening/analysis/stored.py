"""Getting a test's votes out of the project, and an imported test's votes into it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from sorilab.factors import Factor
from sorilab.listening.analysis.screening import Checks
from sorilab.listening.analysis.votes import NAME_COLUMNS, VoteTable, one_way_round
from sorilab.listening.counting import CountedVote, counted_votes
from sorilab_projects import Project
from sorilab_projects.records.listening import ListeningTest

DETAILS = ("talker", "stimulus", "trial", "repeat", "response_s", "replays", "underrun")


class Ballot(NamedTuple):
    """All that the analysis knows of a test. `left_out` counts the votes that are not here, by reason."""

    test: ListeningTest
    votes: VoteTable
    checks: Checks
    left_out: Mapping[str, int]
    simulated: bool


def store_imported(project: Project, test: ListeningTest, votes: VoteTable) -> ListeningTest:
    """As `ImportedVote` describes: names stand once, so that half a million votes are read at once."""
    factors: dict[str, Factor] = {column: getattr(votes, column) for column in NAME_COLUMNS}
    codes = {column: one.codes.astype(np.min_scalar_type(len(one.names))) for column, one in factors.items()}
    numbers = {"snr_db": votes.snr_db, "score": votes.score, "valid": votes.valid}
    return project.add(
        test,
        arrays={f"names/{column}": factor.names for column, factor in factors.items()},
        tables={"votes": {**codes, **numbers}, "measures": votes.measures},
    )


def load_votes(project: Project, test: ListeningTest) -> Ballot:
    found = _imported(project, test) if test.imported_from else _cast_here(project, test)
    return found._replace(votes=one_way_round(found.votes, test))


def _imported(project: Project, test: ListeningTest) -> Ballot:
    names, columns = project.arrays(test), project.columns(test, "votes")
    listener, item, system, versus, question, noise = (
        Factor(names[f"names/{name}"].tolist(), columns[name].astype(np.intp)) for name in NAME_COLUMNS
    )
    snr_db, score, valid = columns["snr_db"], columns["score"], columns["valid"]
    measures = project.columns(test, "measures")
    votes = VoteTable(listener, item, system, versus, question, noise, snr_db, score, valid, measures)
    return Ballot(test, votes, {}, {}, test.simulated)


def _cast_here(project: Project, test: ListeningTest) -> Ballot:
    counted = counted_votes(project, test)
    columns = {name: [getattr(row, name) for row in counted.rows] for name in CountedVote._fields}
    systems = [system.name for system in test.systems]
    votes = VoteTable(
        listener=Factor.of(columns["listener"]),
        item=Factor.of(columns["item"]),
        system=Factor.of(columns["system"], systems),
        versus=Factor.of([row.versus or row.system for row in counted.rows], systems),
        question=Factor.of(columns["question"]),
        noise=Factor.of(columns["noise"]),
        snr_db=np.array(columns["snr_db"], dtype=float),
        score=np.array(columns["score"], dtype=float),
        valid=np.ones(len(counted.rows), dtype=bool),
        details={name: np.array(columns[name]) for name in DETAILS},
    )
    return Ballot(test, votes, counted.checks, counted.left_out, test.simulated or counted.simulated)
