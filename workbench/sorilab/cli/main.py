"""The `sorilab` program."""

import importlib
import io
import os
import pkgutil
import sys
from collections.abc import Sequence

from cyclopts import CycloptsError

import sorilab.cli
from sorilab.cli.app import app
from sorilab.cli.output import notice
from sorilab.failures import explain

USAGE_ERROR, INTERRUPTED = 2, 130


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs one command. A command returns nothing, or its exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A console may lack a name's letters.
    try:
        for module in pkgutil.iter_modules(sorilab.cli.__path__, "sorilab.cli."):
            importlib.import_module(module.name)
        code = app(arguments, exit_on_error=False, print_error=False)
        sys.stdout.flush()
    except CycloptsError as error:
        notice(f"{error} See --help.")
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
