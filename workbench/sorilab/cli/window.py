"""The commands that open the window."""

import gc
import os
import sys
from pathlib import Path

import sorilab
from sorilab.cli.app import app
from sorilab.cli.output import notice, terminal_progress
from sorilab_projects import Project, SorilabError

DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")


@app.default
def window(project: Path | None = None, /) -> int:
    """Open the window.

    Args:
        project: The project to open.
    """
    return _show(None if project is None else Project.open(project))


@app.command
def demo(project: Path | None = None, /) -> int:
    """Open a demo project, first building it from the simulated rig if it is not there.

    Args:
        project: Where to keep it; by default in your user folder.
    """
    with terminal_progress("Building the demo") as progress:
        built = sorilab.demo(project, progress=progress)
    notice(f"The demo project is {built.root}. Its takes and votes are simulated.")
    return _show(built)


def require_display() -> None:
    """Without a display, Qt aborts the process instead of raising."""
    if sys.platform == "linux" and not any(map(os.environ.get, DISPLAY_VARIABLES)):
        raise SorilabError(
            "There is no display, so the window cannot open. The command line works without one: "
            "see `sorilab --help`."
        )


def _show(project: Project | None) -> int:
    require_display()
    gc.disable()  # The window collects on a timer of its own.
    from sorilab.gui.application import run_window

    return run_window(project)
