"""Copying records between projects. Files never change, so a merge is a union."""

import shutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from sorilab_projects import withdrawal
from sorilab_projects.catalogue import Catalogue
from sorilab_projects.errors import DamagedFileError
from sorilab_projects.layout import id_of, require_space
from sorilab_projects.project import Project
from sorilab_projects.records.base import Record
from sorilab_projects.records.housekeeping import About, Withdrawal
from sorilab_projects.verification import record_files, verify_file


@dataclass
class Merged:
    """How many files of each kind were new, and a message for each that was left out as damaged."""

    added: dict[str, int] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


def copy_records(source: Catalogue, target: Project, records: Iterable[Record]) -> None:
    """Copies these versions unchanged, each with the file that holds its content."""
    for record in records:
        for path in {source.layout.path(record), source.content_path(record)}:
            _copy(path, target)


def merge(
    target: Project, source: Catalogue, on_progress: Callable[[float], None] = lambda _: None
) -> Merged:
    """Adds what `source` has and `target` lacks, except what either of them has withdrawn."""
    merged = Merged()
    erased = withdrawal.withdrawn(target) | withdrawal.withdrawn(source)
    # Withdrawals go first, so that a merge which is cut short has already honoured them.
    paths = sorted(record_files(source), key=lambda path: path.parent.name != Withdrawal.KIND)
    for done, path in enumerate(paths):
        on_progress(done / len(paths))
        kind = path.parent.name
        record = source.shelves[kind].get(id_of(path.name))
        if kind == About.KIND or id_of(path.name) in erased or (record and record.key in erased):
            continue
        try:
            if _copy(path, target):
                merged.added[kind] = merged.added.get(kind, 0) + 1
        except DamagedFileError as error:
            merged.problems.append(str(error))
    withdrawal.enforce(target)
    return merged


def _copy(path: Path, target: Project) -> bool:
    destination = target.layout.records / path.parent.name / path.name
    if destination.exists():
        return False
    verify_file(path)
    require_space(target.root, path.stat().st_size)
    with target.layout.new_file(destination) as temporary:
        shutil.copyfile(path, temporary)
    return True
