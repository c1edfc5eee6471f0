"""Making, opening and checking a project."""

from pathlib import Path

from sorilab.progress import SILENT, Progress
from sorilab_projects import Project, SorilabError, merging, verification, withdrawal
from sorilab_projects.errors import DamagedFileError
from sorilab_projects.layout import id_of

__all__ = ["Project", "SorilabError", "check", "new", "open", "repair"]

new = Project.create
open = Project.open


def check(project: Project, *, progress: Progress = SILENT) -> list[str]:
    """Verifies every checksum and reference, and returns a message for each problem."""
    fresh = Project(project.root)  # It remembers nothing of files that have since been repaired.
    problems = verification.problems(fresh, lambda done: progress(done, "Verifying files"))
    fresh.update_index(always=True)
    return problems


def repair(project: Project, back_up: str | Path, *, progress: Progress = SILENT) -> int:
    """Replaces damaged and missing files by their twins in a back-up of it. Returns how many."""
    source = Project.open(back_up)
    if not project.is_copy_of(source):
        raise SorilabError(f"{source.root} is not a back-up of this project.")
    erased = withdrawal.withdrawn(project)
    repaired = 0
    for path in progress.each(source.files(), "Looking for damaged files"):
        try:
            if id_of(path.name) not in erased:
                verification.verify_file(project.root / path.relative_to(source.root))
        except DamagedFileError:
            merging.copy_file(path, project)
            repaired += 1
    withdrawal.finish(project, thoroughly=True)
    return repaired
