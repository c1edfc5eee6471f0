"""Which recordings a test may use, and a default choice that is balanced over talkers and sexes."""

from collections.abc import Mapping, Sequence

import numpy as np

from sorilab.corpus.subjects import by_consent
from sorilab.corpus.turns import in_turns
from sorilab.listening.systems import stored_models
from sorilab.training.discovery import built_in_models, list_methods
from sorilab.training.shipped import heard_by_built_in, rests_on_built_in
from sorilab.training.splits import fingerprints
from sorilab_projects import Project
from sorilab_projects.records.listening import System
from sorilab_projects.records.recordings import Recording
from sorilab_projects.records.subjects import Subject

SHORTEST_S, LONGEST_S = 0.3, 60.0
USUAL_S = (1.5, 12.0)


def speech_recordings(project: Project) -> list[Recording]:
    return [one for one in project.current(Recording) if one.kind == "speech" and one.columns("microphone")]


def barred(project: Project, recordings: Sequence[Recording], systems: Sequence[System]) -> dict[str, str]:
    """By key, why each recording that may not be in a test may not.

    A second import of a training file, or another take of the talker's sentence, counts as trained on.
    """
    reasons = {
        recording.key: f"shorter than {SHORTEST_S:g} s or longer than {LONGEST_S:g} s"
        for recording in recordings
        if not SHORTEST_S <= recording.duration_s <= LONGEST_S
    }
    models = stored_models(project, systems)
    shipped = any(one.kind == "model" and one.source in built_in_models() for one in systems)
    if shipped or any(map(rests_on_built_in, models)):
        reasons |= {one.key: "a built-in model was trained on them" for one in heard_by_built_in(recordings)}
    for model in models:
        keys, prints = set(model.trained_on), set(model.fingerprints)
        said = {
            (one.subject, one.text) for one in project.versions(Recording) if one.key in keys and one.text
        }
        method = list_methods().methods.get(model.method)
        for one in recordings:
            if method and method.takes == "doppler" and not one.columns("ultrasonic"):
                reasons[one.key] = f"“{model.name}” needs ultrasonic channels"
            elif (
                one.key in keys
                or (one.subject, one.text) in said
                or prints & fingerprints([one], ["sentence"])
            ):
                reasons[one.key] = f"“{model.name}” was trained on them"
    refused = by_consent(project, recordings, "listening").refused
    return reasons | {recording.key: "the talker refused consent" for recording in refused}


def balanced_choice(
    recordings: Sequence[Recording], subjects: Mapping[str, Subject], count: int, seed: int
) -> list[Recording]:
    """Sexes take turns, and within each the talkers. Flagged and retaken takes are never chosen.

    Recordings of the test split come first, and of a talker's those of a usual length. Simulated ones,
    which would mark the whole test as simulated, are chosen only where there is no real one.
    """
    retaken = {one.take.retake_of for one in recordings if one.take}
    sound = sorted((one for one in recordings if not one.flags and one.key not in retaken), key=_by_content)
    sound = [one for one in sound if not one.simulated] or sound
    sound = [sound[index] for index in np.random.default_rng(seed).permutation(len(sound))]
    sound.sort(key=lambda one: not USUAL_S[0] <= one.duration_s <= USUAL_S[1])
    chosen: list[Recording] = []
    for held_out in (True, False):
        by_talker = in_turns((one.subject, one) for one in sound if (one.split == "test") == held_out)
        sexes = (
            subjects[one.subject].sex if one.subject and one.subject in subjects else "" for one in by_talker
        )
        chosen += in_turns(zip(sexes, by_talker, strict=True))
    return sorted(chosen[:count], key=_by_content)


def _by_content(recording: Recording) -> tuple[str, str]:
    """An order that, unlike ids, is the same in every project with these recordings."""
    return recording.name, recording.digest
