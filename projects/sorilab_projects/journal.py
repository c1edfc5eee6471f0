"""Work in progress: an append-only, checksummed log of the changes to one future record.

Takes, label edits and votes all use it. Its three changes (set fields, append samples, splice a
table's rows) mean the same for every kind of record, so recovery needs to know none of them.
"""

import json
import os
import struct
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pydantic_core import to_json

from sorilab_projects.errors import DamagedFileError, NewerFormatError, writing_to
from sorilab_projects.layout import Layout, sync_folder
from sorilab_projects.record_file import Table
from sorilab_projects.records.base import FORMAT_VERSION, KINDS, Record
from sorilab_projects.sound import Samples

# An entry is its CRC-32, the sizes of its two parts, a JSON object, and raw samples if it has any.
CHECKSUM = struct.Struct("<I")
SIZES = struct.Struct("<II")
HEAD_BYTES = CHECKSUM.size + SIZES.size


class Journal:
    """The writing end. It is live, and left alone by recovery, until it ends or its process dies.

    A change is confirmed once its method returns, except that samples wait for the next `sync`.
    A change that raises has not happened, and the journal can go on. Use it from one thread at a time.
    """

    def __init__(
        self, root: Path, record: Record, tables: Mapping[str, Sequence[NamedTuple]] | None = None
    ) -> None:
        """Starts the work on `record`, whose tables begin with the given rows."""
        self.record = record
        self._layout = Layout(root)
        self._size = 0
        with writing_to(root):
            self._lock = self._layout.claim(record.id)
            self._file = self._layout.journal(record.id).open("xb", buffering=0)
        rows = {name: _as_objects(table) for name, table in (tables or {}).items()}
        opening = {"format_version": FORMAT_VERSION, "kind": record.KIND, "fields": record, "tables": rows}
        try:
            self._confirm({"op": "open", **opening})
        except BaseException:
            self.discard()
            raise
        sync_folder(self._layout.work)

    def update(self, **changes: object) -> None:
        """Sets fields of the record."""
        changed = self.record.replace(**changes)
        self._confirm({"op": "update", "fields": changed.model_dump(mode="json", include=set(changes))})
        self.record = changed

    def append_samples(self, block: Samples) -> None:
        """Adds (samples, channels). They outlive this process at once, and a power cut after `sync`."""
        entry = {"op": "samples", "dtype": block.dtype.str, "channels": block.shape[1]}
        self._write(entry, block.tobytes())

    def splice(self, table: str, start: int, stop: int, rows: Sequence[NamedTuple]) -> None:
        """Replaces the rows from `start` up to `stop`."""
        self._confirm({"op": "splice", "table": table, "span": (start, stop), "rows": _as_objects(rows)})

    def append_rows(self, table: str, rows: Sequence[NamedTuple]) -> None:
        self._confirm({"op": "splice", "table": table, "span": None, "rows": _as_objects(rows)})

    def sync(self) -> None:
        with writing_to(self._layout.root):
            os.fsync(self._file.fileno())

    def end(self, **changes: object) -> None:
        """Marks the work as complete and lets go of it. `Project.seal` then makes its HDF5 file."""
        try:
            if changes:
                self.update(**changes)
            self._confirm({"op": "end"})
        finally:
            self.abandon()

    def abandon(self) -> None:
        """Lets go without marking the work as complete, just as a crash would."""
        self._file.close()
        self._lock.release()

    def discard(self) -> None:
        """Throws the work away."""
        self._file.close()
        self._layout.clear_work(self.record.id, self._lock)

    def _confirm(self, entry: Mapping[str, object]) -> None:
        self._write(entry, b"")
        self.sync()

    def _write(self, entry: Mapping[str, object], data: bytes) -> None:
        text = to_json(entry)
        body = SIZES.pack(len(text), len(data)) + text + data
        rest = memoryview(CHECKSUM.pack(zlib.crc32(body)) + body)
        with writing_to(self._layout.root):
            try:
                while rest:
                    rest = rest[self._file.write(rest) :]
            except BaseException:
                # Half an entry would hide every later one from the reader.
                with suppress(OSError):
                    self._file.seek(self._size)
                    self._file.truncate()
                raise
        self._size += CHECKSUM.size + len(body)


