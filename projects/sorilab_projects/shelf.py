"""All the records of one kind, kept in step with their folder."""

import os
import re
import time
from collections.abc import Iterable, Set
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from threading import RLock
from typing import Any, Generic, TypeVar

import msgspec

from sorilab_projects.errors import DamagedFileError, damaged
from sorilab_projects.hdf5 import names_in
from sorilab_projects.index import indexed_fields
from sorilab_projects.layout import RECORD_FILE, Layout, completeness, id_of
from sorilab_projects.record_file import read_fields
from sorilab_projects.records.base import Record

R = TypeVar("R", bound=Record)
B = TypeVar("B", bound=msgspec.Struct)

SECOND_NS = 10**9
ID = re.compile(rb'"([0-9a-f]{32})"')


class _Entry(msgspec.Struct, gc=False):
    """One file: what it takes to place it among the versions, and its fields still as JSON."""

    id: str
    key: str
    parents: tuple[str, ...]
    created: datetime
    name: str = ""
    file: str = msgspec.field(default="", name="_file")
    fields: bytes = msgspec.field(default=b"", name="_fields")
    # Both are made when they are first wanted.
    record: Any = msgspec.field(default=None, name="_record")
    ids: tuple[bytes, ...] = msgspec.field(default=(), name="_ids")


_ENTRIES = msgspec.json.Decoder(_Entry)


def _oldest_first(entries: list[_Entry]) -> list[_Entry]:
    return sorted(entries, key=attrgetter("created", "id"))


