"""What must be said beside a test's figures, lest they be misread."""

from collections.abc import Iterator
from math import comb

import numpy as np

from sorilab.listening.analysis.bradley_terry import Strength
from sorilab.listening.analysis.comparison import Mean, Pair
from sorilab.listening.analysis.screening import Listener
from sorilab.listening.analysis.stored import Ballot
from sorilab.listening.analysis.votes import VoteTable
from sorilab.wording import counted, listed
from sorilab_projects.records.listening import ListeningTest

SIMULATED = "Simulated: these results come from simulated votes or stimuli."


def notes_on_votes(
    ballot: Ballot, votes: VoteTable, listeners: list[Listener], *, screened: bool
) -> Iterator[str]:
    """`votes` are those that count."""
    if ballot.simulated:
        yield SIMULATED
    if not votes:
        yield "Every vote is excluded." if ballot.votes else "No vote counts yet."
    if excluded := [one.listener for one in listeners if one.excluded]:
        fate = "Screening excludes" if screened else "These figures include, though screening excludes,"
        yield f"{fate} {len(excluded)} of {counted(len(listeners), 'listener')}: {listed(excluded)}."
    if invalid := int((~ballot.votes.valid).sum()):
        fate = "do not count" if screened else "are included"
        yield f"Votes that the imported file marks as invalid or as practice {fate}: {invalid:,}."
    if votes.repeats:
        cells = counted(int((np.bincount(votes.cell) > 1).sum()), "cell")
        yield f"Repeated votes: {votes.repeats:,}, in {cells} (one listener, one clip) that are averaged."
    if left_out := [f"{reason} ({count:,})" for reason, count in ballot.left_out.items() if count]:
        yield f"Votes that are not counted: {', '.join(left_out)}."
    if "underrun" in votes.details and (interrupted := int(votes.details["underrun"].astype(bool).sum())):
        yield f"Votes that count although their sound was interrupted: {interrupted:,}."


def notes_on_means(
    test: ListeningTest, means: list[Mean], pairs: list[Pair], ranked: list[Strength]
) -> Iterator[str]:
    rated = {mean.system for mean in means} | {pair.versus for pair in pairs}
    causes = {
        "No votes": [system.name for system in test.systems if means and system.name not in rated],
        "One listener and one sentence give no interval": [m.system for m in means if m.low is None],
        "With one listener, an interval holds for that listener alone, and no pair gets a verdict": [
            mean.system for mean in means if mean.listeners == 1 < mean.items
        ],
        "With one sentence, intervals and verdicts hold for that sentence alone": [
            mean.system for mean in means if mean.items == 1 < mean.listeners
        ],
        "All votes are equal, so the interval is the one that a single other vote would give": [
            mean.system for mean in means if mean.low is not None and mean.sd is not None and mean.sd < 1e-12
        ],
    }
    for cause, systems in causes.items():
        if systems:
            yield f"{cause}: {'all systems' if len(systems) == len(test.systems) > 1 else listed(systems)}."
    standing_reference = test.method == "cmos" and len({pair.versus for pair in pairs}) == 1
    if 0 < len(pairs) < comb(len(rated), 2) and not standing_reference:
        yield "Not all systems met each other, so their means depend on their opponents. Go by the pairs."
    if (groups := len({one.group for one in ranked})) > 1:
        yield f"The systems form {groups} groups that never met. Scores compare only within a group."
    if any(one.smoothed for one in ranked):
        yield "Some systems never lost or never won, so Bradley-Terry adds a tie to their group's pairs."
