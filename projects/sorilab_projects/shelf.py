"""All the records of one kind, kept in step with their folder."""

import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from threading import RLock
from typing import Generic, TypeVar

from sorilab_projects.errors import DamagedFileError, damaged
from sorilab_projects.hdf5 import names_in
from sorilab_projects.index import indexed_fields
from sorilab_projects.layout import RECORD_FILE, Layout, completeness, id_of
from sorilab_projects.record_file import read_fields
from sorilab_projects.records.base import Record

R = TypeVar("R", bound=Record)

SECOND_NS = 10**9


class Shelf(Generic[R]):
    """Reads each record once, from the index where that has it, and notices other writers' files."""

    def __init__(self, layout: Layout, kind: type[R]) -> None:
        self.folder = layout.records / kind.KIND
        self.damaged: dict[str, str] = {}
        self._layout = layout
        self._kind = kind
        self._guard = RLock()
        self._listing: set[str] = set()
        self._names: set[str] = set()
        self._edition = 0
        self._listed_at: int | None = None
        self._best: dict[str, str] = {}
        self._read: dict[str, tuple[R, bytes]] = {}
        self._heads: dict[str, list[R]] = {}
        self._replaced: set[str] = set()
        self._unplaced: list[str] = []  # Ids that the heads do not yet account for.

    def names(self) -> set[str]:
        """The names of the record files, as of now."""
        with self._guard:
            self._look()
            return set(self._names)

    def edition(self) -> int:
        """A number that grows whenever a record comes or goes. It never waits for another thread."""
        if self._guard.acquire(blocking=False):
            try:
                self._look()
            finally:
                self._guard.release()
        return self._edition

    def path(self, record_id: str) -> Path | None:
        """The most complete file of this id."""
        with self._guard:
            name = self._best.get(record_id)
            if name is None or ".part" in name:
                self._look()
                name = self._best.get(record_id)
            return None if name is None else self.folder / name

    def get(self, record_id: str) -> R | None:
        with self._guard:
            path = self.path(record_id)
            return None if path is None else self._load(path.name)

    def versions(self) -> list[R]:
        """Every readable version, oldest first."""
        with self._guard:
            self._look()
            return self._oldest_first(self._best)

    def heads(self) -> dict[str, list[R]]:
        """For each key, the versions that no other replaces. The oldest thing comes first."""
        with self._guard:
            self._catch_up()
            return {key: heads for key, heads in self._heads.items() if heads}

    def heads_of(self, key: str) -> list[R]:
        with self._guard:
            self._catch_up()
            return self._heads.get(key, [])

    def entries(self) -> dict[str, tuple[str, bytes]]:
        """The title and the JSON fields of each readable file, for the index."""
        with self._guard:
            records = {name: self._load(name) for name in sorted(self.names())}
            return {name: (record.title, self._read[name][1]) for name, record in records.items() if record}

    def check_format(self) -> None:
        """Raises if a file has a newer format. It asks the files, which the index may lag behind."""
        for name in self.names():
            with suppress(DamagedFileError):
                read_fields(self.folder / name)

    def remember(self, name: str, record: R) -> None:
        """Spares reading a file that this process has just written."""
        with self._guard:
            self._read[name] = (record, record.model_dump_json().encode())
            self._listing.add(name)
            self._note(name)

    @cached_property
    def _indexed(self) -> dict[str, bytes]:
        return indexed_fields(self._layout.index, self._kind.KIND)

    def _oldest_first(self, ids: Iterable[str]) -> list[R]:
        records = (self._load(self._best[record_id]) for record_id in ids)
        return sorted(filter(None, records), key=attrgetter("created", "id"))

    def _catch_up(self) -> None:
        self._look()
        for record in self._oldest_first(self._unplaced):
            self._replaced.update(record.parents)
            rivals = [head for head in self._heads.get(record.key, ()) if head.id != record.id]
            self._heads[record.key] = [head for head in (*rivals, record) if head.id not in self._replaced]
        self._unplaced = []

    def _load(self, name: str) -> R | None:
        if name not in self._read and name not in self.damaged:
            try:
                fields = self._indexed.pop(name, None) or read_fields(self.folder / name)
                record = self._kind.model_validate_json(fields)
                if record.id != id_of(name):
                    raise ValueError("The file holds another record than its name says.")
                self._read[name] = (record, fields)
            except (DamagedFileError, ValueError):
                self.damaged[name] = str(damaged(self.folder / name))
        return self._read[name][0] if name in self._read else None

    def _look(self) -> None:
        """Lists the folder again, unless its time stamp proves that nothing has changed."""
        try:
            changed_ns = self.folder.stat().st_mtime_ns
        except (FileNotFoundError, NotADirectoryError):
            changed_ns = 0
        if changed_ns == self._listed_at:
            return
        # A file that arrives within the same tick of the file system's clock leaves the stamp as it is.
        tick_ns = SECOND_NS // 20 if changed_ns % SECOND_NS else 3 * SECOND_NS
        self._listed_at = changed_ns if time.time_ns() - changed_ns > tick_ns else None
        listing = set(names_in(self.folder))
        if not self._listing <= listing:
            self._listing, self._names, self._best = set(), set(), {}
            self._heads, self._replaced, self._unplaced = {}, set(), []
            self._read = {name: entry for name, entry in self._read.items() if name in listing}
            self.damaged = {}
            self._edition += 1
        for name in listing - self._listing:
            if RECORD_FILE.fullmatch(name):
                self._note(name)
        self._listing = listing

    def _note(self, name: str) -> None:
        self._names.add(name)
        self._edition += 1
        self._unplaced.append(id_of(name))
        rival = self._best.setdefault(id_of(name), name)
        if rival is not name and completeness(name) > completeness(rival):
            self._best[id_of(name)] = name
