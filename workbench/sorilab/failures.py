"""What the user is told when something fails, in the window and on the command line alike."""

import traceback
from datetime import datetime
from pathlib import Path

from pydantic import ValidationError

from sorilab.home import user_folder
from sorilab_projects import SorilabError

LOG_LIMIT_BYTES = 2 << 20


def explain(error: BaseException) -> str:
    """One message for the error. A fault of the program also goes to the log, with its traceback."""
    if isinstance(error, SorilabError):
        return str(error)
    if isinstance(error, ValidationError):
        return " ".join(_complaint(detail["loc"], detail["msg"]) for detail in error.errors())
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    message = f"Sorilab met an unexpected error ({type(error).__name__}: {error}). Stored work is safe."
    try:
        return f"{message} The details are in {_log(error)}."
    except OSError:
        return message


def _complaint(place: tuple[int | str, ...], text: str) -> str:
    name = ".".join(map(str, place))
    return f"{name + ': ' if name else ''}{text.removeprefix('Value error, ').rstrip('.')}."


def _log(error: BaseException) -> Path:
    path = user_folder() / "sorilab.log"
    if path.exists() and path.stat().st_size > LOG_LIMIT_BYTES:
        path.replace(path.with_suffix(".old.log"))
    with path.open("a", encoding="utf-8", errors="backslashreplace") as file:
        print(datetime.now().astimezone().isoformat(timespec="seconds"), file=file)
        traceback.print_exception(error, file=file)
    return path
