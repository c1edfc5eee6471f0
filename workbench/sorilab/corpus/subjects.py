"""Subjects, and what their consent allows."""

from collections.abc import Iterable
from typing import NamedTuple

from sorilab.corpus.lookup import named, normal
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.recordings import Recording
from sorilab_projects.records.subjects import Subject, Use


class ByConsent(NamedTuple):
    """Recordings by their subject's answer for one use."""

    granted: list[Recording]
    not_recorded: list[Recording]
    refused: list[Recording]


def subject_called(project: Project, name: str, *, simulated: bool = False) -> Subject:
    """The subject with this pseudonym or id, who is added if the project has none."""
    name = normal(name)
    if not name:
        raise SorilabError("A subject needs a name. Use a pseudonym, such as S01.")
    known = any(
        name == subject.name or subject.key.startswith(name.ljust(8)) for subject in project.current(Subject)
    )
    return named(project, Subject, name) if known else project.add(Subject(name=name, simulated=simulated))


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
