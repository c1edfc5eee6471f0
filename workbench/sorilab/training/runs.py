"""Training a model: planning the run, fitting it, and storing what it gives."""

import time
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from pydantic import ValidationError

from sorilab.corpus.lookup import normal
from sorilab.corpus.subjects import by_consent
from sorilab.failures import explain
from sorilab.progress import SILENT, Progress
from sorilab.training.checkpoints import Keeper, drop_checkpoints, plan_fields, running, unfinished_runs
from sorilab.training.clips import training_data
from sorilab.training.contract import AnyMethod, Arrays, Run, Settings, Trained
from sorilab.training.data import Data
from sorilab.training.datasets import Dataset, choose_dataset
from sorilab.training.discovery import find_method
from sorilab.training.figures import storable
from sorilab.training.models import MODEL_SUFFIX, WEIGHTS, OpenModel, checked_settings, free_name, open_model
from sorilab.training.splits import fingerprints
from sorilab.training.threads import training_threads
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.base import new_id
from sorilab_projects.records.models import Model, Selection, Training
from sorilab_projects.records.recordings import Recording


class Planned(NamedTuple):
    """A run that can start, and the data that it will use."""

    plan: Training
    dataset: Dataset


class Effort(NamedTuple):
    trained_s: float
    threads: int


def train(
    project: Project,
    method: str,
    *,
    preset: str | None = None,
    name: str | None = None,
    minutes: float | None = None,
    seed: int = 0,
    start_from: str | Model | None = None,
    progress: Progress = SILENT,
    **options: object,
) -> Model:
    """Trains a method on the project and stores the model.

    `options` are the method's settings, which override the preset, and the fields of `Selection`.
    `start_from` names a model to fine-tune, whose settings are then the default.
    """
    plan, _ = plan_run(project, method, preset, name, minutes, seed, start_from, options)
    return carry_out(project, plan, progress=progress)


def resume(project: Project, name: str, *, progress: Progress = SILENT) -> Model:
    """Finishes a cancelled or crashed run from its last checkpoint, on the data that it began with."""
    runs = unfinished_runs(project)
    found = [run for run in runs if normal(name).casefold() in (run.name.casefold(), run.run)]
    if not found:
        names = ", ".join(f"“{run.name}”" for run in runs) or "none"
        raise SorilabError(f"No unfinished run is called “{name}”. Unfinished runs: {names}.")
    return carry_out(project, found[0], project.arrays(found[0]), progress=progress)


def plan_run(
    project: Project,
    method_name: str,
    preset: str | None = None,
    name: str | None = None,
    minutes: float | None = None,
    seed: int = 0,
    start_from: str | Model | None = None,
    options: Mapping[str, object] | None = None,
) -> Planned:
    """Checks all that can be checked before training, and changes nothing."""
    method = find_method(method_name)
    if minutes is not None and not 0 < minutes < np.inf:
        raise SorilabError("The time budget must be more than 0 minutes.")
    if seed < 0:
        raise SorilabError("The seed cannot be negative.")
    if isinstance(start_from, str) and start_from.endswith(MODEL_SUFFIX):
        raise SorilabError("Import the model into the project first, then start from it by its name.")
    parent = open_model(project, start_from) if start_from else None
    if parent and parent.method_name != method.name:
        raise SorilabError(
            f"“{parent.name}” is a {parent.method_name} model, so {method.name} cannot use it."
        )
    preset, base = _preset(method, preset, parent)
    changes = dict(options or {})
    try:
        selection = Selection.model_validate(
            {k: changes.pop(k) for k in changes.keys() & Selection.model_fields}
        )
    except ValidationError as error:
        raise SorilabError(explain(error)) from error
    settings = checked_settings(method, dict(base) | changes)
    dataset = choose_dataset(project, method, settings, selection)
    earlier = parent.record if parent else None
    seen = dataset.seen
    plan = Training(
        name=free_name(
            project, _name(method, preset, base, settings) if name is None else name, exactly=bool(name)
        ),
        method=method.name,
        gives=method.gives,
        preset=preset,
        settings=settings.model_dump(mode="json"),
        seed=seed,
        minutes=minutes,
        sides=dataset.sides,
        start_from=parent.id if parent else "",
        trained_on=_united({one.key for one in seen}, earlier.trained_on if earlier else ()),
        speakers=_united({one.subject for one in seen if one.subject}, earlier.speakers if earlier else ()),
        fingerprints=_united(
            fingerprints(seen, [dataset.sides.split_by]), earlier.fingerprints if earlier else ()
        ),
        run=new_id(),
        simulated=any(one.simulated for one in (*seen, earlier) if one),
        made_from=tuple(one.id for one in (*seen, *dataset.labels, earlier) if one),
    )
    return Planned(plan, dataset)


