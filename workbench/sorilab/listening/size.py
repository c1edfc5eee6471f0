"""What a test asks of each listener, and what it can show."""

import math
from collections import Counter
from dataclasses import dataclass

from sorilab.listening.analysis.power import detectable_difference
from sorilab.listening.blocks import treatments
from sorilab.listening.methods import METHODS
from sorilab.listening.plan import longest_sitting_s, plan
from sorilab.wording import counted
from sorilab_projects.records.listening import ListeningTest

# A vote on a pair is itself a difference, taken here to have a deviation of 1. The power calculation
# gives the difference between two ratings that deviation on a scale of this length.
PAIR_SPAN = 4.7


@dataclass(frozen=True)
class Size:
    """An estimate, made before anyone has listened.

    Attributes:
        trials: The trials of a sitting, practice included.
        sitting_s: The length of the longest sitting.
        detectable: The difference that is found four times in five: in points of the scale, or for A/B
            and ABX as a share above one half. Infinite if the test is too small to show any.
        summary: The same in words.
    """

    trials: int
    sitting_s: float
    detectable: float
    summary: str


def size_of(test: ListeningTest) -> Size:
    trials, sitting_s, detectable = len(plan(test, 0)), longest_sitting_s(test), _detectable(test)
    if math.isinf(detectable):
        power = "cannot show any difference on this much material"
    elif METHODS[test.method].compares == "pairs":
        what = "preference" if test.method == "ab" else "share of right answers"
        power = f"can detect a {what} of about {0.5 + detectable:.0%}"
    else:
        power = (
            f"can detect a difference of about {detectable:.{1 if test.method == 'mushra' else 2}f} points"
        )
    length = f"{counted(trials, 'trial')} and takes about {counted(math.ceil(sitting_s / 60), 'minute')}"
    blocks = f", in one of {test.blocks} Latin-square blocks" if test.blocks > 1 else ""
    summary = f"A sitting has {length}{blocks}. {counted(test.design.listeners, 'listener')} {power}."
    return Size(trials, sitting_s, detectable, summary)


def _detectable(test: ListeningTest) -> float:
    """For the systems that are heard most, which in noise are the ones that the test is about."""
    listeners, sentences = test.design.listeners, len(test.sentences)
    groups = Counter(treatment.systems for treatment in treatments(test))
    votes = listeners * sentences * max(groups.values()) / test.blocks
    if test.method in ("ab", "abx", "cmos"):
        difference = detectable_difference(listeners, sentences, PAIR_SPAN, votes, len(groups))
        # Votes of ±1 with a mean of d are a share d / 2 above one half.
        difference, largest = (difference, test.high) if test.method == "cmos" else (difference / 2, 0.5)
    else:
        largest, pairs = test.high - test.low, math.comb(len(test.systems), 2)
        difference = detectable_difference(listeners, sentences, largest, votes, pairs)
    return difference if difference < largest else math.inf
