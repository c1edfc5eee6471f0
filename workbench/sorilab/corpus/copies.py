"""Moving work between computers: merging, backing up and packing."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from sorilab.corpus.lookup import each_named
from sorilab.corpus.subjects import follow_unions, namesakes
from sorilab.progress import SILENT, Progress
from sorilab.wording import counted
from sorilab_projects import Project, SorilabError, merging, packing
from sorilab_projects.records.housekeeping import Dispatch
from sorilab_projects.records.recordings import Recording
from sorilab_projects.records.subjects import Subject


@dataclass
class Copied:
    """How many files of each kind were new, and a message for each that was left out as damaged.

    Attributes:
        namesakes: After a merge, pairs of subjects who share a name and may be one person.
    """

    added: dict[str, int]
    problems: list[str]
    namesakes: list[tuple[Subject, Subject]]

    def summary(self) -> str:
        kinds = ", ".join(f"{kind.replace('_', ' ')}: {count:,}" for kind, count in self.added.items())
        news = f"Copied and verified {counted(sum(self.added.values()), 'new file')} ({kinds})."
        return "\n".join([news if self.added else "There was nothing new to copy.", *self.problems])


def merge(project: Project, other: str | Path, *, progress: Progress = SILENT) -> Copied:
    """Adds what another project, pack or kit has and this one lacks. The other is left as it is."""
    before = {subject.key for subject in project.current(Subject)}
    merged = merging.merge(project, Project.open(other), lambda done: progress(done, "Merging"))
    follow_unions(project)
    met = [pair for pair in namesakes(project) if (pair[0].key in before) != (pair[1].key in before)]
    return Copied(merged.added, merged.problems, met)


def back_up(project: Project, folder: str | Path, *, progress: Progress = SILENT) -> Copied:
    """Copies what is new to a folder, which opens as a project. Withdrawals erase there too."""
    root = outside(project, folder)
    if not Project.exists(root):
        Project.create(root, copy_of=project)
    with Project.open(root) as copy:
        if not copy.is_copy_of(project):
            raise SorilabError(f"{root} holds another project. Choose an empty folder for the back-up.")
        merged = merging.merge(copy, project, lambda done: progress(done, "Backing up"))
        if not merged.problems:
            merging.copy_records(
                project, copy, log_dispatch(project, "back-up", root, project.versions(Recording))
            )
    return Copied(merged.added, merged.problems, [])


def pack(
    project: Project,
    file: str | Path,
    *,
    recordings: Iterable[str | Recording] | None = None,
    progress: Progress = SILENT,
) -> Path:
    """Writes the project, or some recordings with their labels, as one `.h5` file that opens and merges."""
    target = outside(project, file)
    if target.exists():
        raise SorilabError(f"{target} exists already. Choose a new name for the pack.")
    chosen = project.versions(Recording) if recordings is None else each_named(project, Recording, recordings)
    if recordings is not None and not chosen:
        raise SorilabError("No recording is chosen, so there is nothing to pack.")
    records = None if recordings is None else packing.selection(project, {one.key for one in chosen})
    packing.pack(project, target, records, lambda done: progress(done, "Packing"))
    log_dispatch(project, "pack", target, chosen)
    return target


def last_back_up(project: Project) -> Dispatch | None:
    return next((one for one in reversed(project.versions(Dispatch)) if one.purpose == "back-up"), None)


def log_dispatch(
    project: Project,
    purpose: Literal["pack", "back-up", "export"],
    destination: Path,
    recordings: Iterable[Recording],
) -> list[Dispatch]:
    """Notes whose voices left the project, unless the project is read-only."""
    subjects = tuple(sorted({recording.subject for recording in recordings if recording.subject}))
    entry = Dispatch(purpose=purpose, destination=str(destination), subjects=subjects)
    return [project.add(entry)] if project.writable else []


def outside(project: Project, path: str | Path) -> Path:
    """Copies inside the project's folder would travel with it unseen, and outlive a withdrawal."""
    target = Path(path).expanduser().resolve()
    if target.is_relative_to(project.root):
        raise SorilabError(f"{target} is inside the project. Choose a place outside it.")
    return target
