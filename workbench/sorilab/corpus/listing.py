"""A project's contents as plain rows."""

from typing import Literal

from sorilab.corpus.briefs import RecordingBrief
from sorilab.corpus.removal import uses_withdrawn_data
from sorilab.corpus.subjects import subjects_by_key
from sorilab_projects import Project
from sorilab_projects.records.listening import ListeningTest
from sorilab_projects.records.models import Model, Result
from sorilab_projects.records.recordings import Recording
from sorilab_projects.records.subjects import Subject

Listable = Literal["recordings", "subjects", "models", "results", "tests"]
Row = dict[str, object]


def list_records(project: Project, what: Listable = "recordings") -> list[Row]:
    """A row for each recording, subject, model, result or listening test, the oldest first."""
    match what:
        case "recordings":
            subjects = {key: subject.name for key, subject in subjects_by_key(project).items()}
            return [
                _recording_row(recording, subjects) for recording in project.briefs(Recording, RecordingBrief)
            ]
        case "subjects":
            return [
                _row(subject, sex=subject.sex, language=subject.language, **vars(subject.consent))
                for subject in project.current(Subject)
            ]
        case "models":
            models = project.current(Model)
            marked = uses_withdrawn_data(project, models)
            return [_row(one, method=one.method, withdrawn_data=one.key in marked) for one in models]
        case "results":
            return [_row(one, kind=one.kind) for one in project.current(Result) if one.kind != "cell"]
        case "tests":
            return [
                _row(test, method=test.method, systems=[system.name for system in test.systems])
                for test in project.current(ListeningTest)
            ]


def _recording_row(recording: RecordingBrief, subjects: dict[str, str]) -> Row:
    return _row(
        recording,
        kind=recording.kind,
        subject=subjects.get(recording.subject or ""),
        category=recording.category,
        split=recording.split,
        rate_hz=recording.rate_hz,
        channels=len(recording.channels),
        samples=recording.samples,
        duration_s=recording.duration_s,
        flags=list(recording.flags),
        text=recording.text,
    )


def _row(record: RecordingBrief | Subject | Model | Result | ListeningTest, **columns: object) -> Row:
    return {"name": record.name, **columns, "simulated": record.simulated, "id": record.key}
