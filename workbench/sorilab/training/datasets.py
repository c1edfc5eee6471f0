"""Choosing what a model learns from, and saying what is missing or left out before it starts."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from sorilab.corpus.lookup import each_named, normal
from sorilab.corpus.subjects import by_consent, subjects_by_key
from sorilab.dsp.noises import BUILT_IN_NOISES
from sorilab.labelling.versions import speech_versions
from sorilab.training.contract import AnyMethod, Settings
from sorilab.training.splits import Split, split_noise, split_speech
from sorilab.wording import counted, duration
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.labels import Labels
from sorilab_projects.records.models import Selection, Sides
from sorilab_projects.records.recordings import Recording
from sorilab_projects.records.sessions import Session
from sorilab_projects.records.subjects import Subject


class NoLabelsError(SorilabError):
    """What is missing is speech labels."""


class Dataset(NamedTuple):
    """A split, with the exact versions behind its training and validation sides, and what it left out."""

    sides: Sides
    speech: Split
    noise: Split
    labels: list[Labels]
    notes: list[str]

    @property
    def seen(self) -> list[Recording]:
        return self.speech.train + self.speech.validation + self.noise.train + self.noise.validation

    def summary(self) -> list[str]:
        """A line for each side."""
        lines = []
        for title, speech, noises in (
            ("Training", self.speech.train, self.noise.train),
            ("Validation", self.speech.validation, self.noise.validation),
            ("Test", self.speech.test, self.noise.test),
        ):
            parts = [
                duration(sum(recording.duration_s for recording in speech)),
                counted(len({recording.subject for recording in speech}), "speaker"),
                *([counted(len(noises), "noise")] if noises else []),
            ]
            lines.append(f"{title}: {', '.join(parts) if speech else 'no speech'}")
        return lines


class Sieve:
    """Narrows recordings down step by step, with a note for each reason that left some out."""

    def __init__(self, recordings: Iterable[Recording]) -> None:
        # In an order that ids have no part in, so that the same data gives the same model anywhere.
        self.kept = sorted(recordings, key=lambda recording: (recording.digest, recording.split != "test"))
        self.notes: list[str] = []

    def keep(self, wanted: Callable[[Recording], object], reason: str = "") -> None:
        before, self.kept = len(self.kept), list(filter(wanted, self.kept))
        if reason and len(self.kept) < before:
            self.notes.append(f"Left out {counted(before - len(self.kept), 'recording')}: {reason}.")

    def of_kind(self, kind: str) -> list[Recording]:
        return [recording for recording in self.kept if recording.kind == kind]

    def keep_usable(self, project: Project, takes: str, *, flagged: bool = False) -> None:
        """Applies the rules that hold for training and testing alike."""
        refused = {recording.key for recording in by_consent(project, self.kept, "training").refused}
        self.keep(lambda one: one.key not in refused, "the subject refused training")
        self.keep(lambda one: flagged or not one.flags, "flagged")
        self.keep(lambda one: one.samples and one.columns("microphone"), "no microphone signal")
        first = {recording.digest: recording.key for recording in reversed(self.kept)}
        self.keep(lambda one: first[one.digest] == one.key, "the same sound as another")
        if takes == "doppler":
            self.keep(lambda one: one.kind == "noise" or one.columns("ultrasonic"), "no ultrasonic channels")


def choose_dataset(project: Project, method: AnyMethod, settings: Settings, selection: Selection) -> Dataset:
    """Splits the selected recordings, or raises with what is missing."""
    needs = method.needs(settings)
    sieve = Sieve(project.current(Recording))
    if not sieve.of_kind("speech"):
        raise SorilabError("The project has no speech to train on. Import or record some first.")
    sieve.keep(_selected(project, selection))
    sieve.keep_usable(project, method.takes, flagged=selection.flagged)
    sieve.keep(
        lambda one: one.kind == "noise" or one.rate_hz >= needs.lowest_rate_hz,
        f"{method.name} needs speech sampled at {needs.lowest_rate_hz:,} Hz or more",
    )
    labels = {
        key: version
        for key, version in speech_versions(project).items()
        if selection.labelled_by == "anyone" or (version.by_person and version.accepted)
    }
    labelled_only = needs.labels or selection.labelled_by == "people"
    names = {key: subject.name for key, subject in subjects_by_key(project).items()}
    # Every subject of a Doppler corpus reads the same list, and a model would learn its sentences by heart.
    split_by = "sentence" if method.takes == "doppler" else selection.split_by

    def split(recordings: list[Recording]) -> Split:
        return split_speech(recordings, names, split_by, lambda one: not labelled_only or one.key in labels)

    # A practice session would otherwise get into every later model, and mark all its figures as simulated.
    real = [one for one in sieve.of_kind("speech") if not one.simulated]
    named = selection.subjects or selection.sessions or selection.recordings
    if not named and len(real) < len(sieve.of_kind("speech")) and split(real).validation:
        sieve.keep(
            lambda one: one.kind == "noise" or not one.simulated, "simulated, and there is real speech"
        )
    usable = sieve.of_kind("speech")
    speech = split(usable)
    unlabelled = [one for one in usable if labelled_only and one.key not in labels]
    notes = sieve.notes + _split_notes(project, usable, unlabelled, speech)
    if not speech.validation:
        raise (NoLabelsError if unlabelled else SorilabError)(
            " ".join([_lack(usable, unlabelled, selection, method.takes), *notes])
        )
    mixes = method.takes in ("noisy speech", "doppler")
    recorded, built_in = _noises(sieve.of_kind("noise"), selection.noises) if mixes else ([], ())
    noise = split_noise(recorded)
    if mixes and not noise.train and not built_in:
        raise SorilabError("The chosen noises are all on the test side. Choose others, or a built-in one.")
    used = [labels[one.key] for one in speech.train + speech.validation if one.key in labels]
    sides = Sides(
        train=_keys(speech.train + noise.train),
        validation=_keys(speech.validation + noise.validation),
        test=_keys(speech.test + noise.test),
        split_by=speech.by,
        built_in_noises=built_in,
        labels={version.recording: version.id for version in used},
    )
    return Dataset(sides, speech, noise, used, notes)


def noises_called(word: str, recordings: Sequence[Recording]) -> list[Recording]:
    """The noise recordings that have this category, name or id."""
    wanted = normal(word).casefold()
    return [one for one in recordings if wanted in (one.category.casefold(), one.name.casefold(), one.key)]


def _noises(recordings: list[Recording], words: Sequence[str]) -> tuple[list[Recording], tuple[str, ...]]:
    if not words:
        return recordings, BUILT_IN_NOISES
    built_in = tuple(name for name in BUILT_IN_NOISES if name in map(str.casefold, words))
    chosen = set()
    for word in words:
        if not (found := noises_called(word, recordings)) and word.casefold() not in built_in:
            raise SorilabError(f"No usable noise recording, category or built-in noise is called “{word}”.")
        chosen |= set(_keys(found))
    return [one for one in recordings if one.key in chosen], built_in


def _selected(project: Project, selection: Selection) -> Callable[[Recording], bool]:
    subjects = {subject.key for subject in each_named(project, Subject, selection.subjects)}
    sessions = {session.key for session in each_named(project, Session, selection.sessions)}
    recordings = set(_keys(each_named(project, Recording, selection.recordings)))
    return lambda one: (
        one.kind == "noise"
        or (
            (not subjects or one.subject in subjects)
            and (not sessions or (one.take is not None and one.take.session in sessions))
            and (not recordings or one.key in recordings)
        )
    )


def _split_notes(
    project: Project, usable: list[Recording], unlabelled: list[Recording], speech: Split
) -> list[str]:
    seen = speech.train + speech.validation
    placed = set(_keys(seen + speech.test))
    waiting = len(set(_keys(unlabelled)) - placed)
    notes = []
    if waiting and seen:
        notes.append(f"Left out {counted(waiting, 'recording')}: not labelled, or in conflict.")
    if leaking := len(usable) - len(placed) - waiting:
        notes.append(f"Left out {counted(leaking, 'recording')}: the test side has the same {speech.by}.")
    if unasked := by_consent(project, seen, "training").not_recorded:
        notes.append(f"Consent to training is not recorded for {counted(len(unasked), 'recording')}.")
    if speech.validation and not speech.test:
        notes.append("Nothing is held out for testing. To evaluate, import other speech as the test side.")
    return notes


def _lack(usable: list[Recording], unlabelled: list[Recording], selection: Selection, takes: str) -> str:
    if unlabelled and selection.labelled_by == "people":
        return "Too few takes have labels that a person has finished. Accept two or more on the Label screen."
    if unlabelled:
        return "This needs speech labels. Press Detect speech (Label screen), or run `sorilab labels detect`."
    if not usable and takes == "doppler":
        return (
            "This needs takes with ultrasonic channels. Record some, or import them with their channel map."
        )
    if usable and all(recording.split == "test" for recording in usable):
        return "All the speech is on the test side. Import some for training."
    return "Training needs usable speech of at least two speakers or two sentences, one to validate on."


def _keys(recordings: Iterable[Recording]) -> tuple[str, ...]:
    return tuple(recording.key for recording in recordings)