def carry_out(
    project: Project, plan: Training, resumed: Arrays | None = None, *, progress: Progress = SILENT
) -> Model:
    """Trains a planned run here, with checkpoints."""
    started_s = time.monotonic() - plan.trained_s
    progress(0, "Reading the data")
    _require_data(project, plan)
    data = training_data(project, plan.sides)
    start_from = _start_weights(project, plan)
    with running(project, plan):
        keeper = Keeper(project, plan, started_s)
        run = Run(checkpoint=keeper, resumed=resumed, start_from=start_from, started_s=started_s)
        model = store_model(project, plan, *fit(plan, data, run, progress=progress))
        drop_checkpoints(project, plan.run)
    return model


def fit(
    plan: Training, data: Data, run: Run | None = None, *, progress: Progress = SILENT
) -> tuple[Trained, Effort]:
    """The training itself. It needs no project, so it can run anywhere."""
    method = find_method(plan.method)
    engine = method.load()
    budget_s = None if plan.minutes is None else 60 * plan.minutes
    run = replace(run or Run(), seed=plan.seed, budget_s=budget_s, progress=progress)
    with training_threads(engine.training_threads) as threads:
        trained = engine.train(checked_settings(method, plan.settings), data, run)
    if any(
        array.dtype.kind == "f" and np.isnan(array).any()
        for array in map(np.asarray, trained.weights.values())
    ):
        raise SorilabError("Training diverged: the weights are not numbers. Try other settings or more data.")
    return trained, Effort(time.monotonic() - run.started_s, threads)


def store_model(project: Project, plan: Training, trained: Trained, effort: Effort) -> Model:
    plots, arrays = storable(trained.figures)
    # Another run may have taken the name in the meantime.
    taken = any(model.name.casefold() == plan.name.casefold() for model in project.current(Model))
    own = {
        "name": free_name(project, plan.name) if taken else plan.name,
        **effort._asdict(),
        "scores": {key: float(value) for key, value in trained.scores.items() if np.isfinite(value)},
        "figures": plots,
    }
    weights = {WEIGHTS + name: array for name, array in trained.weights.items()}
    return project.add(Model.model_validate(plan_fields(plan) | own), arrays=arrays | weights)


def _preset(method: AnyMethod, preset: str | None, parent: OpenModel | None) -> tuple[str, Settings]:
    if preset is None and parent:
        return parent.record.preset if parent.record else "", parent.settings
    preset = preset or next(iter(method.presets))
    if preset not in method.presets:
        raise SorilabError(f"{method.name} has no preset “{preset}”. It has: {', '.join(method.presets)}.")
    return preset, method.presets[preset]


def _name(method: AnyMethod, preset: str, base: Settings, settings: Settings) -> str:
    """The method, then the preset and the choices, where they are not the usual ones."""
    choices = [value for key, value in settings if isinstance(value, str) and value != getattr(base, key)]
    usual = preset == next(iter(method.presets))
    return "-".join(filter(None, [method.name, "" if usual else preset, *choices]))


def _united(own: set[str], inherited: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted(own.union(inherited)))


def _start_weights(project: Project, plan: Training) -> Arrays | None:
    if not plan.start_from:
        return None
    stored = project.find(plan.start_from)
    return open_model(project, stored if isinstance(stored, Model) else plan.start_from).weights


def _require_data(project: Project, plan: Training) -> None:
    """A run that waited in a queue or a checkpoint must still honour what has happened since."""
    wanted = {*plan.sides.train, *plan.sides.validation}
    there = [recording for recording in project.current(Recording) if recording.key in wanted]
    if len(there) < len(wanted) or by_consent(project, there, "training").refused:
        raise SorilabError(
            f"Since “{plan.name}” was begun, some of its recordings have been removed or their subject has "
            "refused training. Train a new model instead."
        )
