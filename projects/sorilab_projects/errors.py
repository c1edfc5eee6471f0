"""The errors that are shown to users."""

from collections.abc import Iterator
from contextlib import contextmanager
from errno import ENOSPC
from pathlib import Path


class SorilabError(Exception):
    """A problem that the user can act on. Its text is the whole message: the cause, then the fix."""


class DamagedFileError(SorilabError):
    """One file of a project cannot be read. The rest of the project is not affected."""


class NewerFormatError(SorilabError):
    """A file was written by a later Sorilab, whose meaning this one might get wrong."""


class WriteError(SorilabError):
    """The disk is full, gone or read-only. What was stored before is untouched."""


class WithdrawnError(SorilabError):
    """Work was not stored, because what it belongs to was erased while it went on."""


def damaged(path: Path) -> DamagedFileError:
    state = "damaged" if path.exists() else "missing"
    return DamagedFileError(f"{path} is {state}. Restore it from a backup.")


def disk_full(folder: Path) -> WriteError:
    return WriteError(f"The disk that holds {folder} is full. Free some space, then try again.")


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """Turns the system's complaints about writing into a message."""
    try:
        yield
    except OSError as error:
        if error.errno == ENOSPC:
            raise disk_full(folder) from error
        raise WriteError(f"Cannot write to {folder}: {error.strerror or error}.") from error
