"""Bringing sound files into a project."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from itertools import zip_longest
from pathlib import Path

import numpy as np

from sorilab.corpus.briefs import RecordingBrief
from sorilab.corpus.channels import DEFAULT_CARRIER_HZ, channel_fields
from sorilab.corpus.lookup import normal
from sorilab.corpus.sources import Source, find_sounds, folder_name, group_files, readable_name
from sorilab.exchange.metadata import Metadata, read_metadata, tables_beside
from sorilab.exchange.sound_files import SoundReader
from sorilab.progress import SILENT, Progress
from sorilab.wording import counted
from sorilab_projects import Project, SorilabError
from sorilab_projects.errors import WriteError
from sorilab_projects.layout import as_text
from sorilab_projects.records.recordings import Recording, SoundKind, Split
from sorilab_projects.records.subjects import Subject
from sorilab_projects.sound import Samples


@dataclass
class ImportedSounds:
    """The new recordings, a note for each file that was there already, and why each bad one was left out."""

    recordings: list[Recording] = field(default_factory=list)
    duplicates: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def summary(self) -> str:
        parts = [f"Imported {counted(len(self.recordings), 'recording')}."]
        if self.duplicates:
            parts.append(f"The project had {counted(len(self.duplicates), 'file')} already.")
        if self.problems:
            parts.append(f"Met {counted(len(self.problems), 'problem')}.")
        return "\n".join([" ".join(parts), *self.problems])


class _DuplicateError(Exception):
    """The samples, read to their end, are those of a recording that the project has."""


def import_sounds(
    project: Project,
    paths: str | Path | Iterable[str | Path],
    *,
    kind: SoundKind = "speech",
    split: Split | None = None,
    subject: str | None = None,
    table: str | Path | None = None,
    ultrasonic: Sequence[int] = (),
    carrier_hz: float = DEFAULT_CARRIER_HZ,
    channel_suffixes: Sequence[str] = (),
    progress: Progress = SILENT,
) -> ImportedSounds:
    """Imports files, and the sound files at any depth in folders. A bad file does not stop the others.

    Args:
        split: Fixes the side of training that they belong to.
        subject: Who speaks in all of them. By default a table beside the audio says, or the file's folder.
        table: The table of speakers, sexes, texts and splits, if it does not stand beside the audio.
        ultrasonic: The channels, counted from 1, that are ultrasonic receivers.
        channel_suffixes: Where each channel is a file of its own, how their stems end, in channel order.
    """
    given = [
        Path(path).expanduser().absolute() for path in ([paths] if isinstance(paths, str | Path) else paths)
    ]
    progress(0, "Looking for sound files")
    files, empty_folders = find_sounds(given)
    sources, incomplete = group_files(files, channel_suffixes)
    described: dict[Path, Metadata] = {}
    for path in [Path(table).absolute()] if table else tables_beside(given, files):
        described |= read_metadata(path, files, sure=bool(table))

    importer = _Importer(project, kind)
    imported = ImportedSounds(problems=list(map(as_text, empty_folders + incomplete)))
    for done, source in enumerate(sources):
        facts = next((described[path] for path in source.files if path in described), Metadata())
        speaker = normal(subject or facts.speaker) or folder_name(source.files[0])
        facts = facts._replace(speaker=speaker, split=split or facts.split)
        if ultrasonic or facts.carrier_hz is None:
            facts = facts._replace(ultrasonic=tuple(ultrasonic) or facts.ultrasonic, carrier_hz=carrier_hz)
        share = progress.part(done / len(sources), (done + 1) / len(sources))
        try:
            imported.recordings.append(importer.store(source, facts, share))
        except _DuplicateError as twin:
            imported.duplicates.append(f"{as_text(source.files[0])} is in the project already, as {twin}.")
        except WriteError as error:
            imported.problems.append(f"{error} {counted(len(sources) - done, 'file')} did not come in.")
            break
        except SorilabError as error:
            imported.problems.append(as_text(str(error)))
    return imported


class _Importer:
    def __init__(self, project: Project, kind: SoundKind) -> None:
        self._project = project
        self._kind = kind
        self._subjects = {subject.name: subject for subject in reversed(project.current(Subject))}
        self._known: dict[tuple[str, int, int], Recording | RecordingBrief] = {
            _identity(one): one for one in project.briefs(Recording, RecordingBrief)
        }

    def store(self, source: Source, facts: Metadata, progress: Progress) -> Recording:
        with ExitStack() as stack:
            readers = [stack.enter_context(SoundReader(path)) for path in source.files]
            first = readers[0]
            if len({(reader.rate_hz, reader.encoding) for reader in readers}) > 1:
                raise SorilabError(
                    f"The files of {source.name} differ in their rate or their kind of samples."
                )
            channels = sum(reader.channels for reader in readers)
            kind: SoundKind = "noise" if facts.kind == "noise" else self._kind
            speaker = self._speaker(facts) if kind == "speech" else None
            carrier_hz = facts.carrier_hz or 0.0
            recording = Recording(
                name=source.name,
                kind=kind,
                rate_hz=first.rate_hz,
                encoding=first.encoding,
                subject=speaker.key if speaker else None,
                category=(facts.category or folder_name(first.path)) if kind == "noise" else "",
                text=facts.text,
                split=facts.split,
                simulated=any(reader.simulated for reader in readers),
                source=readable_name(f"{first.path.parent.name}/{first.path.name}"),
                **channel_fields(source.name, channels, first.rate_hz, facts.ultrasonic, carrier_hz),
            )
            blocks = _blocks(recording.name, readers, progress)
            stored = self._project.add(recording, sound=blocks, approve=partial(self._admit, speaker))
        self._known[_identity(stored)] = stored
        return stored

    def _speaker(self, facts: Metadata) -> Subject | None:
        """The subject as they should be, which is not stored until one of their files has proved good."""
        if not facts.speaker:
            return None
        known = self._subjects.get(facts.speaker)
        if known is None:
            return Subject(name=facts.speaker, sex=facts.sex or "not recorded")
        return (
            known.successor(sex=facts.sex)
            if facts.sex and known.sex == "not recorded" != facts.sex
            else known
        )

    def _admit(self, speaker: Subject | None, recording: Recording) -> None:
        if twin := self._known.get(_identity(recording)):
            raise _DuplicateError(f"the {twin.kind} “{twin.name}”")
        if speaker and self._subjects.get(speaker.name) is not speaker:
            self._subjects[speaker.name] = self._project.add(speaker)


def _identity(recording: Recording | RecordingBrief) -> tuple[str, int, int]:
    return recording.digest, recording.rate_hz, len(recording.channels)


def _blocks(name: str, readers: list[SoundReader], progress: Progress) -> Iterator[Samples]:
    count = 0
    for pieces in zip_longest(*(reader.blocks() for reader in readers), fillvalue=np.empty(0)):
        if len(set(map(len, pieces))) > 1:
            raise SorilabError(f"The files of {name} differ in length, so they are not in sync.")
        progress(count / max(readers[0].stated_samples, 1), name)
        count += len(pieces[0])
        yield np.hstack(pieces) if len(pieces) > 1 else pieces[0]
