"""A design worked out against a project, before anything is rendered: the test and its flaws."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sorilab.corpus.lookup import each_named
from sorilab.corpus.subjects import subjects_by_key
from sorilab.corpus.voice import AUDIBLE_RATE_HZ
from sorilab.dsp.telephone import NARROW_HZ
from sorilab.listening.blocks import treatments
from sorilab.listening.flaws import flaws
from sorilab.listening.folders import Folder
from sorilab.listening.methods import METHODS
from sorilab.listening.plan import in_blocks
from sorilab.listening.sentences import balanced_choice, barred, speech_recordings
from sorilab.listening.systems import chosen_conditions, chosen_systems, stored_models, with_anchors
from sorilab.listening.wording import check_wording, default_wording
from sorilab.wording import counted, distinct
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.listening import Condition, Design, ListeningTest, Sentence, System, Wording
from sorilab_projects.records.recordings import Recording

MOST_CELLS = 20_000
NOISE_UNUSED = "No system takes noisy speech, so no noise is used."


@dataclass(frozen=True)
class Outline:
    """The test that a design would give, not yet stored, with what its builder should know."""

    test: ListeningTest
    notes: list[str]


def outline_test(project: Project, design: Design, wording: Wording | None = None) -> Outline:
    """Reads no sound, so it is quick enough to follow a form."""
    rules, notes = METHODS[design.method], list[str]()
    wording = wording or default_wording(design)
    check_wording(wording, design)
    if design.method == "mushra" and design.checks:
        notes.append("MUSHRA has no attention checks: its hidden reference does their work.")
    if design.practice is None:
        design = design.replace(practice=1 if design.method == "mushra" else 3)
    design = design.replace(checks=0 if design.method == "mushra" else design.checks)
    conditions, systems = chosen_conditions(project, design), chosen_systems(project, design)
    models = stored_models(project, systems)
    systems, recordings = _systems_and_sentences(project, design, systems, conditions, notes)
    rate_hz = design.rate_hz or min(max(one.rate_hz for one in recordings), AUDIBLE_RATE_HZ)
    lowest_hz = min(rate_hz, *(one.rate_hz for one in recordings))
    if lowest_hz <= NARROW_HZ and (extending := [one for one in systems if one.channel and one.source]):
        raise SorilabError(
            f"“{extending[0].name}” adds the band above 4 kHz, which a test or a sentence at "
            f"{lowest_hz:,} Hz does not have. Choose wide-band sentences."
        )
    if not any(system.in_noise for system in systems):
        conditions = []
        notes += [NOISE_UNUSED] * bool(design.noises)
    test = ListeningTest(
        name="",
        method=design.method,
        systems=tuple(with_anchors(project, systems, rate_hz) if design.method == "mushra" else systems),
        low=rules.low,
        high=rules.high,
        screening=design.screening,
        design=design,
        wording=wording,
        sentences=_sentences(project, recordings),
        conditions=tuple(conditions),
        rate_hz=rate_hz,
    )
    most = max(len(treatments(test)), len(conditions) * sum(system.in_noise for system in systems))
    if most * len(recordings) > MOST_CELLS:
        raise SorilabError(
            f"This test has {most * len(recordings):,} combinations of sentence, system and noise, and the "
            f"limit is {MOST_CELLS:,}. Use fewer."
        )
    test = in_blocks(test)
    return Outline(test, [*notes, *flaws(project, test, recordings, models)])


def _systems_and_sentences(
    project: Project,
    design: Design,
    systems: Sequence[System],
    conditions: Sequence[Condition],
    notes: list[str],
) -> tuple[list[System], list[Recording]]:
    """The two depend on each other: a folder limits the sentences, and its files say if it is in noise."""
    recordings = speech = speech_recordings(project)
    if design.sentences:
        recordings = list({one.key: one for one in each_named(project, Recording, design.sentences)}.values())
        keys = {one.key for one in speech}
        if wrong := [one.name for one in recordings if one.key not in keys]:
            raise SorilabError(f"“{wrong[0]}” is not speech from a microphone, so it cannot be a sentence.")
    reasons = barred(project, recordings, systems)
    notes += [f"Left out {counted(n, 'sentence')}: {why}." for why, n in Counter(reasons.values()).items()]
    recordings = [one for one in recordings if one.key not in reasons]
    settled, files = [], []
    for system in systems:
        if system.kind == "folder":
            folder = Folder(project, Path(system.source))
            in_noise = any(folder.matches(one, condition) for one in recordings for condition in conditions)
            system = system.replace(in_noise=in_noise)
            files += [(folder, condition) for condition in (conditions if in_noise else [None])]
        settled.append(system)
    if not design.sentences:
        matched = [one for one in recordings if all(folder.matches(one, at) for folder, at in files)]
        if recordings and not matched:
            lacking = next(folder for folder, at in files if not folder.matches(recordings[0], at))
            raise SorilabError(
                f"No sentence has all its files in {lacking.path}. Name each file like its recording, "
                f"such as “{recordings[0].name}.wav”, with the noise and SNR if it has any."
            )
        recordings = balanced_choice(matched, subjects_by_key(project), design.sentence_count, design.seed)
        if 0 < len(recordings) < design.sentence_count:
            notes.append(f"Only {counted(len(recordings), 'sentence')} can be used.")
    if not recordings:
        raise SorilabError(" ".join(["There is no sentence to use. Import or record more speech.", *notes]))
    for folder, condition in files:
        for recording in recordings:
            folder.file(recording, condition)
    return settled, recordings


def _sentences(project: Project, recordings: Sequence[Recording]) -> tuple[Sentence, ...]:
    subjects = subjects_by_key(project)
    keys = list(dict.fromkeys(one.subject for one in recordings if one.subject))
    talkers = dict(zip(keys, distinct(subjects[key].name for key in keys), strict=True))
    return tuple(
        Sentence(
            name=name,
            recording=one.id,
            talker=talkers[one.subject] if one.subject else "",
            sex=subjects[one.subject].sex if one.subject else "not recorded",
            duration_s=one.duration_s,
        )
        for name, one in zip(distinct(one.name for one in recordings), recordings, strict=True)
    )
