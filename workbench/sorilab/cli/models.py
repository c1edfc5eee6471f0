"""The commands that manage methods, models and their results."""

from pathlib import Path

from cyclopts import App

import sorilab
from sorilab.cli.app import AsJson, ProjectPath, app
from sorilab.cli.evaluate import print_result
from sorilab.cli.output import notice, opened, print_json, print_rows, print_table, terminal_progress
from sorilab.cli.train import print_model
from sorilab.corpus.lookup import each_named
from sorilab_projects.records.models import Model

models = App(name="models", help="List the methods, and compare, resume, export and import models.")
app.command(models)


@models.command
def methods(*, as_json: AsJson = False) -> None:
    """List the installed methods, with their presets and built-in models."""
    installed = sorilab.list_methods()
    rows: list[dict[str, object]] = [
        {"name": one.name, "takes": one.takes, "presets": list(one.presets), "built_in": list(one.built_in)}
        for one in installed.methods.values()
    ]
    print_rows(rows, as_json)
    notice(*installed.problems)


@models.command
def compare(project: ProjectPath, /, *names: str, as_json: AsJson = False) -> None:
    """Show models side by side: their validation scores, their runs, and the settings that differ."""
    with opened(project) as store:
        chosen = each_named(store, Model, names) if names else store.current(Model)
    if as_json:
        print_json([model.model_dump(exclude={"figures", "fingerprints"}) for model in chosen])
    else:
        print_table(sorilab.compare_models(chosen))


@models.command
def resume(project: ProjectPath, name: str | None = None, /, *, as_json: AsJson = False) -> None:
    """Finish a cancelled or crashed run from its last checkpoint. Without a name, list such runs."""
    from sorilab.training.checkpoints import unfinished_runs

    with opened(project) as store, terminal_progress("Training") as progress:
        if name is not None:
            print_model(sorilab.resume(store, name, progress=progress), as_json)
            return
        rows = [run.model_dump(include={"name", "method", "trained_s"}) for run in unfinished_runs(store)]
    print_rows(rows, as_json, "No run is unfinished.")


@models.command
def result(project: ProjectPath, name: str, /, *, as_json: AsJson = False) -> None:
    """Show a stored evaluation or study again.

    Args:
        name: Its name or id, from `sorilab list PROJECT results`.
    """
    with opened(project) as store:
        print_result(sorilab.read_result(store, name), as_json)


@models.command(name="export")
def export_model(project: ProjectPath, model: str, file: Path, /) -> None:
    """Write a model as one .h5 file, which `models import` and `apply` read."""
    with opened(project) as store:
        print(f"Wrote {sorilab.export_model(store, model, file)}.")


@models.command(name="import")
def import_model(project: ProjectPath, file: Path, /, *, name: str | None = None) -> None:
    """Add an exported model to the project."""
    with opened(project) as store:
        print(f"Imported the model “{sorilab.import_model(store, file, name=name).name}”.")


@models.command
def check(method: str, /, *settings: str) -> int:
    """Run the conformance suite on a method plugin.

    Args:
        method: The method's name.
        settings: Changes to its first preset that make training quick, each as NAME=VALUE.
    """
    problems = sorilab.check_method(method, **dict(setting.partition("=")[::2] for setting in settings))
    notice(*problems)
    if not problems:
        print(f"{method} conforms.")
    return 1 if problems else 0
