"""`sorilab train`, whose flags depend on the method."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import App, Group, Parameter
from pydantic import BaseModel, Field, create_model

from sorilab.cli.app import AsJson, ProjectPath, Switch, app
from sorilab.cli.output import notice, opened, print_json, terminal_progress
from sorilab.wording import duration
from sorilab_projects.records.models import Model, Selection

if TYPE_CHECKING:
    from sorilab.training.contract import AnyMethod

Data = Annotated[Selection | None, Parameter(name="*", consume_multiple=True, group=Group("Data"))]


@app.command(help_flags=())
def train(*words: Annotated[str, Parameter(allow_leading_hyphen=True)]) -> None:
    """Train a method on a project. `train METHOD --help` lists its settings."""
    from sorilab.training.discovery import find_method, list_methods

    installed = list_methods().methods
    method: AnyMethod | None
    if len(words) > 1 and not any(word.startswith("-") for word in words[:2]):
        method = find_method(words[1])
    else:
        method = next((installed[word] for word in words if word in installed), None)
    _train_app(method, list(installed))(words, exit_on_error=False, print_error=False)


def _train_app(chosen: "AnyMethod | None", names: Sequence[str]) -> App:
    """The real command, with a flag for each of the method's settings."""
    about = f"Train a method on a project. Methods: {', '.join(names)}. Name one to see its settings."
    command = App(
        name="sorilab train",
        help=f"{chosen.summary} Presets: {', '.join(chosen.presets)}." if chosen else about,
        version_flags=(),
        default_parameter=Parameter(negative_iterable=()),
        result_action="return_value",
    )

    def run(
        project: ProjectPath,
        method: str,
        /,
        *,
        preset: str | None = None,
        name: str | None = None,
        minutes: float | None = None,
        seed: int = 0,
        start_from: str | None = None,
        dry_run: Switch = False,
        as_json: AsJson = False,
        data: Data = None,
        settings: BaseModel | None = None,
    ) -> None:
        """Train.

        Args:
            method: The method's name.
            preset: The settings to begin from. By default the first.
            name: The model's name.
            minutes: A time budget.
            seed: The source of all randomness.
            start_from: A model to fine-tune.
            dry_run: Only show the split, and what is missing or left out.
        """
        from sorilab.training.runs import carry_out, plan_run

        options = {
            key: getattr(part, key) for part in (data, settings) if part for key in part.model_fields_set
        }
        with opened(project) as store:
            plan, dataset = plan_run(store, method, preset, name, minutes, seed, start_from, options)
            for line in (*dataset.summary(), *dataset.notes):
                notice(line)
            if dry_run:
                if as_json:
                    print_json(plan.model_dump(include={"name", "method", "settings", "sides"}))
                return
            with terminal_progress("Training") as progress:
                print_model(carry_out(store, plan, progress=progress), as_json)

    group = Parameter(name="*", consume_multiple=True, group=Group("Settings"), parse=chosen is not None)
    run.__annotations__["settings"] = Annotated[_flags(chosen) | None, group]
    command.default(run)
    return command


def _flags(method: "AnyMethod | None") -> type[BaseModel]:
    """The method's settings without their checks, which must wait until the preset has filled the rest."""
    usual = next(iter(method.presets.values())) if method else None
    fields: dict[str, Any] = {
        name: (field.annotation, Field(getattr(usual, name), description=field.description))
        for name, field in (method.settings.model_fields if method else {}).items()
    }
    return create_model("Settings", **fields)


def print_model(model: Model, as_json: bool) -> None:
    from sorilab.training.discovery import find_method
    from sorilab.training.reports import number

    if as_json:
        fields = {"name", "method", "preset", "settings", "seed", "scores", "trained_s", "simulated"}
        print_json({"id": model.key} | model.model_dump(include=fields))
        return
    print(f"Trained “{model.name}” in {duration(model.trained_s)}{', on simulated data' * model.simulated}.")
    titles = {measure.key: measure.title for measure in find_method(model.method).measures}
    for key, value in model.scores.items():
        print(f"  {titles.get(key, key)}: {number(value, key)}")
