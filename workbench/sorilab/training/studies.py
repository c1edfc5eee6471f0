"""Running a paper's experiment: a model for each arm, all scored on the same cases.

Training an arm and scoring it are calls that carry all they need, so any executor can run them. Each
is stored as it ends and found again by its settings and data, so a stopped study goes on where it was.
"""

import re
from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from hashlib import sha256

from sorilab.dsp.noises import BUILT_IN_NOISES
from sorilab.progress import SILENT, Progress
from sorilab.training.cases import Cases, Unseen, has_unprocessed, score_cases
from sorilab.training.clips import recorded_noise, training_data
from sorilab.training.contract import UNPROCESSED, AnyMethod, Size, Study
from sorilab.training.data import Noise
from sorilab.training.discovery import find_method
from sorilab.training.evaluation import TABLE, Evaluation, measure_titles
from sorilab.training.figures import storable
from sorilab.training.findings import judge, study_figures, table
from sorilab.training.measures import available_measures
from sorilab.training.models import checked_settings, free_name, open_model
from sorilab.training.runs import fit, plan_run, store_model
from sorilab.training.scheduling import Scheduler, executor_for, finished
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.models import Model, Result, Score, Training
from sorilab_projects.records.recordings import Recording

DECIDING_FIELDS = {"method", "settings", "seed", "minutes", "sides", "start_from", "software"}


def study(
    project: Project,
    method: str,
    *,
    size: Size = "quick",
    seed: int = 0,
    scheduler: Scheduler = None,
    progress: Progress = SILENT,
    **selection: object,
) -> Evaluation:
    """Runs the method's study, here or on a `scheduler`, and stores its table, verdicts and figures.

    `selection` holds fields of `Selection`.
    """
    plugin = find_method(method)
    design = study_design(plugin, size)
    plans = _plans(project, plugin, size, seed, selection)
    unseen = Unseen(project, plugin.takes, plans.values())
    noises, notes = _noises(project, unseen, design) if plugin.takes == "noisy speech" else ([], [])
    cases = unseen.cases(noises, design.snrs_db, design.sentences, design.rate_hz)
    sources = unseen.made_from(cases)
    systems: dict[str, Model | None] = {UNPROCESSED: None} if has_unprocessed(plugin.takes) else {}
    with executor_for(scheduler, plugin.takes) as executor:
        models = _trained(project, plans, executor, progress.part(0, 0.6))
        systems |= models
        scores = _scored(project, systems, cases, design, sources, executor, progress.part(0.6, 1))
    cells = table(design, scores, models)
    titles = measure_titles([plugin], design.measures)
    plots, arrays = storable(study_figures(design, scores, models, titles))
    if design.published:
        notes.append("The published figures were measured on other data, and are context only.")
    record = Result(
        name=f"{plugin.name} study ({size})",
        kind="study",
        method=plugin.name,
        size=size,
        noises={one.name: one.clips[0].recording if one.clips else f"built-in:{one.name}" for one in noises},
        systems=tuple(systems),
        models={arm: model.id for arm, model in models.items()},
        measures=titles,
        notes=(*unseen.notes, *design.notes, *notes),
        cells=tuple(cells),
        claims=tuple(judge(claim, plugin, scores, models) for claim in design.claims),
        figures=plots,
        made_from=(*(model.id for model in models.values()), *sources),
    )
    return Evaluation(project.add(record, arrays=arrays, tables={TABLE: scores}), scores)


def study_time_s(
    project: Project,
    method: str,
    *,
    size: Size = "full",
    seed: int = 0,
    progress: Progress = SILENT,
    **selection: object,
) -> float | None:
    """About how long this computer needs for the study's untrained models, if the method can tell."""
    plugin = find_method(method)
    stored = set(map(_recipe, project.current(Model)))
    wanted = {_recipe(plan): plan for plan in _plans(project, plugin, size, seed, selection).values()}
    lengths_s = {one.key: one.duration_s for one in project.current(Recording) if one.kind == "speech"}
    total_s = 0.0
    for plan in progress.each([wanted[key] for key in wanted.keys() - stored], "Timing this computer"):
        speech_s = sum(lengths_s.get(key, 0) for key in plan.sides.train)
        if (own_s := plugin.load().training_s(checked_settings(plugin, plan.settings), speech_s)) is None:
            return None
        total_s += own_s
    return total_s


