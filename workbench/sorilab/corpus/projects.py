"""Making, opening and checking a project."""

from pathlib import Path

from sorilab.progress import SILENT, Progress
from sorilab.wording import counted
from sorilab_projects import Project, SorilabError, merging, verification, withdrawal
from sorilab_projects.records.housekeeping import About

__all__ = ["Project", "SorilabError", "check", "new", "open", "repair"]

new = Project.create
open = Project.open


def check(project: Project, *, progress: Progress = SILENT) -> list[str]:
    """Verifies every checksum and reference, and returns a message for each problem."""
    fresh = Project(project.root)  # It remembers nothing of files that have since been repaired.
    problems = verification.problems(fresh, lambda done: progress(done, "Verifying files"))
    fresh.update_index(always=True)
    return problems


def repair(project: Project, backup: str | Path, *, progress: Progress = SILENT) -> int:
    """Replaces damaged and missing files by their twins in a backup of it. Returns how many."""
    source = Project.open(backup)
    if project.shelves[About.KIND].names() and not project.is_copy_of(source):
        raise SorilabError(f"{source.root} is not a backup of this project.")
    mended = merging.mend(project, progress.each(source.files(), "Looking for damaged files"))
    withdrawal.finish(project, thoroughly=True)
    repaired = sum(mended.added.values())
    if mended.problems:
        lost = f"Restored {counted(repaired, 'file')}. The backup cannot supply the rest:"
        raise SorilabError("\n".join([lost, *mended.problems]))
    return repaired
