"""The paragraph for a paper's methods section. It states only what the project knows."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from sorilab.listening.analysis.listings import number
from sorilab.listening.analysis.results import Results
from sorilab.listening.analysis.screening import rules
from sorilab.listening.analysis.stored import Ballot
from sorilab.listening.analysis.votes import PAIRED_METHODS
from sorilab.listening.blocks import reference_of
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


def _imported(ballot: Ballot) -> Iterator[str]:
    """How the sounds were made and played is not in a table of votes, so nothing is said of it."""
    test, items = ballot.test, counted(len(ballot.votes.item.names), "item")
    pairs = " in pairs" if test.method in PAIRED_METHODS else ""
    scale = f", on a scale from {number(test.low)} to {number(test.high)}"
    yield f"Listeners judged {_systems(test)}{pairs} on {items}{scale * (test.method not in ('ab', 'abx'))}."
    yield f"The votes were collected elsewhere and imported from {test.imported_from}."


def _built(test: ListeningTest) -> Iterator[str]:
    design = test.design
    yield f"We compared {_systems(test)} in {PROCEDURES[test.method]}."
    yield from map(_question, test.wording.scales)
    if reference := reference_of(test):
        hidden = ", which was also hidden among the systems" if test.method == "mushra" else ""
        yield f"The reference was {reference}{hidden}."
    yield from _material(test)
    share = f"one of {test.blocks} Latin-square blocks" if test.blocks > 1 else "every stimulus"
    trials = {
        "unscored practice trial": design.practice,
        "repeated trial": design.repeats,
        "attention check": design.checks,
    }
    extras = _joined([counted(count, name) for name, count in trials.items() if count])
    order = f"blind and in a balanced random order (seed {design.seed})"
    yield f"Each listener was given {share}, {order}{extras and f', with {extras}'}."


def _material(test: ListeningTest) -> Iterator[str]:
    talkers = {sentence.talker: sentence.sex for sentence in test.sentences}
    sexes = Counter(talkers.values())
    material = counted(len(test.sentences), "sentence")
    if "" not in talkers:
        material += f" by {counted(len(talkers), 'talker')}"
        if "not recorded" not in sexes:
            material += f" ({', '.join(f'{count} {sex}' for sex, count in sorted(sexes.items()))})"
    length_s = np.mean([sentence.duration_s for sentence in test.sentences])
    yield f"The material was {material}, {length_s:.1f} s long on average."
    if test.conditions:
        noises = _joined(list(dict.fromkeys(condition.noise for condition in test.conditions)))
        snrs = _joined([number(snr_db) for snr_db in sorted({one.snr_db for one in test.conditions})])
        yield f"Noise ({noises}) was added at {snrs} dB SNR, relative to the active speech level."
    yield (
        f"The stimuli were sampled at {test.rate_hz / 1000:g} kHz, aligned in time, and set to an active "
        f"speech level of {number(round(test.level_dbov, 1))} dBov as in ITU-T P.56."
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
    if not results.screened:
        yield "No screening was applied to these results."
        return
    if stated:
        when = "" if ballot.test.imported_from else ", fixed before the test,"
        yield f"The screening rules{when} were to exclude listeners who {_joined(stated, 'or who')}."
    if invalid := int((~votes.valid).sum()):
        yield f"We left out {counted(invalid, 'vote')} that the file marks as invalid or as practice."
    kept = f"{counted(len(listeners) - excluded, 'listener')} and {counted(results.votes, 'vote')}"
    each = f" on the question “{results.question}”" if len(results.questions) > 1 else ""
    yield f"That left {kept}{each}." if excluded else "No listener was excluded."


def _statistics(test: ListeningTest, results: Results) -> Iterator[str]:
    if test.method in CODINGS:
        yield CODINGS[test.method]
    if results.repeats:
        yield "A listener's repeated votes on one clip were averaged."
    several = {
        "listeners": any(mean.listeners > 1 for mean in results.systems),
        "sentences": any(mean.items > 1 for mean in results.systems),
    }
    if factors := _joined([name for name, varies in several.items() if varies]):
        yield (
            f"The 95 % confidence intervals treat {factors} as random effects, estimated by the method of "
            "moments, with Satterthwaite's degrees of freedom."
        )
    if tested := sum(pair.p is not None for pair in results.pairs):
        correction = f", with Holm's correction over {tested:,} pairs" if tested > 1 else ""
        yield f"Systems were compared by two-sided t-tests under the same model, at 5 %{correction}."
    if results.bradley_terry:
        yield "Bradley-Terry scores were fitted by maximum likelihood, with a tie as half a win for each."
    work = "analysis" if test.imported_from else "test and its analysis"
    yield f"The {work} used Sorilab {SOFTWARE_VERSION}."
