"""Copying records between projects. Files never change, so a merge is a union."""

import shutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from sorilab_projects import withdrawal
from sorilab_projects.catalogue import Catalogue
from sorilab_projects.errors import DamagedFileError, damaged
from sorilab_projects.hdf5 import copy_content, creating, reading
from sorilab_projects.layout import id_of, require_space
from sorilab_projects.project import Project
from sorilab_projects.records.base import Record
from sorilab_projects.records.housekeeping import About, Withdrawal
from sorilab_projects.records.models import Checkpoint
from sorilab_projects.verification import verify_file


@dataclass
class Merged:
    """How many files of each kind were new, and a message for each that was left out as damaged."""

    added: dict[str, int] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)

    def take(self, path: Path, target: Project) -> None:
        try:
            copy_file(path, target)
            self.added[path.parent.name] = self.added.get(path.parent.name, 0) + 1
        except DamagedFileError as error:
            self.problems.append(str(error))


def travelling_files(project: Catalogue) -> list[Path]:
    """All but the checkpoints, which come and go while a model trains."""
    return [path for path in project.files() if path.parent.name != Checkpoint.KIND]


def copy_records(source: Catalogue, target: Project, records: Iterable[Record]) -> None:
    """Copies these versions unchanged, each with the file that holds its content."""
    for record in records:
        for path in (source.content_path(record), source.layout.path(record)):
            if not _twin(path, target).exists():
                copy_file(path, target)


def merge(
    target: Project, source: Catalogue, on_progress: Callable[[float], None] = lambda _: None
) -> Merged:
    """Adds what `source` has and `target` lacks, except what either of them has withdrawn."""
    merged = Merged()
    erased = withdrawal.doomed([target, source], withdrawal.withdrawn(target) | withdrawal.withdrawn(source))
    have = {path.name for path in target.files()}
    paths = [
        path
        for path in travelling_files(source)
        if path.name not in have and path.parent.name != About.KIND and id_of(path.name) not in erased
    ]
    # Withdrawals go first, so that a merge which is cut short has already honoured them. Then the oldest,
    # so that it leaves no record without what that was made from.
    age = {
        record.id: place
        for place, record in enumerate(sorted(source.everything(), key=lambda one: one.created))
    }
    paths.sort(key=lambda path: (path.parent.name != Withdrawal.KIND, age.get(id_of(path.name), -1)))
    for done, path in enumerate(paths):
        on_progress(done / len(paths))
        merged.take(path, target)
    withdrawal.withdraw(target, erased, "It belongs to something that was withdrawn.")
    return merged


def mend(target: Project, originals: Iterable[Path]) -> Merged:
    """Of these files of another copy, takes those whose twins in `target` are damaged or missing."""
    mended = Merged()
    erased = withdrawal.withdrawn(target)
    for path in originals:
        try:
            if id_of(path.name) not in erased:
                verify_file(_twin(path, target))
        except DamagedFileError:
            mended.take(path, target)
    return mended


def copy_file(path: Path, target: Project) -> None:
    """The copy is verified before it takes its name, which finds damage in the original too."""
    with target.layout.new_file(_twin(path, target)) as temporary:
        if path.is_file():
            require_space(target.root, path.stat().st_size)
            shutil.copyfile(path, temporary)
        else:
            with reading(path) as packed, creating(temporary) as file:
                copy_content(packed, file)
        try:
            verify_file(temporary)
        except DamagedFileError as error:
            raise damaged(path) from error


def _twin(path: Path, target: Project) -> Path:
    return target.layout.records / path.parent.name / path.name
