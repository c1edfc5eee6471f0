"""Which listeners a test's own rules exclude, and why."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from sorilab.factors import Mask, joint_codes, means_by
from sorilab.listening.analysis.listeners import MIN_VOTES, habits
from sorilab.listening.analysis.votes import VoteTable
from sorilab_projects.records.listening import ListeningTest, Role

MUSHRA_TOP = 90
MUSHRA_ITEM_SHARE = 0.15
MUSHRA_MISLED_SHARE = 0.25

Checks = Mapping[str, tuple[int, int]]
"""By listener, how many attention checks they failed, and how many they met."""


@dataclass(frozen=True)
class Listener:
    """One listener's habits, on the test's scale. A habit is None where their votes cannot show it.

    Attributes:
        listener: Their code.
        votes: How many votes they cast.
        bias: How much higher they vote than the panel. A choice between two clips has none.
        inconsistency: The standard deviation of their votes around quality plus bias.
        correlation: With the mean of the other listeners, clip by clip.
        excluded: Why their votes do not count; empty if they do.
    """

    listener: str
    votes: int
    bias: float | None
    inconsistency: float | None
    correlation: float | None
    excluded: str


def rules(test: ListeningTest) -> list[str]:
    """The rules that apply to a test, each completing "who …"."""
    screening, items = test.screening, f"on more than {100 * MUSHRA_ITEM_SHARE:g} % of the items"
    stated = {
        f"rated the hidden reference under {MUSHRA_TOP} {items}": (
            screening.hidden_reference and _in_role(test, "reference")
        ),
        f"rated the 7 kHz anchor over {MUSHRA_TOP} {items} (not counting items where more than "
        f"{100 * MUSHRA_MISLED_SHARE:g} % of the listeners did)": (
            screening.mid_anchor and _in_role(test, "anchor_7000")
        ),
        f"failed more than {100 * screening.failed_checks:.3g} % of the attention checks": (
            test.design.checks and screening.failed_checks < 1
        ),
        f"correlated less than {screening.correlation:g} with the other listeners, given at least "
        f"{MIN_VOTES} votes": screening.correlation,
    }
    return [rule for rule, applies in stated.items() if applies]


def screen(votes: VoteTable, test: ListeningTest, checks: Checks) -> list[Listener]:
    """Judges everyone on all their valid votes, so that all questions exclude the same people."""
    cast = np.bincount(votes.listener.codes, minlength=len(votes.listener.names))
    votes = votes[votes.valid]
    reasons = defaultdict(list)
    for code, reason in _mushra_faults(votes, test):
        reasons[code].append(reason)
    found, valid, listeners = habits(votes), np.bincount(votes.listener.codes, minlength=len(cast)), []
    for code, name in enumerate(votes.listener.names):
        bias, inconsistency, correlation = (None if math.isnan(x[code]) else float(x[code]) for x in found)
        failed, met = checks.get(name, (0, 0))
        if failed > test.screening.failed_checks * met:
            reasons[code].append(f"failed {failed} of {met} attention checks")
        least = test.screening.correlation
        if least and inconsistency is not None and correlation is not None and correlation < least:
            reasons[code].append(f"correlates {correlation:.2f} with the others, under {least:g}")
        if least and inconsistency is not None and np.ptp(votes.score[votes.listener.codes == code]) == 0:
            reasons[code].append("always gave the same vote")
        if not valid[code]:
            reasons[code].append("the imported table marks all their votes as invalid")
        if test.method in ("ab", "abx"):
            bias = None
        if cast[code]:
            reason = "; ".join(reasons[code])
            listeners.append(Listener(name, int(cast[code]), bias, inconsistency, correlation, reason))
    return listeners


def votes_that_count(votes: VoteTable, listeners: list[Listener]) -> Mask:
    """Which votes count."""
    return votes.valid & ~votes.listener.among(*(one.listener for one in listeners if one.excluded))


def _in_role(test: ListeningTest, role: Role) -> list[str]:
    return [system.name for system in test.systems if system.role == role and test.method == "mushra"]


def _mushra_faults(votes: VoteTable, test: ListeningTest) -> Iterator[tuple[int, str]]:
    """The two rules of BS.1534-3. An item is one trial: a sentence under one noise and SNR."""
    roles: dict[Role, bool] = {
        "reference": test.screening.hidden_reference,
        "anchor_7000": test.screening.mid_anchor,
    }
    for role, applies in roles.items():
        if not applies or not (own := votes[votes.system.among(*_in_role(test, role))]):
            continue
        rows, score = own.cell_rows, own.cell_scores
        listener = own.listener.codes[rows]
        if role == "reference":
            wrong, deed = score < MUSHRA_TOP, f"rated the hidden reference under {MUSHRA_TOP}"
        else:
            wrong, deed = score > MUSHRA_TOP, f"rated the 7 kHz anchor over {MUSHRA_TOP}"
            item = joint_codes(own.item.codes, own.condition)[rows]
            fair = means_by(wrong, item)[item] <= MUSHRA_MISLED_SHARE
            listener, wrong = listener[fair], wrong[fair]
        for code in np.flatnonzero(means_by(wrong, listener) > MUSHRA_ITEM_SHARE).tolist():
            theirs = wrong[listener == code]
            yield code, f"{deed} on {theirs.sum()} of {len(theirs)} items"
