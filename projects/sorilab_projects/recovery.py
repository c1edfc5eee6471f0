"""Turning journals into records: when their work ends, or at the next open after a crash."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from sorilab_projects.errors import DamagedFileError, SorilabError, WithdrawnError, WriteError, writing_to
from sorilab_projects.journal import Draft
from sorilab_projects.layout import id_of
from sorilab_projects.records.base import SoundRecord

if TYPE_CHECKING:
    from filelock import BaseFileLock

    from sorilab_projects.project import Project

WORK_SUFFIXES = (".journal", ".lock", ".tmp")
DAMAGED_SUFFIX = ".damaged"
# Another program may be sealing the same journal, and a take of hours needs minutes.
SEAL_WAIT_S = 1800


def recover(project: "Project") -> list[str]:
    """Stores or clears the work of every writer that is gone, and says what was done."""
    work = project.layout.work
    leftovers = work.iterdir() if work.is_dir() else ()
    notices = []
    for work_id in sorted({id_of(path.name) for path in leftovers if path.suffix in WORK_SUFFIXES}):
        try:
            with writing_to(project.root):
                if lock := _take_over(project, work_id, wait_s=0):
                    notices += _store(project, work_id, lock, {})
        except WriteError as error:
            notices.append(f"Unfinished work is kept, but could not be recovered yet. {error}")
        except WithdrawnError as error:
            notices.append(str(error))
    return notices


def seal(project: "Project", record_id: str, changes: Mapping[str, object]) -> None:
    with writing_to(project.root):
        lock = _take_over(project, record_id, SEAL_WAIT_S)
        if lock is None:
            raise SorilabError(f"Another program is still writing {project.layout.journal(record_id)}.")
        project.notices += _store(project, record_id, lock, changes)


def _take_over(project: "Project", work_id: str, wait_s: float) -> "BaseFileLock | None":
    try:
        return project.layout.claim(work_id, wait_s)
    except TimeoutError:
        return None


def _store(
    project: "Project", work_id: str, lock: "BaseFileLock", changes: Mapping[str, object]
) -> list[str]:
    """The journal goes only once its record is safe, so a crash in here loses nothing either."""
    try:
        notices = (
            _store_journal(project, work_id, changes) if project.layout.journal(work_id).exists() else []
        )
    except WithdrawnError:
        project.layout.clear_work(work_id, lock)
        raise
    except BaseException:
        lock.release()
        raise
    project.layout.clear_work(work_id, lock)
    return notices


def _store_journal(project: "Project", record_id: str, changes: Mapping[str, object]) -> list[str]:
    path = project.layout.journal(record_id)
    notices = []
    try:
        draft = Draft(path)
        is_damaged = draft.is_damaged
        if not draft.is_empty and not project.layout.path(draft.record).exists():
            record = project.add(draft.record.replace(**changes), tables=draft.tables, sound=draft.blocks())
            if record.recovered:
                length = f" ({record.duration_s:.1f} s)" if isinstance(record, SoundRecord) else ""
                notices.append(f"Recovered the interrupted {record.KIND} “{record.title}”{length}.")
    except DamagedFileError:
        is_damaged = True
    if is_damaged:
        kept = path.replace(path.with_suffix(DAMAGED_SUFFIX))
        notices.append(
            f"A journal is damaged, and what follows the damage could not be read. It is kept as {kept}."
        )
    return notices
