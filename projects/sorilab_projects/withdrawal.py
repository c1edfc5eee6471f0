"""Erasing what a withdrawal names, and all that belongs to it, wherever the withdrawal arrives."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from sorilab_projects.catalogue import Catalogue
from sorilab_projects.errors import DamagedFileError, WriteError
from sorilab_projects.index import indexed_files
from sorilab_projects.journal import Draft
from sorilab_projects.layout import id_of
from sorilab_projects.records.base import Record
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
    replaced.update(*(record.superseded for record in records if isinstance(record, Withdrawal)))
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
        moved = [one.id for one in project.everything() if one.id not in ids and one.owners() & new]
        project.add(Withdrawal(erased=tuple(sorted(new)), reason=reason, superseded=tuple(moved)))
    paths = [path for path in project.files() if id_of(path.name) in ids]
    paths += [path for path in project.layout.work.glob(f"*{DAMAGED_SUFFIX}") if _is_among(path, ids)]
    held = []
    for path in paths:
        try:
            path.unlink(missing_ok=True)
        except OSError:  # Windows keeps a file for as long as any program has it open.
            held.append(path)
    if not ids.isdisjoint(map(id_of, indexed_files(project.layout.index))):
        project.update_index(always=True)
    if held:
        others = f" and {len(held) - 1:,} more" * (len(held) > 1)
        raise WriteError(
            f"The erasing is not finished: {held[0]}{others} cannot be deleted. "
            "Close the windows and programs that have the project open. The next open finishes it."
        )


def is_erased(record: Record, erased: set[str]) -> bool:
    """Whether a version that no withdrawal has seen is covered by one all the same."""
    return bool(erased) and not erased.isdisjoint({record.key, *record.owners()})


def _is_among(journal: Path, ids: set[str]) -> bool:
    """A damaged journal may hold a voice although no record could be made from it."""
    with suppress(DamagedFileError):
        return is_erased(Draft(journal).record, ids)
    return id_of(journal.name) in ids


def finish(project: "Project", *, thoroughly: bool) -> None:
    """Erases what earlier withdrawals cover. Unless `thoroughly`, it first looks for a sign of any."""
    if not (erased := withdrawn(project)):
        return
    names = {*indexed_files(project.layout.index), *project.file_names()}
    if thoroughly or not erased.isdisjoint(map(id_of, names)):
        withdraw(project, doomed([project], erased), "It belongs to something that was withdrawn.")
