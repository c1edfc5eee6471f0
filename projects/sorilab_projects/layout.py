"""Where things stand in a project's folder, and how a file gets there whole or not at all."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from sorilab_projects.errors import WriteError, disk_full, writing_to
from sorilab_projects.records.base import Record, new_id

if TYPE_CHECKING:
    from filelock import BaseFileLock

RECORD_FILE = re.compile(r"(?P<id>[0-9a-f]{32})(\.part(?P<recovered>\d+))?\.h5")
# HDF5 cannot close a file safely on a full disk, so writing stops while this much is still free.
RESERVE_BYTES = 4 << 20


def file_name(record: Record) -> str:
    """A recovered part has a name of its own, so that the complete record can arrive beside it."""
    return f"{record.id}.part{record.recovered}.h5" if record.recovered else f"{record.id}.h5"


def id_of(name: str) -> str:
    """The id in the name of a record's file, a journal or a lock."""
    return name.partition(".")[0]


def completeness(name: str) -> float:
    """Ranks the files of one id: the complete record, then the parts by their length."""
    match = RECORD_FILE.fullmatch(name)
    return int(match["recovered"]) if match and match["recovered"] else float("inf")


def as_text(path: str | Path) -> str:
    """A path as text that can be stored. Bytes that are not UTF-8 are spelt out, so that names stay apart."""
    return os.fsencode(path).decode(errors="backslashreplace")


def require_space(folder: Path, size_bytes: int) -> None:
    if shutil.disk_usage(folder).free < size_bytes + RESERVE_BYTES:
        raise disk_full(folder)


def sync_folder(folder: Path) -> None:
    """Makes a new name in the folder survive a power cut. Windows has no such call, and needs none."""
    if sys.platform != "win32":
        with suppress(OSError):  # Some network file systems refuse it.
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


@dataclass(frozen=True)
class Layout:
    root: Path

    @property
    def index(self) -> Path:
        return self.root / "project.h5"

    @property
    def records(self) -> Path:
        return self.root / "records"

    @property
    def work(self) -> Path:
        """Journals, half-written files and their locks. It is empty when the project is at rest."""
        return self.root / "work"

    def path(self, record: Record) -> Path:
        return self.records / record.KIND / file_name(record)

    def journal(self, record_id: str) -> Path:
        return self.work / f"{record_id}.journal"

    def claim(self, work_id: str, wait_s: float = -1) -> "BaseFileLock":
        """Takes the lock whose holder owns the work files of this id. The system frees it if the holder dies.

        Raises `TimeoutError` if another holds it for longer than `wait_s`.
        """
        from filelock import FileLock  # It imports asyncio, which reading a project never needs.

        if self.root.is_file():
            raise WriteError(
                f"{self.root} is a pack, which is read-only. Merge it into a project to work on it."
            )
        path = self.work / f"{work_id}.lock"
        self.work.mkdir(exist_ok=True)
        lock = FileLock(path, thread_local=False)
        lock.acquire(timeout=wait_s)
        while not path.exists():  # Its last holder removed it, and a lock on a removed file guards nothing.
            lock.release()
            lock.acquire(timeout=wait_s)
        return lock

    def clear_work(self, work_id: str, lock: "BaseFileLock") -> None:
        """Ends a piece of work: removes its files, then its lock."""
        try:
            self.journal(work_id).unlink(missing_ok=True)
            (self.work / f"{work_id}.tmp").unlink(missing_ok=True)
            with suppress(PermissionError):  # Windows keeps an open file, and filelock removes it on release.
                Path(lock.lock_file).unlink(missing_ok=True)
        finally:
            lock.release()

    @contextmanager
    def holding(self, work_id: str) -> Iterator[None]:
        """Owns this id's work for the length of the block. Another program that wants it waits."""
        with writing_to(self.root):
            lock = self.claim(work_id)
        try:
            yield
        finally:
            with writing_to(self.root):
                self.clear_work(work_id, lock)

    @contextmanager
    def new_file(self, target: Path) -> Iterator[Path]:
        """Gives a temporary path to write. On success it is synced and renamed to `target`."""
        work_id = new_id()
        temporary = self.work / f"{work_id}.tmp"
        with self.holding(work_id), writing_to(self.root):
            yield temporary
            with temporary.open("r+b") as file:
                os.fsync(file.fileno())
            if not target.parent.is_dir():
                target.parent.mkdir(parents=True, exist_ok=True)
                sync_folder(target.parent.parent)
            temporary.replace(target)
            sync_folder(target.parent)
