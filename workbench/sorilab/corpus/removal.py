"""Taking things out of a project: into the trash, or for good when a subject withdraws."""

from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass

from sorilab.corpus.briefs import RecordingBrief
from sorilab.corpus.lookup import anything_named
from sorilab.corpus.provenance import census, made_into, noun
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.base import Record
from sorilab_projects.records.housekeeping import Dispatch, Trash
from sorilab_projects.records.listening import Kit, ListeningTest, Stimuli
from sorilab_projects.records.models import Model, Result
from sorilab_projects.records.recordings import Recording
from sorilab_projects.records.subjects import Subject
from sorilab_projects.withdrawal import doomed, withdrawn

# The rest are parts of these, or the project's own bookkeeping.
DELETABLE = (Recording, Subject, Model, Result, ListeningTest)


@dataclass
class Holdings:
    """Everything that holds some things' data.

    Attributes:
        erased: What erasing them deletes: the things, their labels, sessions and stimuli, in the trash too.
        kept: What was made from them and holds no voice.
        marked: The models among those that learnt from them, and say so from then on.
        to_recall: The packs, backups, mirrors, exports and kits that have left with their voice.
        unreadable: A message for each damaged or missing file, of which nobody can say whose it is.
    """

    erased: list[Record]
    kept: list[Record]
    marked: list[Record]
    to_recall: list[Record]
    unreadable: list[str]

    def summary(self) -> str:
        lines = [f"Erased for good: {census(self.erased)}."]
        if self.kept:
            lines.append(f"Made from them, and kept: {census(self.kept)}.")
        if models := [record.title for record in self.marked]:
            lines.append(f"Marked as trained on withdrawn data: {', '.join(models)}.")
        if self.to_recall:
            lines.append(
                "Copies to recall (to clean one, back up to it again, or merge into a mirror or kit):"
            )
            lines += dict.fromkeys(f"  {'kit ' * isinstance(one, Kit)}{one.title}" for one in self.to_recall)
        if self.unreadable:
            lines.append("These files cannot be read and are left, though they may hold their data:")
            lines += [f"  {message}" for message in self.unreadable]
        return "\n".join(lines)


def delete(project: Project, records: Sequence[Record]) -> str:
    """Moves things to the trash, a subject with their recordings, and says what depends on them."""
    for record in records:
        if not isinstance(record, DELETABLE):
            raise SorilabError(
                f"“{record.title}” is a {noun(record.KIND)}. "
                "Only recordings, subjects, models, results and listening tests can be deleted."
            )
    subjects = {record.key for record in records if isinstance(record, Subject)}
    going = [*records, *(one for one in project.current(Recording) if one.subject in subjects)]
    dependants = made_into(project, going)
    project.trash(going)
    message = f"Moved {census(going)} to the trash."
    return f"{message} Made from that, and kept: {census(dependants)}." if dependants else message


def list_trash(project: Project) -> list[Record]:
    """What the trash holds, without the subjects who were united with another."""
    found = (project.find(key) for key in sorted(project.trashed()))
    things = (project.latest(type(first), first.key) for first in found if first)
    return [thing for thing in things if not (isinstance(thing, Subject) and thing.same_as)]


def restore(project: Project, records: Iterable[Record]) -> None:
    """Brings things back: a subject with what was deleted with them, a recording with its subject."""
    things = list(records)
    subjects = {record.key for record in things if isinstance(record, Subject)}
    keys = {record.key for record in things} | {one.subject for one in things if isinstance(one, Recording)}
    _take_out(project, keys, subjects)


def restore_speakers(project: Project) -> None:
    """Brings back deleted subjects for whom a merge brought takes, which emptying the trash would erase."""
    if hidden := {thing.key for thing in list_trash(project) if isinstance(thing, Subject)}:
        _take_out(project, {one.subject for one in project.briefs(Recording, RecordingBrief)} & hidden, set())


def _take_out(project: Project, keys: Set[str | None], subjects: Set[str]) -> None:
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
    ids = doomed([project], {record.key for record in _with_stimuli(project, records)})
    versions = [record for record in project.mentioning(ids) if record.id in ids]
    erased = list({record.key: record for record in versions}.values())
    products = [record for record in made_into(project, erased) if record.key not in ids]
    # A copy was logged under the subject that its recordings had at the time.
    voices = ids | {record.subject for record in versions if isinstance(record, Recording)}
    dispatches = [one for one in project.versions(Dispatch) if not voices.isdisjoint(one.subjects)]
    gone = ids | withdrawn(project)  # Stimuli that were erased earlier no longer say who is heard in them.
    kits = [one for one in products if isinstance(one, Kit) and not gone.isdisjoint(one.made_from)]
    kept = [record for record in products if not isinstance(record, Kit)]
    tainted = _made_from(project, ids)
    marked: list[Record] = [one for one in kept if isinstance(one, Model) and one.key in tainted]
    return Holdings(erased, kept, marked, [*dispatches, *kits], project.damaged())


def _with_stimuli(project: Project, records: Sequence[Record]) -> list[Record]:
    """A test takes its sounds along, unless a kit has left with them: only they say whose voices it holds."""
    tests = {one.key for one in records} - {kit.test for kit in project.versions(Kit)}
    versions = [test for test in project.versions(ListeningTest) if test.key in tests]
    sounds = (project.find(sentence.stimuli or "") for test in versions for sentence in test.sentences)
    return [*records, *(one for one in sounds if isinstance(one, Stimuli))]


def still_in_use(project: Project, records: Sequence[Record]) -> list[Record]:
    """The recordings outside the trash, and the sounds of the tests outside it, that erasing would take."""
    live = {one.key for one in project.briefs(Recording, RecordingBrief)}
    live |= {one.stimuli or "" for test in project.current(ListeningTest) for one in test.sentences}
    return [record for record in holdings(project, records).erased if record.key in live]


def erase(project: Project, records: Sequence[Record], reason: str = "") -> Holdings:
    """Deletes things for good, with all that belongs to them, here and in any copy that later meets this."""
    if not records:
        raise SorilabError("Nothing is chosen, so there is nothing to erase.")
    found = holdings(project, records)
    project.erase(_with_stimuli(project, records), reason)
    return found


def withdraw_subject(project: Project, subject: str | Subject, *, dry_run: bool = False) -> Holdings:
    """Erases all of a subject's data for good, even from the trash, or only says what that would do."""
    if isinstance(subject, str):
        everyone = [Subject.among(heads) for heads in project.heads(Subject, trash=True).values()]
        subject = anything_named(everyone, subject, "The project has no subject")
    return holdings(project, [subject]) if dry_run else erase(project, [subject], "A subject withdrew.")


def uses_withdrawn_data(project: Project, records: Iterable[Record]) -> set[str]:
    """The keys of the models, results and tests among these that were made from something since erased."""
    return _made_from(project, withdrawn(project)) & {record.key for record in records}


def _made_from(project: Project, erased: set[str]) -> set[str]:
    """Directly or through one another, as a fine-tuned model is, even where the first is in the trash."""
    if not erased:
        return set()
    products = [*project.versions(Model), *project.versions(Result), *project.versions(ListeningTest)]
    sources = [(product, product.sources()) for product in products]
    marked: set[str] = set()
    fresh = erased
    while fresh:
        reached = [product for product, ids in sources if not ids.isdisjoint(fresh)]
        fresh = {word for product in reached for word in (product.id, product.key)} - marked
        marked |= fresh
    return marked