class Shelf(Generic[R]):
    """Reads each file's fields once, from the index where that has them, and notices other writers' files.

    Making a whole record costs twenty times more than placing it, so that waits until it is asked for,
    and is done without the lock: thousands take long enough to hold up the window.
    """

    _listing: set[str]
    _unplaced: list[str]  # Ids that the heads do not yet account for.

    def __init__(self, layout: Layout, kind: type[R]) -> None:
        self.folder = layout.records / kind.KIND
        self.damaged: dict[str, str] = {}
        self._layout = layout
        self._kind = kind
        self._guard = RLock()
        self._edition = 0
        self._changed_ns = 0
        self._listed_at: int | None = None
        self._entries: dict[str, _Entry] = {}
        self._forget_listing()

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
            return next(iter(self._whole([self._entry(path.name)])), None) if path else None

    def versions(self, naming: str = "") -> list[R]:
        """Every readable version, or those whose fields hold the id `naming`, oldest first."""
        wanted = naming.encode()
        return self._whole(_oldest_first([one for one in self._every_entry() if wanted in one.fields]))

    def mentioning(self, ids: Set[str]) -> list[R]:
        """The versions whose fields hold any of these ids, oldest first."""
        wanted, entries = {one.encode() for one in ids}, self._every_entry()
        for entry in entries:
            entry.ids = entry.ids or tuple(set(ID.findall(entry.fields)))
        return self._whole(_oldest_first([one for one in entries if not wanted.isdisjoint(one.ids)]))

    def heads(self, naming: str = "") -> dict[str, list[R]]:
        """For each key, the versions that no other replaces. The oldest thing comes first."""
        with self._guard:
            self._catch_up()
            lines = self._heads.copy()
        if wanted := naming.encode():
            lines = {one.key: line for line in lines.values() for one in line if wanted in one.fields}
        return {key: heads for key, line in lines.items() if (heads := self._whole(line))}

    def heads_of(self, key: str) -> list[R]:
        with self._guard:
            self._catch_up()
            return self._whole(self._heads.get(key, ()))

    def conflicts(self) -> set[str]:
        with self._guard:
            self._catch_up()
            return {key for key, entries in self._heads.items() if len(entries) > 1}

    def briefs(self, brief: type[B], hidden: set[str]) -> list[B]:
        """Some fields of the version that counts of each thing, the oldest thing first."""
        with self._guard:
            self._catch_up()
            known, decode = self._briefs.setdefault(brief, {}), msgspec.json.Decoder(brief).decode
            found = []
            for key, entries in self._heads.items():
                if len(entries) == 1 and key not in hidden:
                    if (file := entries[0].file) not in known:
                        known[file] = decode(entries[0].fields)
                    found.append(known[file])
                elif key not in hidden and (heads := self._whole(entries)):
                    found.append(decode(self._kind.among(heads).model_dump_json()))
            return found

    def size_bytes(self) -> int:
        """Of all the files, each of which is measured once."""
        folder = f"{self.folder}{os.sep}"
        with self._guard:
            for name in self.names() - self._sizes.keys():
                try:
                    self._sizes[name] = os.stat(folder + name).st_size  # noqa: PTH116 - a Path triples the time
                except OSError:
                    continue
            return sum(self._sizes.values())

    def entries(self) -> dict[str, tuple[str, bytes]]:
        """The name and the JSON fields of each readable file, for the index."""
        with self._guard:
            found = filter(None, map(self._entry, sorted(self.names())))
            return {entry.file: (entry.name, entry.fields) for entry in found}

    def check_format(self) -> None:
        """Raises if a file has a newer format. It asks the files, which the index may lag behind."""
        for name in self.names():
            with suppress(DamagedFileError):
                read_fields(self.folder / name)

    def remember(self, name: str, record: R) -> None:
        """Spares reading a file that this process has just written."""
        with self._guard:
            if entry := self._entry(name, record.model_dump_json().encode()):
                entry.record = record
            self._listing.add(name)
            self._note([name])

    @cached_property
    def _indexed(self) -> dict[str, bytes]:
        return indexed_fields(self._layout.index, self._kind.KIND)

    def _entry(self, name: str, fields: bytes = b"") -> _Entry | None:
        if name not in self._entries and name not in self.damaged:
            try:
                fields = fields or self._indexed.pop(name, b"") or read_fields(self.folder / name)
                entry = _ENTRIES.decode(fields)
                if not name.startswith(entry.id):
                    raise ValueError("The file holds another record than its name says.")
                entry.file, entry.fields = name, fields
                self._entries[name] = entry
            except (DamagedFileError, ValueError, msgspec.DecodeError):
                self.damaged[name] = str(damaged(self.folder / name))
        return self._entries.get(name)

    def _whole(self, entries: Iterable[_Entry | None]) -> list[R]:
        records = []
        for entry in filter(None, entries):
            try:
                if entry.record is None:
                    entry.record = self._kind.model_validate_json(entry.fields)
                records.append(entry.record)
            except ValueError:
                self.damaged[entry.file] = str(damaged(self.folder / entry.file))
        return records

    def _every_entry(self) -> list[_Entry]:
        with self._guard:
            self._look()
            return self._entries_of(self._best)

    def _entries_of(self, ids: Iterable[str]) -> list[_Entry]:
        return list(filter(None, map(self._entry, map(self._best.__getitem__, ids))))

    def _catch_up(self) -> None:
        self._look()
        replaced = self._replaced
        for entry in _oldest_first(self._entries_of(self._unplaced)):
            replaced.update(entry.parents)
            heads = [] if entry.id in replaced else [entry]
            if rivals := self._heads.get(entry.key):
                heads[:0] = [one for one in rivals if one.id != entry.id and one.id not in replaced]
            self._heads[entry.key] = heads
        self._unplaced = []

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
        # A damaged file may have been repaired, so it gets another try.
        if not self._listing <= listing or (self.damaged and changed_ns != self._changed_ns):
            for gone in self._listing - listing:
                self._entries.pop(gone, None)
            self._forget_listing()
        self._note(list(filter(RECORD_FILE.fullmatch, listing - self._listing)))
        self._listing, self._changed_ns = listing, changed_ns

    def _forget_listing(self) -> None:
        self._edition += 1
        self.damaged = {}
        self._listing = set()
        self._names: set[str] = set()
        self._best: dict[str, str] = {}
        self._heads: dict[str, list[_Entry]] = {}
        self._replaced: set[str] = set()
        self._briefs: dict[type, dict[str, Any]] = {}
        self._sizes: dict[str, int] = {}
        self._unplaced = []

    def _note(self, names: list[str]) -> None:
        self._names.update(names)
        self._edition += len(names)
        self._unplaced += (ids := list(map(id_of, names)))
        for record_id, name in zip(ids, names, strict=True):
            rival = self._best.setdefault(record_id, name)
            if rival is not name and completeness(name) > completeness(rival):
                self._best[record_id] = name