def study_design(method: AnyMethod, size: str) -> Study:
    if method.study is None:
        raise SorilabError(f"{method.name} has no study.")
    if size not in ("quick", "full"):
        raise SorilabError(f"A study's size is quick or full, not “{size}”.")
    return method.study("full" if size == "full" else "quick")


def _plans(
    project: Project, method: AnyMethod, size: Size, seed: int, selection: Mapping[str, object]
) -> dict[str, Training]:
    plans = {}
    for arm in study_design(method, size).arms:
        name = free_name(project, f"{method.name} {size} study, {arm.name}")
        options = {**dict(arm.settings), **selection}
        plan, _ = plan_run(project, method.name, None, name, arm.minutes, seed, None, options)
        plans[arm.name] = plan.replace(preset="")
    return plans


def _noises(project: Project, unseen: Unseen, design: Study) -> tuple[list[Noise], list[str]]:
    """The test noises that stand for the paper's, and a note on each."""
    noises, notes = [], []
    for name, words in design.noises.items():
        if name in BUILT_IN_NOISES:
            noises.append(Noise(name))
            continue
        matches = ([one for one in unseen.noise if _has_word(one, word)] for word in words)
        if found := next(filter(None, matches), None):
            noises.append(recorded_noise(project, name, found))
            notes.append(f"The {name} noise is {', '.join(sorted(one.name for one in found))}.")
        else:
            notes.append(
                f"The {name} noise is left out: no test noise has “{words[0]}” in its name or category."
            )
    return noises or unseen.every_noise(), notes


def _has_word(noise: Recording, word: str) -> bool:
    """`car` is in `Car_interior` and `car2`, but not in `cards`, nor `f16` in `f160`."""
    further = r"\d" if word[-1].isdigit() else r"[^\W\d_]"
    return bool(
        re.search(rf"(?i)(?<![^\W_]){re.escape(word)}(?!{further})", f"{noise.category} {noise.name}")
    )


def _trained(
    project: Project, plans: Mapping[str, Training], executor: Executor | None, progress: Progress
) -> dict[str, Model]:
    stored = {_recipe(model): model for model in project.current(Model)}
    wanted = {_recipe(plan): plan for plan in plans.values() if _recipe(plan) not in stored}
    # Arms with the same split share one `Data`, and so whatever their engine keeps beside it.
    splits = {repr(plan.sides): plan.sides for plan in wanted.values()}
    data = {key: training_data(project, sides) for key, sides in splits.items()}
    calls = {recipe: partial(fit, plan, data[repr(plan.sides)]) for recipe, plan in wanted.items()}
    for recipe, fitted in finished(calls, executor, progress):
        stored[recipe] = store_model(project, wanted[recipe], *fitted)
    return {arm: stored[_recipe(plan)] for arm, plan in plans.items()}


def _scored(
    project: Project,
    systems: Mapping[str, Model | None],
    cases: Cases,
    design: Study,
    sources: tuple[str, ...],
    executor: Executor | None,
    progress: Progress,
) -> list[Score]:
    conditions = [(case.clip.recording, case.noise and case.noise.name, case.snr_db) for case in cases.cases]
    # Installing PESQ makes the cells worth scoring again.
    test = (sources, conditions, cases.rate_hz, design.measures, available_measures())
    prints = {system: _hash(system, model and model.id, test) for system, model in systems.items()}
    stored = {result.fingerprint: result for result in project.current(Result)}
    if executor is None and cases.takes == "doppler":
        cases = replace(cases, kept={})
    calls = {}
    for system, model in systems.items():
        if prints[system] not in stored:
            opened = open_model(project, model) if model else None
            calls[system] = partial(
                score_cases, {system: opened}, cases.part(0, len(cases.cases)), design.measures
            )
    for system, scores in finished(calls, executor, progress):
        model = systems[system]
        cell = Result(
            name=system,
            kind="cell",
            systems=(system,),
            fingerprint=prints[system],
            made_from=(*sources, model.id) if model else sources,
        )
        stored[prints[system]] = project.add(cell, tables={TABLE: scores})
    return [score for system in systems for score in project.rows(stored[prints[system]], TABLE, Score)]


def _recipe(training: Training) -> str:
    return _hash(training.model_dump_json(include=DECIDING_FIELDS))


def _hash(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()
