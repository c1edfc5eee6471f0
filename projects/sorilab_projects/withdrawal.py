"""Erasing what a withdrawal names, wherever the withdrawal arrives."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from sorilab_projects.catalogue import Catalogue
from sorilab_projects.errors import writing_to
from sorilab_projects.index import indexed_files
from sorilab_projects.layout import id_of
from sorilab_projects.records.base import Record
from sorilab_projects.records.housekeeping import Withdrawal
from sorilab_projects.recovery import DAMAGED_SUFFIX

if TYPE_CHECKING:
    from sorilab_projects.project import Project


def all_ids(project: Catalogue, records: Iterable[Record]) -> tuple[str, ...]:
    """The keys of these things, with the ids of all their versions."""
    things = list(records)
    keys = {record.key for record in things}
    versions = (version for kind in set(map(type, things)) for version in project.versions(kind))
    return tuple(sorted(keys | {version.id for version in versions if version.key in keys}))


def withdrawn(project: Catalogue) -> set[str]:
    return {erased for withdrawal in project.versions(Withdrawal) for erased in withdrawal.erased}


def enforce(project: "Project") -> None:
    """Deletes the files of withdrawn things, and their traces in the index."""
    erased = withdrawn(project)
    if not erased:
        return
    with writing_to(project.root):
        for shelf in project.shelves.values():
            names = shelf.names()
            if any(id_of(name) in erased for name in names):
                # A copy of the project may have made versions that the withdrawal could not know.
                erased |= {version.id for version in shelf.versions() if version.key in erased}
                # First versions go last: while one is left, the next open finishes the job.
                for name in sorted(names, key=lambda name: _is_first(shelf.get(id_of(name)))):
                    if id_of(name) in erased:
                        (shelf.folder / name).unlink(missing_ok=True)
        for path in project.layout.work.glob(f"*{DAMAGED_SUFFIX}"):
            if id_of(path.name) in erased:
                path.unlink(missing_ok=True)
    if any(id_of(name) in erased for name in indexed_files(project.layout.index)):
        project.update_index(always=True)


def _is_first(record: Record | None) -> bool:
    return record is None or record.id == record.key
