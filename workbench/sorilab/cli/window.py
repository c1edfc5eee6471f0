"""The commands that open the window."""

from pathlib import Path

import sorilab
from sorilab.cli.app import app
from sorilab.cli.display import show_window
from sorilab.cli.output import notice, terminal_progress
from sorilab_projects import Project


@app.default
def window(project: Path | None = None, /) -> int:
    """Open the window.

    Args:
        project: The project to open.
    """
    return show_window(None if project is None else Project.open(project))


@app.command
def demo(project: Path | None = None, /) -> int:
    """Open a demo project, first building it from the simulated rig if it is not there.

    Args:
        project: Where to keep it; by default in your user folder.
    """
    with terminal_progress("Building the demo") as progress:
        built = sorilab.demo(project, progress=progress)
    notice(f"The demo project is {built.root}. Its takes and votes are simulated.")
    return show_window(built)
