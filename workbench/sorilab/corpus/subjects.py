"""Subjects, and what their consent allows."""

from collections.abc import Iterable
from typing import NamedTuple

from sorilab.corpus.lookup import SHORT_ID, each_named, named, normal
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.base import KINDS
from sorilab_projects.records.recordings import Recording
from sorilab_projects.records.subjects import Subject, Use


class ByConsent(NamedTuple):
    """Recordings by their subject's answer for one use."""

    granted: list[Recording]
    not_recorded: list[Recording]
    refused: list[Recording]


def subject_called(project: Project, name: str, *, simulated: bool = False) -> Subject:
    """The subject with this id or pseudonym, in any case, who is added if the project has none."""
    name = normal(name)
    if not name:
        raise SorilabError("A subject needs a name. Use a pseudonym, such as S01.")
    known = any(
        name.casefold() == subject.name.casefold() or subject.key.startswith(name.ljust(SHORT_ID))
        for subject in project.current(Subject)
    )
    return named(project, Subject, name) if known else project.add(Subject(name=name, simulated=simulated))


def change_subject(project: Project, subject: Subject, **changes: object) -> Subject:
    """A change of consent is stored twice, so that no one lost file lets the earlier answer count again."""
    changed = project.settle(subject, **changes)
    return changed if changed.consent == subject.consent else project.revise(changed)


def subjects_by_key(project: Project) -> dict[str, Subject]:
    return {subject.key: subject for subject in project.current(Subject)}


def by_consent(project: Project, recordings: Iterable[Recording], use: Use) -> ByConsent:
    """A subject whose record is gone or unreadable counts as having refused."""
    answers: dict[str | None, str] = {None: "not recorded"}
    answers |= {key: subject.consent.answer(use) for key, subject in subjects_by_key(project).items()}
    groups: dict[str, list[Recording]] = {"granted": [], "not recorded": [], "refused": []}
    for recording in recordings:
        groups[answers.get(recording.subject, "refused")].append(recording)
    return ByConsent(*groups.values())


def namesakes(project: Project) -> list[tuple[Subject, Subject]]:
    """Pairs of subjects with one name, the older first. Only the user knows whether they are one person."""
    first: dict[str, Subject] = {}
    pairs = ((first.setdefault(one.name.casefold(), one), one) for one in project.current(Subject))
    return [(older, newer) for older, newer in pairs if older is not newer]


def unite_subjects(project: Project, keep: str | Subject, other: str | Subject) -> Subject:
    """Declares two subjects one person. `keep` gets all the recordings, and the stricter of each consent."""
    kept, dropped = each_named(project, Subject, [keep, other])
    if kept.key == dropped.key:
        raise SorilabError(f"Both names mean the subject “{kept.name}”. Name the other one by its id.")
    if kept.simulated != dropped.simulated:
        raise SorilabError("A simulated subject cannot be the same person as a real one.")
    _join(project, kept, dropped)
    follow_unions(project)
    return project.latest(Subject, kept.key)


def _join(project: Project, kept: Subject, dropped: Subject) -> None:
    """Each names the other, so that the withdrawal of either erases both."""
    strictest = Subject.among([kept, dropped]).consent
    made_from = tuple(dict.fromkeys((*kept.made_from, dropped.key)))
    change_subject(project, kept, consent=strictest, made_from=made_from)
    project.settle(dropped, same_as=kept.key)


def follow_unions(project: Project) -> None:
    """Gives a united subject what a merge has brought for their other record: recordings, or a refusal."""
    subjects = project.heads(Subject, trash=True)
    aliases = {key: head.same_as for key, heads in subjects.items() for head in heads if head.same_as}
    for key, same_as in aliases.items():
        if len(subjects[key]) > 1 and same_as in subjects:
            _join(project, project.latest(Subject, same_as), project.latest(Subject, key))
    if not aliases:
        return
    for kind in KINDS.values():
        for versions in project.heads(kind, trash=True).values() if "subject" in kind.model_fields else ():
            record = kind.among(versions)
            if (key := vars(record)["subject"]) in aliases and (person := _person(aliases, key)) != key:
                project.revise(record, subject=person)
    shown = [subject for subject in project.current(Subject) if _person(aliases, subject.key) != subject.key]
    if shown:
        project.trash(shown)


def _person(aliases: dict[str, str], key: str) -> str:
    """The end of a chain of unions. Where two copies united a pair both ways, the lesser key stays."""
    chain = [key]
    while (following := aliases.get(chain[-1])) and following not in chain:
        chain.append(following)
    return min(chain[chain.index(following) :]) if following else chain[-1]
