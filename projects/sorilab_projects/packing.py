"""A project, or a part of one, as a single HDF5 file whose groups are the project's folders and files."""

import os
from collections.abc import Callable, Collection
from pathlib import Path
from tempfile import TemporaryDirectory

from sorilab_projects.catalogue import Catalogue
from sorilab_projects.errors import writing_to
from sorilab_projects.hdf5 import copy_content, creating, reading
from sorilab_projects.layout import file_name, id_of
from sorilab_projects.merging import travelling_files
from sorilab_projects.record_file import write_record
from sorilab_projects.records.base import Record
from sorilab_projects.records.housekeeping import About, Excerpt, Withdrawal
from sorilab_projects.records.labels import Labels
from sorilab_projects.records.recordings import Recording
from sorilab_projects.verification import verify_file


def selection(project: Catalogue, recordings: Collection[str]) -> list[Record]:
    """All versions of these recordings and their labels, with the subjects and sessions that they need.

    Other recordings stay behind, and so do models, which would bring their training data with them.
    """
    records = project.everything()
    key_of = {record.id: record.key for record in records if not _stays_behind(record)}
    keys = set(recordings) | {record.key for record in records if isinstance(record, About | Withdrawal)}
    keys |= {record.key for record in records if isinstance(record, Labels) and record.recording in keys}
    fresh = keys
    while fresh:
        needed = {other for record in records if record.key in fresh for other in record.references()}
        fresh = {key_of[other] for other in needed if other in key_of} - keys
        keys = keys | fresh
    return [record for record in records if record.key in keys]


def _stays_behind(record: Record) -> bool:
    return isinstance(record, Recording) or record.OUTLIVES_SOURCES


def pack(
    project: Catalogue, target: Path, records: Collection[Record] | None, on_progress: Callable[[float], None]
) -> None:
    """Writes these versions, or else every file, whole or not at all."""
    ids = {record.id for record in records or ()}
    paths = [path for path in travelling_files(project) if records is None or id_of(path.name) in ids]
    with writing_to(target.parent), TemporaryDirectory(".partial", ".", target.parent) as scratch:
        if left_out := {other for record in records or () for other in record.references()} - ids:
            excerpt = Excerpt(left_out=tuple(sorted(left_out)))
            paths.append(Path(scratch, Excerpt.KIND, file_name(excerpt)))
            paths[-1].parent.mkdir()
            write_record(paths[-1], excerpt, {}, {}, ())
        partial = Path(scratch, "pack")
        with creating(partial) as file:
            for done, path in enumerate(paths):
                on_progress(done / len(paths))
                verify_file(path)
                with reading(path) as source:
                    name = f"{project.layout.records.name}/{path.parent.name}/{path.name}"
                    copy_content(source, file.create_group(name))
        with partial.open("r+b") as written:
            os.fsync(written.fileno())
        partial.replace(target)
