"""Moving work between computers: merging, backing up and packing."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sorilab.corpus.lookup import each_named
from sorilab.corpus.removal import restore_speakers
from sorilab.corpus.subjects import follow_unions, namesakes
from sorilab.progress import SILENT, Progress
from sorilab.wording import counted
from sorilab_projects import Project, SorilabError, merging, packing, withdrawal
from sorilab_projects.errors import WriteError
from sorilab_projects.layout import as_text
from sorilab_projects.records.housekeeping import Dispatch, Purpose, Withdrawal
from sorilab_projects.records.listening import Kit, ListeningTest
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
    """Adds what another project, pack or kit has and this one lacks. The other is left as it is.

    A kit takes only the withdrawals of its lab's project, whose recordings and answers must stay there.
    """
    source = Project.open(other)
    if _is_kit_of(project, source):
        return _clean_kit(project, source)
    before = {subject.key for subject in project.current(Subject)}
    merged = merging.merge(project, source, lambda done: progress(done, "Merging"))
    follow_unions(project)
    restore_speakers(project)
    met = [pair for pair in namesakes(project) if (pair[0].key in before) != (pair[1].key in before)]
    return Copied(merged.added, merged.problems, met)


def _is_kit_of(project: Project, lab: Project) -> bool:
    if project.shelves[Recording.KIND].names() or project.is_copy_of(lab):
        return False
    return any(lab.heads_of(ListeningTest, kit.test) for kit in project.versions(Kit))


def _clean_kit(kit: Project, lab: Project) -> Copied:
    news = [one for one in lab.versions(Withdrawal) if kit.find(one.id) is None]
    merging.copy_records(lab, kit, news)
    withdrawal.finish(kit, thoroughly=True)
    return Copied({Withdrawal.KIND: len(news)} if news else {}, [], [])


def backup(project: Project, folder: str | Path, *, progress: Progress = SILENT) -> Copied:
    """Copies what is new to a folder, which opens as a project. Withdrawals erase there too."""
    root = outside(project, folder)
    if not Project.exists(root):
        Project.create(root, copy_of=project)
    with Project.open(root) as copy:
        if not copy.is_copy_of(project):
            raise SorilabError(f"{root} holds another project. Choose an empty folder for the backup.")
        mended = merging.mend(copy, _touched(project, copy))
        merged = merging.merge(copy, project, lambda done: progress(done, "Backing up"))
        merged.added = dict(Counter(merged.added) + Counter(mended.added))
        merged.problems += mended.problems
        if not merged.problems:
            merging.copy_records(
                project, copy, log_dispatch(project, "back-up", root, project.versions(Recording))
            )
    return Copied(merged.added, merged.problems, [])


def _touched(project: Project, copy: Project) -> Iterator[Path]:
    """The files whose copies differ in size, or changed since the last backup. Reading all takes hours."""
    earlier = [one for one in copy.versions(Dispatch) if one.destination == as_text(copy.root)]
    backed_up = copy.layout.path(earlier[-1]).stat().st_mtime_ns if earlier else None
    for path in project.files():
        with suppress(OSError):  # A checkpoint has no copy, and a file in a pack no size.
            found = (copy.root / path.relative_to(project.root)).stat()
            if (backed_up and found.st_mtime_ns > backed_up) or found.st_size != path.stat().st_size:
                yield path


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


def last_backup(project: Project) -> Dispatch | None:
    return next((one for one in reversed(project.versions(Dispatch)) if one.purpose == "back-up"), None)


def log_dispatch(
    project: Project, purpose: Purpose, destination: Path, recordings: Iterable[Recording]
) -> list[Dispatch]:
    """Notes whose voices left the project. A full or read-only one, which most needs a copy, goes without."""
    subjects = tuple(sorted({recording.subject for recording in recordings if recording.subject}))
    entry = Dispatch(purpose=purpose, destination=as_text(destination), subjects=subjects)
    if purpose == "mirror" and any(
        (one.title, one.subjects) == (entry.title, subjects) for one in project.versions(Dispatch)
    ):
        return []  # It gets one take at a time.
    with suppress(WriteError):
        return [project.add(entry)] if project.writable else []
    return []


def outside(project: Project, path: str | Path) -> Path:
    """Copies inside the project's folder would travel with it unseen, and outlive a withdrawal."""
    target = Path(path).expanduser().resolve()
    if target.is_relative_to(project.root):
        raise SorilabError(f"{target} is inside the project. Choose a place outside it.")
    return target
