"""Reading a project: which records it has, which versions count, and their content."""

from collections.abc import Iterable, Set
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from msgspec import Struct
from numpy.typing import NDArray

from sorilab_projects.errors import DamagedFileError, damaged
from sorilab_projects.layout import Layout
from sorilab_projects.record_file import as_rows, read_arrays
from sorilab_projects.records.base import KINDS, Record, SoundRecord
from sorilab_projects.records.housekeeping import About, Trash
from sorilab_projects.shelf import Shelf
from sorilab_projects.sound import Sound

R = TypeVar("R", bound=Record)
B = TypeVar("B", bound=Struct)
Row = TypeVar("Row", bound=NamedTuple)


class Catalogue:
    """The reading half of a project. It takes no locks, and always answers as of now.

    It may be shared between threads, and it pickles as its path.
    """

    def __init__(self, root: Path) -> None:
        self.root = root
        self.layout = Layout(root)
        self.shelves: dict[str, Shelf[Any]] = {name: Shelf(self.layout, kind) for name, kind in KINDS.items()}

    def __reduce__(self) -> tuple[object, ...]:
        return _reopened, (type(self), self.root)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self.root)!r})"

    @property
    def name(self) -> str:
        return self.root.name

    def is_copy_of(self, other: "Catalogue") -> bool:
        """Whether both began as one project."""
        return bool(self.shelves[About.KIND].names() & other.shelves[About.KIND].names())

    def current(self, kind: type[R], *, naming: str = "") -> list[R]:
        """The version that counts of each thing that is not in the trash, oldest thing first.

        `naming` passes quickly over the things that nowhere name this id, such as a session's key.
        """
        return [_chosen(heads) for heads in self.heads(kind, naming=naming).values()]

    def briefs(self, kind: type[Record], brief: type[B]) -> list[B]:
        """Like `current`, with only the fields of `brief`, for lists of many thousands."""
        return self._shelf(kind).briefs(brief, self.trashed())

    def heads(self, kind: type[R], *, naming: str = "", trash: bool = False) -> dict[str, list[R]]:
        """By key, the versions that no other replaces. Two for one key are a conflict."""
        found = self._shelf(kind).heads(naming)
        for key in () if trash else self.trashed():
            found.pop(key, None)
        return found

    def conflicts(self, kind: type[Record]) -> set[str]:
        """The keys of the things outside the trash that have more than one head."""
        return self._shelf(kind).conflicts() - self.trashed()

    def heads_of(self, kind: type[R], key: str) -> list[R]:
        """The heads of one thing, even if it is in the trash; none if the project lacks it."""
        return self._shelf(kind).heads_of(key)

    def versions(self, kind: type[R], *, naming: str = "") -> list[R]:
        """Every version of every thing, those in the trash too, oldest first."""
        return self._shelf(kind).versions(naming)

    def latest(self, kind: type[R], key: str) -> R:
        """The version that counts of one thing, even if it is in the trash."""
        heads = self.heads_of(kind, key)
        if not heads:
            raise self._missing(kind, key)
        return _chosen(heads)

    def get(self, kind: type[R], record_id: str) -> R:
        """One exact version."""
        record = self._shelf(kind).get(record_id)
        if record is None:
            raise self._missing(kind, record_id)
        return record

    def find(self, record_id: str) -> Record | None:
        """One exact version of any kind, if the project has it."""
        return next(filter(None, (shelf.get(record_id) for shelf in self.shelves.values())), None)

    def everything(self) -> list[Record]:
        """Every version of every kind."""
        return [record for shelf in self.shelves.values() for record in shelf.versions()]

    def mentioning(self, ids: Set[str]) -> list[Record]:
        """The versions of any kind that have or name one of these ids or keys."""
        return [record for shelf in self.shelves.values() for record in shelf.mentioning(ids)]

    def files(self) -> list[Path]:
        return [shelf.folder / name for shelf in self.shelves.values() for name in sorted(shelf.names())]

    def file_names(self) -> set[str]:
        return set().union(*(shelf.names() for shelf in self.shelves.values()))

    def trashed(self) -> set[str]:
        """The keys of the things in the trash."""
        bins = map(_chosen, self._shelf(Trash).heads().values())
        return {key for trash in bins if not trash.restored for key in trash.keys}

    def damaged(self) -> list[str]:
        """A message for each file that could not be read so far."""
        return [message for shelf in self.shelves.values() for message in shelf.damaged.values()]

    def sound(self, record: SoundRecord) -> Sound:
        return Sound(self.content_path(record), record.rate_hz)

    def arrays(self, record: Record, names: Iterable[str] | None = None) -> dict[str, NDArray[Any]]:
        """All of a record's arrays, or those of `names` that it has."""
        return read_arrays(self.content_path(record), "arrays", names)

    def columns(self, record: Record, table: str) -> dict[str, NDArray[Any]]:
        """A table by its columns. A table with no rows may have no columns."""
        return read_arrays(self.content_path(record), f"tables/{table}")

    def rows(self, record: Record, table: str, row_type: type[Row]) -> list[Row]:
        return as_rows(read_arrays(self.content_path(record), f"tables/{table}", row_type._fields), row_type)

    def content_path(self, record: Record) -> Path:
        """The file that holds a record's samples, arrays and tables."""
        holder = record.content_in or record.id
        path = self._shelf(type(record)).path(holder)
        if path is None:
            raise self._missing(type(record), holder)
        return path

    def _shelf(self, kind: type[R]) -> Shelf[R]:
        return self.shelves[kind.KIND]

    def _missing(self, kind: type[Record], record_id: str) -> DamagedFileError:
        return damaged(self._shelf(kind).folder / f"{record_id}.h5")


def _chosen(heads: list[R]) -> R:
    return heads[0] if len(heads) == 1 else heads[0].among(heads)


@lru_cache(1)
def _reopened(kind: type[Catalogue], root: Path) -> Catalogue:
    """A worker keeps what it has read of a project for its next job."""
    return kind(root)
