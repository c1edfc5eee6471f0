"""Correcting what a project says about its recordings and subjects. Each change is a new version."""

from collections.abc import Iterable, Mapping, Sequence

from sorilab.corpus.channels import DEFAULT_CARRIER_HZ, channel_fields
from sorilab.corpus.lookup import each_named, named, normal
from sorilab.corpus.subjects import change_subject, subject_called
from sorilab.progress import SILENT, Progress
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.recordings import Recording
from sorilab_projects.records.subjects import Consent, Subject

RECORDING_FIELDS = ("name", "kind", "category", "text", "split")
SUBJECT_FIELDS = ("name", "sex", "language", "notes")


def edit_recordings(
    project: Project,
    recordings: Iterable[str | Recording],
    *,
    subject: str | Subject | None = None,
    ultrasonic: Sequence[int] | None = None,
    carrier_hz: float = DEFAULT_CARRIER_HZ,
    progress: Progress = SILENT,
    **fields: object,
) -> list[Recording]:
    """Sets `name`, `kind`, `category`, `text` or `split`, the subject or the channel map of recordings.

    A subject who is new is added. The edit also ends a conflict between two copies' versions.
    """
    _require_known(fields, RECORDING_FIELDS)
    chosen = each_named(project, Recording, recordings)
    edits = []
    for recording in chosen:
        edit = dict(fields)
        if ultrasonic is not None:
            count = len(recording.channels)
            edit |= channel_fields(recording.name, count, recording.rate_hz, ultrasonic, carrier_hz)
        recording.replace(**edit)  # Every edit is checked before any is stored.
        edits.append(edit)
    if subject is not None:
        key = (subject_called(project, subject) if isinstance(subject, str) else subject).key
        edits = [edit | {"subject": key} for edit in edits]
    pairs = progress.each(list(zip(chosen, edits, strict=True)), "Editing")
    return [
        project.settle(one, **edit)
        if one.replace(**edit) != one or len(project.heads_of(Recording, one.key)) > 1
        else one
        for one, edit in pairs
    ]


def edit_subject(project: Project, subject: str | Subject, **fields: object) -> Subject:
    """Sets `name`, `sex`, `language`, `notes`, or the consent to `training`, `listening` or `publishing`."""
    _require_known(fields, (*SUBJECT_FIELDS, *Consent.model_fields))
    found = named(project, Subject, subject)
    name = normal(str(fields.get("name", found.name)))
    if name != found.name and any(other.name == name for other in project.current(Subject)):
        raise SorilabError(f"Another subject is called “{name}”. If they are one person, unite the two.")
    answers = {use: fields.pop(use) for use in Consent.model_fields if use in fields}
    return change_subject(project, found, **fields | {"name": name}, consent=found.consent.replace(**answers))


def _require_known(fields: Mapping[str, object], known: Sequence[str]) -> None:
    if unknown := fields.keys() - known:
        raise SorilabError(f"“{min(unknown)}” cannot be edited. These can: {', '.join(known)}.")
    if "name" in fields and not str(fields["name"]).strip():
        raise SorilabError("A name cannot be empty.")
