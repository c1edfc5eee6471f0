"""The commands that act on a whole project."""

import sorilab
from sorilab.cli.app import AsJson, ProjectPath, app
from sorilab.cli.output import notice, opened, print_json, terminal_progress


@app.command
def new(project: ProjectPath, /) -> None:
    """Make an empty project in a new folder."""
    print(f"Made the project {sorilab.new(project).root}.")


@app.command
def check(project: ProjectPath, /, *, as_json: AsJson = False) -> int:
    """Recover unfinished work, then verify every checksum and reference."""
    with opened(project) as store, terminal_progress("Checking") as progress:
        problems = sorilab.check(store, progress=progress)
    if as_json:
        print_json({"recovered": store.notices, "problems": problems})
    elif not problems:
        print("The project is whole.")
    for problem in problems:
        if problem not in store.damaged():
            notice(problem)
    return 1 if problems else 0
