"""The commands that open the window."""

import os
import sys
from pathlib import Path

from sorilab.cli.app import app
from sorilab_projects import Project, SorilabError


@app.default
def window(project: Path | None = None, /) -> int:
    """Open the window.

    Args:
        project: The project to open.
    """
    return _show(None if project is None else Project.open(project))


def _show(project: Project | None) -> int:
    # Without a display, Qt aborts the process instead of raising.
    if sys.platform == "linux" and not any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    ):
        raise SorilabError(
            "There is no display, so the window cannot open. Everything also works from the command line: "
            "see `sorilab --help`."
        )
    from sorilab.gui.application import run_window

    return run_window(project)
