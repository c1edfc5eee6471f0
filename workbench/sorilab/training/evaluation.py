"""Comparing models by objective measures, on speech and noise that none of them has seen."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sorilab.corpus.lookup import named
from sorilab.progress import SILENT, Progress
from sorilab.training.cases import Unseen, has_unprocessed, score_cases
from sorilab.training.contract import UNPROCESSED, AnyMethod
from sorilab.training.measures import MEASURES
from sorilab.training.models import OpenModel, open_model
from sorilab.training.scheduling import Scheduler, executor_for, finished
from sorilab.training.summaries import Summary, SummaryBy, missing_notes, summarise
from sorilab.wording import SIMULATED_FIGURES
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.models import Model, Result, Score

TABLE = "scores"
SNRS_DB = (0.0, 5.0, 10.0, 15.0)
SNR_LIMIT_DB = 100
# Without a count of sentences, this many cases are shared out among the noises and SNRs.
USUAL_CASES = 120
CASES_A_JOB = 16


@dataclass(frozen=True)
class Evaluation:
    """A stored result with its scores."""

    record: Result
    scores: list[Score]

    def summary(self, *by: SummaryBy, versus: str | None = None) -> list[Summary]:
        """Means and paired differences over all cases, or by `"noise"`, `"snr_db"` or both."""
        return summarise(self.scores, by, versus)

    @property
    def notes(self) -> list[str]:
        simulated = [SIMULATED_FIGURES] if self.record.simulated else []
        return [*simulated, *self.record.notes, *missing_notes(self.scores, self.record.measures)]


def evaluate(
    project: Project,
    *models: str | Path | Model,
    noises: Sequence[str] = (),
    snrs_db: Sequence[float] = SNRS_DB,
    sentences: int | None = None,
    measures: Sequence[str] = (),
    scheduler: Scheduler = None,
    progress: Progress = SILENT,
) -> Evaluation:
    """Scores the models and their unprocessed input on the same cases, and stores the result.

    `noises` are categories, recordings or built-in noises; `sentences` counts the clips for each noise
    and SNR; `measures` are keys. Left empty, noises and measures are all that there are.
    """
    opened = _by_name(open_model(project, which) for which in models)
    methods = [model.method for model in opened.values()]
    takes = methods[0].takes
    if odd := [method for method in methods if method.takes != takes]:
        raise SorilabError(
            f"A model that takes {takes} cannot be compared with one that takes {odd[0].takes}."
        )
    if not snrs_db or not all(abs(snr_db) <= SNR_LIMIT_DB for snr_db in snrs_db):
        raise SorilabError(f"Give at least one SNR, between -{SNR_LIMIT_DB} and {SNR_LIMIT_DB} dB.")
    if sentences is not None and sentences < 1:
        raise SorilabError("Evaluate on at least one sentence.")
    if takes == "doppler" and not measures:
        # Speech from echoes has a phase and a level of its own, which most common measures count as error.
        measures = list(dict.fromkeys(own.key for method in methods for own in method.measures))
    titles = measure_titles(methods, measures)
    records = [model.record for model in opened.values() if model.record]
    unseen = Unseen(project, takes, records, built_in=len(records) < len(opened))
    chosen = [unseen.noise_called(word) for word in dict.fromkeys(noises)] or unseen.every_noise()
    levels_db = sorted({float(snr_db) for snr_db in snrs_db})
    conditions = len(chosen) * len(levels_db) if takes == "noisy speech" else 1
    cases = unseen.cases(chosen, levels_db, sentences or math.ceil(USUAL_CASES / conditions))
    audible = any("audio" in method.gives for method in methods)
    systems: dict[str, OpenModel | None] = {UNPROCESSED: None} if has_unprocessed(takes) and audible else {}
    systems |= opened
    calls = {
        start: partial(score_cases, systems, cases.part(start, CASES_A_JOB), list(titles))
        for start in range(0, len(cases.cases), CASES_A_JOB)
    }
    with executor_for(scheduler, takes) as executor:
        parts = dict(finished(calls, executor, progress))
    scores = [score for start in calls for score in parts[start]]
    stored = [model.id for model in opened.values() if model.record and project.find(model.id)]
    notes = unseen.notes + [
        f"“{name}” is built in: check that its training data does not hold this test speech."
        for name, model in opened.items()
        if model.record is None
    ]
    record = Result(
        name=" + ".join(opened),
        systems=tuple(systems),
        models={name: model.id for name, model in opened.items()},
        measures={key: title for key, title in titles.items() if any(one.measure == key for one in scores)},
        notes=tuple(notes),
        made_from=(*stored, *unseen.made_from(cases)),
        simulated=any(model.record.simulated for model in opened.values() if model.record),
    )
    return Evaluation(project.add(record, tables={TABLE: scores}) if project.writable else record, scores)


def _by_name(models: Iterable[OpenModel]) -> dict[str, OpenModel]:
    """A result knows its systems by name, so one namesake would pass for the other."""
    found: dict[str, OpenModel] = {}
    for model in models:
        if found.setdefault(model.name, model).id != model.id:
            raise SorilabError(
                f"Two of the models are called “{model.name}”. Rename one, or import it under another name."
            )
    if not found:
        raise SorilabError("Name at least one model to evaluate.")
    return found


def read_result(project: Project, result: str | Result) -> Evaluation:
    """A stored evaluation or study, by its name or id."""
    record = result if isinstance(result, Result) else named(project, Result, result)
    return Evaluation(record, project.rows(record, TABLE, Score))


def measure_titles(methods: Sequence[AnyMethod], keys: Sequence[str] = ()) -> dict[str, str]:
    """The title of each of these common or own measures; of all, if none is named."""
    titles = {key: measure.title for key, measure in MEASURES.items()}
    titles |= {measure.key: measure.title for method in methods for measure in method.measures}
    if unknown := [key for key in keys if key not in titles]:
        raise SorilabError(f"No measure is called “{unknown[0]}”. Choose from: {', '.join(titles)}.")
    return {key: titles[key] for key in keys or titles}
