"""The paragraph for a paper's methods section. It states only what the project knows."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from sorilab.listening.analysis.listings import decimal
from sorilab.listening.analysis.results import Results
from sorilab.listening.analysis.screening import rules
from sorilab.listening.analysis.stored import Ballot
from sorilab.listening.analysis.votes import PAIRED_METHODS
from sorilab.wording import counted
from sorilab_projects.records.base import SOFTWARE_VERSION
from sorilab_projects.records.listening import ListeningTest, Method, Scale

MOST_NAMED = 12
PROCEDURES: dict[Method, str] = {
    "mos": "an absolute category rating (MOS) test that follows ITU-T P.800",
    "dmos": "a degradation category rating (DMOS) test that follows ITU-T P.800",
    "cmos": "a comparison category rating (CMOS) test that follows ITU-T P.800",
    "p835": "a test of signal, background and overall quality that follows ITU-T P.835",
    "mushra": "a MUSHRA test that follows ITU-R BS.1534-3",
    "ab": "an A/B preference test",
    "abx": "an ABX test",
}
CODINGS: dict[Method, str] = {
    "ab": "A vote counted +1 for the preferred system, −1 for the other and 0 for no preference.",
    "abx": "A right answer counted 1 and a wrong one 0, and the share right was tested against one half.",
    "cmos": "A positive score means that the first-named system was the better, whichever was played first.",
}


def methods_paragraph(ballot: Ballot, results: Results) -> str:
    test = ballot.test
    opening = [
        "These results are simulated, and say nothing about real listeners' opinions."
    ] * ballot.simulated
    run = _imported(ballot) if test.imported_from else _built(test)
    return " ".join([*opening, *run, *_panel(ballot, results), *_statistics(test, results)])


def _joined(parts: Sequence[str], word: str = "and") -> str:
    return f"{', '.join(parts[:-1])} {word} {parts[-1]}" if len(parts) > 1 else "".join(parts)


def _systems(test: ListeningTest) -> str:
    names = [system.name for system in test.systems]
    return counted(len(names), "system") + f" ({_joined(names)})" * (len(names) <= MOST_NAMED)


def _number(value: float) -> str:
    return f"{value:g}".replace("-", "−")


def _imported(ballot: Ballot) -> Iterator[str]:
    """How the sounds were made and played is not in a table of votes, so nothing is said of it."""
    test = ballot.test
    judged = "compared in pairs" if test.method in PAIRED_METHODS else "rated"
    scale = f", on a scale from {_number(test.low)} to {_number(test.high)}" * (
        test.method not in ("ab", "abx")
    )
    yield f"Listeners {judged} {_systems(test)} on {counted(len(ballot.votes.item.names), 'item')}{scale}."
    yield f"The votes were collected elsewhere and imported from {test.imported_from}."


def _built(test: ListeningTest) -> Iterator[str]:
    design = test.design
    yield f"We compared {_systems(test)} in {PROCEDURES[test.method]}."
    yield from map(_question, test.wording.scales)
    if reference := [system.name for system in test.systems if system.role == "reference"]:
        yield f"The reference was {reference[0]}{', also hidden among the systems' * (test.method == 'mushra')}."
    talkers = {sentence.talker: sentence.sex for sentence in test.sentences if sentence.talker}
    sexes = Counter(talkers.values())
    spoken = f" by {counted(len(talkers), 'talker')}" * all(sentence.talker for sentence in test.sentences)
    if spoken and "not recorded" not in sexes:
        spoken += f" ({', '.join(f'{number} {sex}' for sex, number in sorted(sexes.items()))})"
    length_s = np.mean([sentence.duration_s for sentence in test.sentences])
    yield f"The material was {counted(len(test.sentences), 'sentence')}{spoken}, {length_s:.1f} s long on average."
    if test.conditions:
        noises = list(dict.fromkeys(condition.noise for condition in test.conditions))
        snrs = [_number(snr_db) for snr_db in sorted({condition.snr_db for condition in test.conditions})]
        yield f"Noise ({_joined(noises)}) was added at {_joined(snrs)} dB SNR, relative to the active speech level."
    yield (
        f"The stimuli were sampled at {test.rate_hz / 1000:g} kHz, aligned in time, and set to an active speech "
        f"level of {decimal(test.level_dbov, 1).removesuffix('.0')} dBov as in ITU-T P.56."
    )
    share = f"one of {test.blocks} Latin-square blocks" if test.blocks > 1 else "every stimulus"
    extras = [
        counted(number, name)
        for number, name in (
            (design.practice, "unscored practice trial"),
            (design.repeats, "repeated trial"),
            (design.checks, "attention check"),
        )
        if number
    ]
    yield (
        f"Each listener was given {share}, blind and in a balanced random order (seed {design.seed})"
        f"{f', with {_joined(extras)}' * bool(extras)}."
    )


def _question(scale: Scale) -> str:
    ends = [f"“{scale.labels[score]}”" for score in sorted(scale.labels)]
    answers = f"{len(ends)} labels from {ends[0]} to {ends[-1]}" if len(ends) > 3 else _joined(ends, "or")
    return f"Listeners were asked “{scale.question}”, with {'the answers ' * (len(ends) <= 3)}{answers}."


def _panel(ballot: Ballot, results: Results) -> Iterator[str]:
    listeners, votes = results.listeners, ballot.votes
    yield f"In all, {counted(len(listeners), 'listener')} cast {counted(len(votes), 'vote')}."
    excluded = sum(bool(one.excluded) for one in listeners)
    stated = rules(ballot.test)
    if stated and results.screened:
        when = "" if ballot.test.imported_from else ", fixed before the test,"
        yield f"The screening rules{when} excluded listeners who {_joined(stated, 'or who')}."
    if not votes.valid.all() and results.screened:
        yield f"We left out {counted(int((~votes.valid).sum()), 'vote')} that the file marks as invalid or practice."
    if excluded and results.screened:
        each = " on each question" * (len(results.questions) > 1)
        yield f"That left {counted(len(listeners) - excluded, 'listener')} and {counted(results.votes, 'vote')}{each}."
    else:
        yield (
            "No listener was excluded."
            if results.screened or not excluded
            else "These results exclude nobody."
        )


def _statistics(test: ListeningTest, results: Results) -> Iterator[str]:
    if test.method in CODINGS:
        yield CODINGS[test.method]
    if results.repeats:
        yield "A listener's repeated votes on one clip were averaged."
    yield (
        "The 95 % confidence intervals treat both listeners and sentences as random effects, estimated by the "
        "method of moments, with Satterthwaite's degrees of freedom."
    )
    if tested := sum(pair.p is not None for pair in results.pairs):
        correction = f", with Holm's correction over {tested:,} pairs" * (tested > 1)
        yield f"Systems were compared by two-sided t-tests under the same model, at the 5 % level{correction}."
    if results.bradley_terry:
        yield "Bradley-Terry scores were fitted by maximum likelihood, counting a tie as half a win for each side."
    yield f"The {'analysis' if test.imported_from else 'test and its analysis'} used Sorilab {SOFTWARE_VERSION}."
