"""Finding the command that was asked for."""

import difflib
import importlib
import pkgutil
from pathlib import Path

from cyclopts import CycloptsError
from pydantic import ValidationError

import sorilab.cli
from sorilab.cli.app import app
from sorilab.cli.output import notice
from sorilab.failures import explain
from sorilab_projects import SorilabError

USAGE_ERROR = 2


def parse_and_run(arguments: list[str]) -> int:
    """A command returns nothing, or its exit code."""
    for module in pkgutil.iter_modules(sorilab.cli.__path__):
        importlib.import_module(f"sorilab.cli.{module.name}")
    _refuse_misspelt(arguments[0])
    try:
        code = app(arguments, exit_on_error=False, print_error=False)
    except CycloptsError as error:
        cause = error.__cause__
        notice(f"{explain(cause) if isinstance(cause, ValidationError) else error} See --help.")
        return USAGE_ERROR
    return code if isinstance(code, int) else 0


def _refuse_misspelt(word: str) -> None:
    """A first word that is no command would be taken for a project to open in the window."""
    if word in app or Path(word).exists():
        return
    if close := difflib.get_close_matches(word, [name for name in app if name.isalpha()], n=1):
        raise SorilabError(f"There is no command or project called “{word}”. Did you mean “{close[0]}”?")
