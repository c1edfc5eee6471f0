"""The tree of commands, which the other modules of this package fill."""

from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from sorilab_projects.records.base import SOFTWARE_VERSION

app = App(
    name="sorilab",
    help="Record, label, train and listen in one HDF5 project.",
    version=SOFTWARE_VERSION,
    default_parameter=Parameter(negative_iterable=()),
    result_action="return_value",
)
labels = App(name="labels", help="Detect, import, export and compare labels.")
listen = App(name="listen", help="Build, sit and analyse listening tests.")
app.command(labels)
app.command(listen)

ProjectPath = Annotated[Path, Parameter(name="project", help="The project's folder.")]
AsJson = Annotated[bool, Parameter(name="--json", negative=(), help="Print JSON.")]
Switch = Annotated[bool, Parameter(negative=())]
Repeatable = Annotated[list[str] | None, Parameter(consume_multiple=False)]
OnlyRecordings = Annotated[Repeatable, Parameter(help="Only this recording. May be repeated.")]
OnlySubjects = Annotated[Repeatable, Parameter(help="Only this subject's recordings. May be repeated.")]


def given(**options: object) -> dict[str, object]:
    """The options that the user gave."""
    return {name: value for name, value in options.items() if value is not None}
