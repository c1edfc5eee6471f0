"""The votes of a built test that count, in long form, with the blinding undone."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from sorilab.listening.blocks import NO_NOISE, reference_of
from sorilab.listening.tests import Sat, listener_names, sittings
from sorilab_projects import Project
from sorilab_projects.records.listening import ListeningTest, Stimulus, Trial, Vote


class CountedVote(NamedTuple):
    """One vote, the same in every method.

    Attributes:
        item: The sentence.
        versus: The other system of a pair. In CMOS it is the reference, and a null pair has it twice.
        question: `signal`, `background` or `overall` in P.835, else empty.
        score: As given, except that CMOS and A/B are positive where `system` was the better whichever
            came first, and ABX is 1 for a right answer and 0 for a wrong one.
        noise: The trial's noise; empty, with an SNR of NaN, if none of its sounds has any.
        stimulus: The id of the sound of `system`.
        trial: Counts the listener's trials from 1, practice included.
        repeat: Whether the listener had had this trial before.
    """

    listener: str
    item: str
    talker: str
    system: str
    versus: str
    question: str
    score: int
    noise: str
    snr_db: float
    stimulus: str
    trial: int
    response_s: float
    replays: int
    underrun: bool
    repeat: bool


@dataclass
class Counted:
    """The votes that count, and an account of the others.

    Attributes:
        checks: For each listener who had attention checks, how many they failed and how many they had.
        left_out: Numbers of votes, by `practice`, `attention check`, `pilot` and `another version`.
        simulated: Whether a program cast any of the votes that count.
    """

    rows: list[CountedVote] = field(default_factory=list)
    checks: dict[str, tuple[int, int]] = field(default_factory=dict)
    left_out: Counter[str] = field(default_factory=Counter)
    simulated: bool = False


def counted_votes(project: Project, test: ListeningTest) -> Counted:
    """The votes for exactly this version of the test. Those of a listener who stopped early count too."""
    counted, sats = Counted(), sittings(project, test.key)
    names = listener_names(sat.record for sat in sats)
    stimuli = {row.id: row for row in project.rows(test, "stimuli", Stimulus)}
    for sat in filter(lambda sat: sat.votes, sats):
        if sat.record.pilot or sat.record.version != test.id:
            counted.left_out["pilot" if sat.record.pilot else "another version"] += len(sat.votes)
            continue
        listener = names[sat.record.key]
        counted.simulated |= sat.record.simulated_listener
        if passed := list(_checks_passed(sat)):
            counted.checks[listener] = passed.count(False), len(passed)
        for vote in sat.votes:
            trial = sat.trials[vote.trial]
            if trial.purpose in ("practice", "check"):
                counted.left_out["practice" if trial.purpose == "practice" else "attention check"] += 1
            else:
                counted.rows.append(_unblinded(test, stimuli, listener, trial, vote))
    return counted


def _checks_passed(sat: Sat) -> Iterator[bool]:
    for vote in sat.votes:
        trial = sat.trials[vote.trial]
        if trial.purpose == "check" and vote.question + 1 == len(trial.scales.split()):
            yield str(vote.score) in trial.passing.split()


def _unblinded(
    test: ListeningTest, stimuli: dict[str, Stimulus], listener: str, trial: Trial, vote: Vote
) -> CountedVote:
    clips = [stimuli[clip] for clip in trial.clips.split()]
    judged, versus, score = clips[vote.question if test.method == "mushra" else 0], "", vote.score
    if test.method in ("ab", "abx", "cmos"):
        # A pair is always named in one order, whichever way round it was played.
        names, reference = [system.name for system in test.systems], reference_of(test)
        first, second = ((clip.system == reference, names.index(clip.system)) for clip in clips)
        judged, other = clips if first < second else clips[::-1]
        versus, score = other.system, -score if first < second else score
    if test.method == "abx":
        score = int(clips[vote.score > 0].id == trial.reference)
    index = max(clip.condition for clip in (*clips, stimuli.get(trial.reference, judged)))
    condition = None if index == NO_NOISE else test.conditions[index]
    sentence = test.sentences[judged.sentence]
    return CountedVote(
        listener=listener,
        item=sentence.name,
        talker=sentence.talker,
        system=judged.system,
        versus=versus,
        question=test.wording.scales[int(trial.scales.split()[vote.question])].name,
        score=score,
        noise=condition.noise if condition else "",
        snr_db=condition.snr_db if condition else math.nan,
        stimulus=judged.id,
        trial=vote.trial + 1,
        response_s=vote.response_s,
        replays=vote.replays,
        underrun=vote.underruns > 0,
        repeat=trial.purpose == "repeat",
    )
