"""Pre-labelling: a detector's speech tier for the recordings that no person has labelled yet."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from sorilab.corpus.lookup import each_named
from sorilab.corpus.voice import Voice
from sorilab.labelling import versions
from sorilab.labelling.opinions import speech_recordings
from sorilab.labelling.tiers import FRAMES_PER_S, runs, speech_tier, whole_frames
from sorilab.progress import SILENT, Progress
from sorilab.training.contract import AnyEngine
from sorilab.training.data import Sound
from sorilab.training.discovery import built_in_models, list_methods
from sorilab.training.models import OpenModel, open_model
from sorilab.wording import counted, duration
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.labels import Labels
from sorilab_projects.records.models import Model
from sorilab_projects.records.recordings import Recording

RATE_HZ = 16_000
PIECE_FRAMES = 9600
THRESHOLD = 0.5
SHORTEST_PAUSE_FRAMES = 8
SHORTEST_SPEECH_FRAMES = 5
LEFT_OUT_ERROR = "frame error on left-out takes"
"""The score that marks a model as taught by `learn_detector`."""


@dataclass(frozen=True)
class Detection:
    """The names of the recordings that got pre-labels, and why each of the others did not."""

    detector: str
    seconds: float = 0.0
    labelled: list[str] = field(default_factory=list)
    skipped: list[tuple[str, str]] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def summary(self) -> str:
        parts = [f"Pre-labelled {counted(len(self.labelled), 'recording')}"]
        parts[0] += f" ({duration(self.seconds)}) with {self.detector}." if self.labelled else "."
        reasons = Counter(reason for _, reason in self.skipped)
        parts += [f"Left {count:,} {reason}." for reason, count in reasons.items()]
        return " ".join(parts + [f"{len(self.problems):,} failed."] * bool(self.problems))


def built_in_detector() -> OpenModel:
    """The built-in model of the first plugin that gives frame probabilities and nothing else."""
    for name, method in built_in_models().items():
        if method.gives == ("probabilities",):
            return open_model(None, name)
    raise SorilabError(" ".join(["No speech detector is installed.", *list_methods().problems]))


def choose_detector(project: Project, model: str | None = None) -> OpenModel:
    """The named model, or the last that was taught here and shown to help, or else the built-in one."""
    if model is None:
        taught = [
            one for one in project.current(Model) if LEFT_OUT_ERROR in one.scores and not one.imported_from
        ]
        return (
            open_model(project, max(taught, key=lambda one: one.created)) if taught else built_in_detector()
        )
    detector = open_model(project, model)
    if "probabilities" not in detector.method.gives:
        raise SorilabError(f"“{detector.name}” gives no probabilities of speech, so it cannot pre-label.")
    return detector


def detect_speech(
    project: Project,
    recordings: Iterable[str | Recording] | None = None,
    *,
    model: str | None = None,
    again: bool = False,
    progress: Progress = SILENT,
) -> Detection:
    """Stores an automatic speech tier, with its probabilities, for these or all speech recordings.

    A recording whose speech tier a person has begun is never touched. One that this detector has
    labelled already is passed over, unless `again` is set, so a cancelled run goes on where it stopped.
    """
    detector = choose_detector(project, model)
    if recordings is None:
        chosen = speech_recordings(project)
    else:
        chosen = each_named(project, Recording, [recordings] if isinstance(recordings, str) else recordings)
    if not chosen and recordings is None:
        raise SorilabError("The project has no speech recordings. Record or import some first.")
    heads, report = versions.speech_heads(project), Detection(detector.name)
    waiting = []
    for recording in {one.key: one for one in chosen}.values():
        line = heads.get(recording.key, [])
        if any(head.by_person for head in line):
            report.skipped.append((recording.name, "that a person has labelled"))
        elif not again and any(_made_by(head, detector) for head in line):
            report.skipped.append((recording.name, "pre-labelled already"))
        elif not recording.columns("microphone"):
            report.skipped.append((recording.name, "with no microphone channel"))
        else:
            waiting.append(recording)
    ends = np.cumsum([0, *(one.duration_s + 1 for one in waiting)])
    seconds = 0.0
    for recording, start, stop in zip(waiting, ends[:-1], ends[1:], strict=True):
        try:
            part = progress.part(start / ends[-1], stop / ends[-1])
            probability = speech_probability(project, recording, detector.engine, part)
        except SorilabError as error:
            report.problems.append(f"{recording.name}: {error}")
            continue
        # The heads are looked up afresh: someone may have begun this take while the others were heard.
        versions.store_tier(
            project,
            recording,
            speech_tier(decide(probability)),
            origin="automatic",
            labeller=detector.name,
            probability=probability,
            model=detector.id if project.find(detector.id) else None,
            settings={
                "model": detector.id,
                "threshold": THRESHOLD,
                "shortest_pause_s": SHORTEST_PAUSE_FRAMES / FRAMES_PER_S,
                "shortest_speech_s": SHORTEST_SPEECH_FRAMES / FRAMES_PER_S,
            },
        )
        report.labelled.append(recording.name)
        seconds += recording.duration_s
    return replace(report, seconds=seconds)


def speech_probability(
    project: Project, recording: Recording, engine: AnyEngine, progress: Progress = SILENT
) -> NDArray[np.float32]:
    """(frames,) chance of speech. The sound is read a piece at a time, so memory does not grow with it."""
    probability = np.zeros(whole_frames(recording.samples, recording.rate_hz), np.float32)
    hop, context = RATE_HZ // FRAMES_PER_S, round(engine.context_s * FRAMES_PER_S)
    with Voice(project, recording, RATE_HZ) as voice:
        for start in progress.each(
            range(0, len(probability), PIECE_FRAMES), f"Pre-labelling {recording.name}"
        ):
            first, stop = max(start - context, 0), min(start + PIECE_FRAMES, len(probability))
            heard = engine.apply(Sound(voice[first * hop : (stop + context) * hop], RATE_HZ)).probabilities
            assert heard is not None
            probability[start:stop] = heard[start - first : stop - first]
    return probability


def decide(probability: NDArray[np.floating]) -> NDArray[np.bool_]:
    """Speech or not for each frame, without the flickers that a labeller would only have to delete."""
    speech = probability > THRESHOLD
    for state, shortest in ((False, SHORTEST_PAUSE_FRAMES), (True, SHORTEST_SPEECH_FRAMES)):
        for start, stop, value in runs(speech)[1:-1]:
            if value == state and stop - start < shortest:
                speech[start:stop] = not state
    return speech


def _made_by(version: Labels, detector: OpenModel) -> bool:
    return version.settings.get("model") == detector.id
