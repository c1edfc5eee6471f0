"""A project: a folder of immutable HDF5 files, to which any number of programs may add at once."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self, TypeVar

from numpy.typing import ArrayLike

from sorilab_projects import recovery, withdrawal
from sorilab_projects.catalogue import Catalogue
from sorilab_projects.errors import SorilabError, WithdrawnError, WriteError, damaged, writing_to
from sorilab_projects.hdf5 import names_in
from sorilab_projects.index import indexed_files, write_index
from sorilab_projects.journal import Draft, Journal
from sorilab_projects.layout import Layout, as_text, file_name, id_of
from sorilab_projects.record_file import Table, write_record
from sorilab_projects.records.base import Record
from sorilab_projects.records.housekeeping import About, Trash
from sorilab_projects.records.models import Checkpoint
from sorilab_projects.sound import Samples

R = TypeVar("R", bound=Record)

# Rewriting the index costs time for every record, so it waits until this share of them is new.
STALE_SHARE = 0.01
# Files that a file manager leaves in a folder that its user calls empty.
LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}


class Project(Catalogue):
    """Get one from `create` or `open`. Nothing needs saving; `close` only freshens the index."""

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self.notices: list[str] = []  # What opening had to recover, for the user to read.
        self._lost: list[Path] = []

    @classmethod
    def create(cls, folder: str | Path, *, copy_of: Catalogue | None = None) -> Self:
        """Makes an empty project in a new or empty folder, with an identity of its own or another's."""
        root = Path(folder).expanduser().resolve()
        if cls.exists(root):
            raise SorilabError(f"{root} is a project already. Open it, or choose another folder.")
        if root.exists() and (not root.is_dir() or {entry.name for entry in root.iterdir()} - LITTER):
            raise SorilabError(f"{root} is not an empty folder. Choose a new name for the project.")
        project = cls(root)
        with writing_to(root):
            (project.layout.records / About.KIND).mkdir(parents=True)
        identity = copy_of.versions(About) if copy_of else []
        project.add(identity[0] if identity else About(name=as_text(root.name)))
        project.update_index()
        return project

    @classmethod
    def open(cls, folder: str | Path) -> Self:
        """Opens a project's folder, first recovering what a crash left. A pack opens for reading."""
        root = Path(folder).expanduser().resolve()
        if root == Layout(root.parent).index and cls.exists(root.parent):
            root = root.parent
        if not root.exists():
            raise SorilabError(f"There is no project at {root}: the folder does not exist.")
        if not cls.exists(root):
            raise SorilabError(
                f"{root} is not a Sorilab project. Choose a project's folder, or make a new one."
            )
        project = cls(root)
        project.shelves[About.KIND].check_format()
        if project.writable:
            project.notices = recovery.recover(project)
            try:
                withdrawal.finish(project, thoroughly=bool(project.notices))
            except WriteError as error:
                project.notices.append(str(error))
            project.update_index()
        elif any(project.layout.work.glob("*.journal")):
            project.notices.append(
                f"{root} is read-only, so its unfinished work is neither shown nor backed up. "
                "Copy the whole folder to a disk that can be written, and open it there."
            )
        return project

    @staticmethod
    def exists(folder: Path) -> bool:
        about = Layout(folder).records / About.KIND
        return about.is_dir() or bool(names_in(about))

    @property
    def writable(self) -> bool:
        return self.root.is_dir() and os.access(self.root, os.W_OK)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.update_index()

    def add(
        self,
        record: R,
        *,
        arrays: Mapping[str, ArrayLike] | None = None,
        tables: Mapping[str, Table] | None = None,
        sound: Iterable[Samples] = (),
        approve: Callable[[R], object] = lambda _: None,
    ) -> R:
        """Stores a record whole or not at all, and returns it as stored.

        It is marked as simulated if anything that it was made from is. `approve` sees it once its
        samples are counted and hashed, and can still keep it out by raising.
        """
        sources = filter(None, map(self.find, record.made_from))
        if not record.simulated and any(source.simulated for source in sources):
            record = record.replace(simulated=True)
        target = self.layout.path(record)
        if target.exists():
            raise ValueError(f"{target} is stored already, and a stored record never changes.")
        with self.layout.new_file(target) as path:
            stored = write_record(path, record, arrays or {}, tables or {}, sound)
            approve(stored)
            if withdrawal.is_erased(record, withdrawal.withdrawn(self)):
                raise WithdrawnError(f"The {record.KIND} was not stored: what it belongs to has been erased.")
        self._shelf(type(record)).remember(file_name(stored), stored)
        return stored

    def revise(self, record: R, **changes: object) -> R:
        """Stores the next version, with other fields and the same content."""
        return self.add(record.successor(content_in=record.content_in or record.id, **changes))

    def settle(self, record: R, **changes: object) -> R:
        """Like `revise`, but the new version replaces every head of its thing, which ends a conflict."""
        heads = self.heads_of(type(record), record.key)
        return self.revise(record, parents=tuple(head.id for head in heads), **changes)

    def journal(self, record: Record, tables: Mapping[str, Sequence[NamedTuple]] | None = None) -> Journal:
        """Starts work on a record that is stored change by change."""
        return Journal(self.root, record, tables)

    def draft(self, record_id: str) -> Draft:
        """What a journal holds so far."""
        return Draft(self.layout.journal(record_id))

    def seal(self, kind: type[R], record_id: str, **changes: object) -> R:
        """Turns a journal whose writer has let go into its record, with some last changes to its fields."""
        recovery.seal(self, record_id, changes)
        record = self.get(kind, record_id)
        # Another program may have opened the project and sealed the journal first.
        return record if record.replace(**changes) == record else self.revise(record, **changes)

    def trash(self, records: Iterable[Record]) -> Trash:
        return self.add(Trash(keys=tuple(record.key for record in records)))

    def restore(self, trash: Trash) -> None:
        self.settle(trash, restored=True)

    def erase(self, records: Iterable[Record], reason: str = "") -> None:
        """Deletes these things for good, with all that belongs to them. No merge brings them back."""
        withdrawal.withdraw(self, withdrawal.doomed([self], {record.key for record in records}), reason)

    def update_index(self, *, always: bool = False) -> None:
        """Rewrites `project.h5` if it is lost or stale. Where it cannot, reading is merely slower."""
        if not self.writable:
            return
        if self.look_for_lost_files() <= STALE_SHARE and not always:
            return
        entries = {kind: shelf.entries() for kind, shelf in self.shelves.items()}
        for path in self._lost:
            entries[path.parent.name].setdefault(path.name, ("", b""))
        with suppress(WriteError):
            write_index(self.layout, entries)

    def look_for_lost_files(self) -> float:
        """Notes for `damaged` the files that were indexed and have gone. Returns the share that is stale.

        No record names a newest version, so only the index can tell that an earlier one counts in its place.
        """
        indexed = indexed_files(self.layout.index)
        names = self.file_names()
        erased, gone = withdrawal.withdrawn(self), indexed.keys() - names
        self._lost = [
            self.layout.records / indexed[name] / name
            for name in sorted(gone)
            if indexed[name] in self.shelves.keys() - {Checkpoint.KIND} and id_of(name) not in erased
        ]
        new = len(names) - (len(indexed) - len(gone))
        return (new + len(gone) - len(self._lost)) / max(len(names), 1)

    def damaged(self) -> list[str]:
        lost = [f"{damaged(path)} Deleting project.h5 gives it up." for path in self._lost]
        return super().damaged() + lost
