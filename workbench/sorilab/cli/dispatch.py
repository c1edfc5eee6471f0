"""Running the program, and turning its failure into one message."""

import io
import os
import sys
from pathlib import Path

from sorilab.cli.display import show_window
from sorilab.cli.output import notice
from sorilab.failures import explain
from sorilab_projects import Project

INTERRUPTED = 130


def run_command() -> int:
    arguments = sys.argv[1:]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A console may lack a name's letters.
    try:
        code = _run(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        notice("Interrupted. What was stored is safe.")
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # The reader has seen enough.
        return 1
    except Exception as error:
        notice(explain(error))
        return 1
    return code


def _run(arguments: list[str]) -> int:
    """No arguments, or a path alone, can only mean the window, which starts sooner without the parser."""
    if not arguments:
        return show_window(None)
    if len(arguments) == 1 and Path(arguments[0]).name != arguments[0] and not arguments[0].startswith("-"):
        return show_window(Project.open(arguments[0]))
    from sorilab.cli.parsing import parse_and_run

    return parse_and_run(arguments)
