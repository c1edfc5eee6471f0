"""The verbs that act on a whole project."""

from pathlib import Path

from sorilab.progress import SILENT, Progress
from sorilab_projects import Project, SorilabError, merging, verification

__all__ = ["Project", "SorilabError", "check", "merge", "new", "open"]

new = Project.create
open = Project.open


def check(project: Project, *, progress: Progress = SILENT) -> list[str]:
    """Verifies every checksum and reference, and returns a message for each problem."""
    problems = verification.problems(project, lambda done: progress(done, "Verifying files"))
    project.update_index(always=True)
    return problems


def merge(project: Project, other: str | Path, *, progress: Progress = SILENT) -> merging.Merged:
    """Adds to `project` what the other one has and it lacks."""
    return merging.merge(project, Project.open(other), lambda done: progress(done, "Merging"))