class Draft:
    """The reading end: what a journal says, up to its first entry that is not whole.

    Attributes:
        record: The record, marked as recovered unless its writer ended the work.
        tables: Its tables, by column.
        is_empty: Nothing was done after the work began.
        is_damaged: Reading stopped at a fault that a crash cannot explain, with more behind it.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.is_damaged = False
        self._record: Record | None = None
        self.is_empty = True
        self.tables: dict[str, Table] = {}
        try:
            self._replay()
        except (KeyError, ValueError, TypeError, AttributeError) as error:
            raise DamagedFileError(f"The journal {path} makes no sense.") from error

    @property
    def record(self) -> Record:
        if self._record is None:
            raise DamagedFileError(f"The journal {self.path} has no readable beginning.")
        return self._record

    def blocks(self) -> Iterator[Samples]:
        """The samples, as (samples, channels) blocks of the type that they were written in."""
        for entry, data in self._entries():
            if entry["op"] == "samples":
                yield _as_block(entry, data)

    def _replay(self) -> None:
        entries = self._entries()
        opening, _ = next(entries, (None, b""))
        if opening is None:
            return
        if opening["format_version"] > FORMAT_VERSION:
            raise NewerFormatError(f"A newer Sorilab left unfinished work in {self.path}. Open it with that.")
        fields, tables = opening["fields"], opening["tables"]
        count, ended, shapes = 1, False, set()
        for entry, data in entries:
            count += 1
            if entry["op"] == "update":
                fields |= entry["fields"]
            elif entry["op"] == "splice":
                rows = tables.setdefault(entry["table"], [])
                start, stop = entry["span"] or (len(rows), len(rows))
                rows[start:stop] = entry["rows"]
            elif entry["op"] == "samples":
                block = _as_block(entry, data)
                shapes.add((block.dtype, block.shape[1]))
            elif entry["op"] == "end":
                ended = True
        if len(shapes) > 1 or any(dtype.kind not in "if" for dtype, _ in shapes):
            raise ValueError("Samples are numbers of one type, with one count of channels.")
        self.tables = {name: _as_columns(rows) for name, rows in tables.items() if rows}
        self.is_empty = count == 1
        self._record = KINDS[opening["kind"]].model_validate(fields | {"recovered": 0 if ended else count})

    def _entries(self) -> Iterator[tuple[dict[str, Any], bytes]]:
        left = self.path.stat().st_size
        with self.path.open("rb") as file:
            while left >= HEAD_BYTES:
                head = file.read(HEAD_BYTES)
                text_bytes, data_bytes = SIZES.unpack_from(head, CHECKSUM.size)
                left -= HEAD_BYTES + text_bytes + data_bytes
                body = file.read(text_bytes + data_bytes) if left >= 0 else b""
                checksum = zlib.crc32(body, zlib.crc32(head[CHECKSUM.size :]))
                if left < 0 or checksum != CHECKSUM.unpack_from(head)[0]:
                    # A crash tears only the last entry. Another entry behind this one means damage.
                    self.is_damaged = _mentions_an_entry(body[1:], file.read(1 << 24)[1:])
                    return
                yield json.loads(body[:text_bytes]), body[text_bytes:]


def _as_block(entry: Mapping[str, Any], data: bytes) -> Samples:
    return np.frombuffer(data, entry["dtype"]).reshape(-1, entry["channels"])


def _as_columns(rows: Sequence[Mapping[str, Any]]) -> Table:
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    if not all(isinstance(cell, int | float | str) for cells in columns.values() for cell in cells):
        raise TypeError("A cell is a number or text.")
    return columns


def _mentions_an_entry(*pieces: bytes) -> bool:
    return any(b'{"op":"' in piece for piece in pieces)


def _as_objects(rows: Sequence[NamedTuple]) -> list[dict[str, object]]:
    return [
        {name: cell.item() if isinstance(cell, np.generic) else cell for name, cell in row._asdict().items()}
        for row in rows
    ]
