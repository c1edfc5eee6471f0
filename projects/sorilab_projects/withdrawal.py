"""Erasing what a withdrawal names, and all that belongs to it, wherever the withdrawal arrives."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from sorilab_projects.catalogue import Catalogue
from sorilab_projects.errors import writing_to
from sorilab_projects.index import indexed_files
from sorilab_projects.layout import id_of
from sorilab_projects.records.housekeeping import Withdrawal
from sorilab_projects.recovery import DAMAGED_SUFFIX

if TYPE_CHECKING:
    from sorilab_projects.project import Project


def withdrawn(project: Catalogue) -> set[str]:
    return {erased for withdrawal in project.versions(Withdrawal) for erased in withdrawal.erased}


def doomed(projects: Sequence[Catalogue], keys: Collection[str]) -> set[str]:
    """The keys and ids of these things and of all that they own, across projects that are to be one.

    Only heads say who owns a thing: a recording that was moved to another subject is that subject's.
    """
    if not keys:
        return set()
    records = [record for project in projects for record in project.everything()]
    replaced = {parent for record in records for parent in record.parents}
    falls_with: dict[str, set[str]] = defaultdict(set)
    for record in records:
        falls_with[record.key].add(record.id)
        for owner in () if record.id in replaced else record.owners():
            falls_with[owner].add(record.key)
    found, fresh = set(keys), set(keys)
    while fresh := {other for one in fresh for other in falls_with.get(one, ())} - found:
        found |= fresh
    return found


def withdraw(project: "Project", ids: set[str], reason: str) -> None:
    """Records the ids before it deletes their files, so that the next open finishes what a crash leaves."""
    if new := ids - withdrawn(project):
        project.add(Withdrawal(erased=tuple(sorted(new)), reason=reason))
    with writing_to(project.root):
        for path in (*project.files(), *project.layout.work.glob(f"*{DAMAGED_SUFFIX}")):
            if id_of(path.name) in ids:
                path.unlink(missing_ok=True)
    if not ids.isdisjoint(map(id_of, indexed_files(project.layout.index))):
        project.update_index(always=True)


def finish(project: "Project", *, thoroughly: bool) -> None:
    """Erases what earlier withdrawals cover. Unless `thoroughly`, it first looks for a sign of any."""
    if not (erased := withdrawn(project)):
        return
    names = indexed_files(project.layout.index).union(*(shelf.names() for shelf in project.shelves.values()))
    if thoroughly or not erased.isdisjoint(map(id_of, names)):
        withdraw(project, doomed([project], erased), "It belongs to something that was withdrawn.")
