"""Teaching the detector from the takes that people have finished, and testing whether that helps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sorilab.corpus.subjects import by_consent
from sorilab.labelling import versions
from sorilab.labelling.prelabelling import LEFT_OUT_ERROR, built_in_detector, decide, speech_probability
from sorilab.progress import SILENT, Progress
from sorilab.training.clips import training_data
from sorilab.training.contract import AnyEngine, Run, Trained
from sorilab.training.datasets import Sieve
from sorilab.training.models import OpenModel, free_name
from sorilab.training.runs import Effort, fit, store_model
from sorilab.training.splits import fingerprints
from sorilab.wording import SIMULATED_FIGURES, counted, percent
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.base import new_id
from sorilab_projects.records.labels import Labels
from sorilab_projects.records.models import Sides, Training
from sorilab_projects.records.recordings import Recording

FEWEST_TAKES = 3
FOLDS = 4
LEAST_GAIN = 0.05
"""The share of the errors that must go. Less than this is within what another seed would change."""


@dataclass(frozen=True)
class LeftOutTake:
    """A take's labelled frames, and the share that each detector gets wrong without having seen it."""

    name: str
    frames: int
    error_before: float
    error_after: float


@dataclass(frozen=True)
class Lesson:
    """Frame errors, as shares, of the built-in detector and of the taught one, on takes left out in turn."""

    takes: list[LeftOutTake]
    error_before: float
    error_after: float
    left_out_by: str
    """`speaker`, or `take` where there is only one speaker."""
    helped: bool
    model: str | None
    """The name of the stored detector. One is stored only if teaching helped."""
    notes: list[str]

    def summary(self) -> str:
        better = sum(take.error_after < take.error_before for take in self.takes)
        worse = sum(take.error_after > take.error_before for take in self.takes)
        figures = (
            f"On {counted(len(self.takes), 'take')}, left out by {self.left_out_by}, the frame error "
            f"goes from {percent(self.error_before, 1)} with the built-in detector to "
            f"{percent(self.error_after, 1)} ({better} better, {worse} worse)."
        )
        if self.helped:
            return f"Learning helped. {figures} Pre-labelling now uses “{self.model}”."
        return f"Learning did not clearly help, so nothing is changed. {figures}"


def learn_detector(project: Project, *, name: str | None = None, progress: Progress = SILENT) -> Lesson:
    """Cross-validates teaching the built-in detector, and if it helps, stores one taught on all the takes.

    Every lesson starts from the built-in detector, since an earlier taught one has seen the left-out takes.
    """
    start = built_in_detector()
    name = free_name(project, f"{start.name}-taught" if name is None else name, exactly=name is not None)
    labels = {
        key: one for key, one in versions.speech_versions(project).items() if one.by_person and one.accepted
    }
    takes, notes = _finished_takes(project, labels)
    folds, left_out_by = _folds(takes)
    share = 1 / (len(folds) + 1)
    tested = []
    for index, fold in enumerate(folds):
        part = progress.part(index * share, (index + 1) * share)
        others = [take for other in folds if other is not fold for take in other]
        trained, _ = _teach(project, _plan(name, start, others, labels), start, part.part(0, 0.8))
        taught = replace(start, weights=trained.weights).engine
        for take in part.part(0.8, 1).each(fold, "Testing on left-out takes"):
            tested.append(_test(project, take, labels[take.key], start.engine, taught))
    tested.sort(key=lambda take: take.name)
    frames = sum(take.frames for take in tested)
    before = sum(take.error_before * take.frames for take in tested) / frames
    after = sum(take.error_after * take.frames for take in tested) / frames
    votes = sum((one.error_after < one.error_before) - (one.error_after > one.error_before) for one in tested)
    helped = after < (1 - LEAST_GAIN) * before and votes > 0
    if helped:
        plan = _plan(name, start, takes, labels)
        trained, effort = _teach(project, plan, start, progress.part(1 - share, 1))
        scores = {LEFT_OUT_ERROR: after, f"{LEFT_OUT_ERROR} before": before}
        name = store_model(project, plan, replace(trained, scores=scores), effort).name
    if any(take.simulated for take in takes):
        notes.append(SIMULATED_FIGURES)
    if any(labels[take.key].began_from for take in takes):
        notes.append("Labels that began as pre-labels favour the detector that made them.")
    return Lesson(tested, before, after, left_out_by, helped, name if helped else None, notes)


def _finished_takes(project: Project, labels: dict[str, Labels]) -> tuple[list[Recording], list[str]]:
    sieve = Sieve(one for one in project.current(Recording) if one.key in labels)
    sieve.keep(lambda one: one.split != "test", "kept for testing")
    sieve.keep_usable(project, "noisy speech", flagged=True)
    sieve.keep(
        lambda one: (versions.read_frames(project, one, labels[one.key]) >= 0).any(), "nothing labelled"
    )
    if len(sieve.kept) < FEWEST_TAKES:
        lack = (
            f"Learning needs {FEWEST_TAKES} or more takes whose speech labels a person has accepted or "
            f"imported, and there are {len(sieve.kept)}."
        )
        raise SorilabError(" ".join([lack, *sieve.notes]))
    if unasked := by_consent(project, sieve.kept, "training").not_recorded:
        sieve.notes.append(f"Consent to training is not recorded for {counted(len(unasked), 'recording')}.")
    return sieve.kept, sieve.notes


def _folds(takes: Sequence[Recording]) -> tuple[list[list[Recording]], str]:
    """Whole speakers, or else whole takes, dealt out so that the folds are about equally long."""
    by_speaker = len({take.subject for take in takes}) > 1
    groups: dict[str | None, list[Recording]] = {}
    for take in takes:
        groups.setdefault(take.subject if by_speaker else take.key, []).append(take)
    folds: list[list[Recording]] = [[] for _ in range(min(FOLDS, len(groups)))]
    for group in sorted(groups.values(), key=_seconds, reverse=True):
        min(folds, key=_seconds).extend(group)
    return folds, "speaker" if by_speaker else "take"


def _seconds(takes: Sequence[Recording]) -> float:
    return sum(take.duration_s for take in takes)


def _plan(name: str, start: OpenModel, takes: Sequence[Recording], labels: dict[str, Labels]) -> Training:
    used = {take.key: labels[take.key].id for take in takes}
    return Training(
        name=name,
        method=start.method_name,
        gives=start.method.gives,
        settings=start.settings.model_dump(mode="json"),
        sides=Sides(train=tuple(used), validation=(), test=(), split_by="speaker", labels=used),
        start_from=start.id,
        trained_on=tuple(sorted(used)),
        speakers=tuple(sorted({take.subject for take in takes if take.subject})),
        fingerprints=tuple(sorted(fingerprints(takes, ["speaker"]))),
        run=new_id(),
        made_from=(*(take.id for take in takes), *used.values()),
    )


def _teach(project: Project, plan: Training, start: OpenModel, progress: Progress) -> tuple[Trained, Effort]:
    return fit(plan, training_data(project, plan.sides), Run(start_from=start.weights), progress=progress)


def _test(project: Project, take: Recording, labels: Labels, *engines: AnyEngine) -> LeftOutTake:
    """Scores the labels that pre-labelling would store, not the bare probabilities."""
    truth = versions.read_frames(project, take, labels)
    before, after = (
        float((decide(speech_probability(project, take, engine)) != truth)[truth >= 0].mean())
        for engine in engines
    )
    return LeftOutTake(take.name, int((truth >= 0).sum()), before, after)
