"""Finding the command that was asked for, running it, and turning its failure into one message."""

import difflib
import importlib
import io
import os
import pkgutil
import sys
from pathlib import Path

from cyclopts import CycloptsError
from pydantic import ValidationError

import sorilab.cli
from sorilab.cli.app import app
from sorilab.cli.output import notice
from sorilab.failures import explain
from sorilab_projects import SorilabError

USAGE_ERROR, INTERRUPTED = 2, 130


def run_command() -> int:
    """Runs one command. A command returns nothing, or its exit code."""
    arguments = sys.argv[1:]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A console may lack a name's letters.
    try:
        _register_commands(arguments)
        _refuse_misspelt(arguments)
        code = app(arguments, exit_on_error=False, print_error=False)
        sys.stdout.flush()
    except CycloptsError as error:
        cause = error.__cause__
        notice(f"{explain(cause) if isinstance(cause, ValidationError) else error} See --help.")
        return USAGE_ERROR
    except KeyboardInterrupt:
        notice("Interrupted. What was stored is safe.")
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # The reader has seen enough.
        return 1
    except Exception as error:
        notice(explain(error))
        return 1
    return code if isinstance(code, int) else 0


def _register_commands(arguments: list[str]) -> None:
    """No arguments, or a path alone, can only mean the window, which starts sooner without the others."""
    just_window = not arguments or (len(arguments) == 1 and Path(arguments[0]).name != arguments[0])
    everything = [module.name for module in pkgutil.iter_modules(sorilab.cli.__path__)]
    for name in ["window"] if just_window else everything:
        importlib.import_module(f"sorilab.cli.{name}")


def _refuse_misspelt(arguments: list[str]) -> None:
    """A first word that is no command would be taken for a project to open in the window."""
    if not arguments or arguments[0] in app or Path(arguments[0]).exists():
        return
    if close := difflib.get_close_matches(arguments[0], [name for name in app if name.isalpha()], n=1):
        raise SorilabError(
            f"There is no command or project called “{arguments[0]}”. Did you mean “{close[0]}”?"
        )
