"""Taking things out of a project: into the trash, or for good when a subject withdraws."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sorilab.corpus.provenance import Provenance, census
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.base import Record
from sorilab_projects.records.housekeeping import Dispatch, Trash
from sorilab_projects.records.listening import Kit
from sorilab_projects.records.models import Model
from sorilab_projects.records.recordings import Recording
from sorilab_projects.records.subjects import Subject
from sorilab_projects.withdrawal import doomed, withdrawn


@dataclass
class Holdings:
    """Everything that holds some things' data.

    Attributes:
        erased: What erasing them deletes: the things, their labels, sessions and stimuli, in the trash too.
        kept: What was made from them and holds no voice. A model among these is marked from then on.
        to_recall: The packs, back-ups, exports and kits that have left with their voice.
    """

    erased: list[Record]
    kept: list[Record]
    to_recall: list[Record]

    def summary(self) -> str:
        lines = [f"Erased for good: {census(self.erased)}."]
        if self.kept:
            lines.append(f"Made from them, and kept: {census(self.kept)}.")
        if models := [record.title for record in self.kept if isinstance(record, Model)]:
            lines.append(f"Marked as trained on withdrawn data: {', '.join(models)}.")
        if self.to_recall:
            lines.append("Copies to recall (a back-up is cleaned by backing up to it again):")
            lines += dict.fromkeys(f"  {'kit ' * isinstance(one, Kit)}{one.title}" for one in self.to_recall)
        return "\n".join(lines)


def delete(project: Project, records: Sequence[Record]) -> str:
    """Moves things to the trash, a subject with their recordings, and says what depends on them."""
    subjects = {record.key for record in records if isinstance(record, Subject)}
    going = [*records, *(one for one in project.current(Recording) if one.subject in subjects)]
    dependants = Provenance(project).made_into(going)
    project.trash(going)
    message = f"Moved {census(going)} to the trash."
    return f"{message} Made from that, and kept: {census(dependants)}." if dependants else message


def trashed(project: Project) -> list[Record]:
    """What the trash holds, without the subjects who were united with another."""
    found = (project.find(key) for key in sorted(project.trashed()))
    things = (project.latest(type(first), first.key) for first in found if first)
    return [thing for thing in things if not (isinstance(thing, Subject) and thing.same_as)]


def restore(project: Project, records: Iterable[Record]) -> None:
    """Brings things back: a subject with what was deleted with them, a recording with its subject."""
    things = list(records)
    subjects = {record.key for record in things if isinstance(record, Subject)}
    keys = {record.key for record in things} | {one.subject for one in things if isinstance(one, Recording)}
    for trash in project.current(Trash):
        if trash.restored or keys.isdisjoint(trash.keys):
            continue
        staying = [key for key in trash.keys if key not in keys]
        if not subjects.isdisjoint(trash.keys):
            theirs = {one.key for one in project.versions(Recording) if one.subject in subjects}
            staying = [key for key in staying if key not in theirs]
        project.settle(trash, keys=staying or trash.keys, restored=not staying)


def holdings(project: Project, records: Sequence[Record]) -> Holdings:
    """What erasing these things would do. It changes nothing."""
    ids = doomed([project], {record.key for record in records})
    erased = list({record.key: record for record in project.everything() if record.id in ids}.values())
    products = [record for record in Provenance(project).made_into(erased) if record.key not in ids]
    voices = {record.subject for record in erased if isinstance(record, Recording)}
    dispatches = [one for one in project.versions(Dispatch) if not voices.isdisjoint(one.subjects)]
    kits = [record for record in products if isinstance(record, Kit)]
    return Holdings(erased, [record for record in products if record not in kits], [*dispatches, *kits])


def erase(project: Project, records: Sequence[Record], reason: str = "") -> Holdings:
    """Deletes things for good, with all that belongs to them, here and in any copy that later meets this."""
    if not records:
        raise SorilabError("Nothing is chosen, so there is nothing to erase.")
    found = holdings(project, records)
    project.erase(records, reason)
    return found


def uses_withdrawn_data(project: Project, records: Iterable[Record]) -> set[str]:
    """The keys of those that were made from something since erased, directly or through one another."""
    tainted = withdrawn(project)
    marked = set()
    for record in records if tainted else ():
        if not tainted.isdisjoint(record.sources()):
            tainted |= {record.id, record.key}
            marked.add(record.key)
    return marked
