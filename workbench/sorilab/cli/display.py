"""Opening the window from the command line."""

import gc
import os
import sys

from sorilab_projects import Project, SorilabError

DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")


def require_display() -> None:
    """Without a display, Qt aborts the process instead of raising."""
    if sys.platform == "linux" and not any(map(os.environ.get, DISPLAY_VARIABLES)):
        raise SorilabError(
            "There is no display, so the window cannot open. The command line works without one: "
            "see `sorilab --help`."
        )


def show_window(project: Project | None) -> int:
    require_display()
    gc.disable()  # The window collects on a timer of its own.
    from sorilab.gui.application import run_window

    return run_window(project)
