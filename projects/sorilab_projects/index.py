"""`project.h5`: a disposable copy of every record's fields, with a link to its file."""

from collections.abc import Mapping
from pathlib import Path

import h5py
import numpy as np

from sorilab_projects.chunks import checked_chunk
from sorilab_projects.errors import DamagedFileError, NewerFormatError
from sorilab_projects.hdf5 import creating, reading
from sorilab_projects.layout import Layout

TITLE_LETTERS = 80
PIECE_BYTES = 1 << 18


def indexed_files(path: Path) -> dict[str, str]:
    """The kind of each file that the index covers, by its name; none if it is lost."""
    try:
        with reading(path) as file:
            return {name.decode(): kind for kind in file for name in _lines(file[kind]["files"])}
    except (DamagedFileError, NewerFormatError):
        return {}


def indexed_fields(path: Path, kind: str) -> dict[str, bytes]:
    """The JSON fields of one kind's records, by file name; none if the index is lost."""
    try:
        with reading(path) as file:
            names = map(bytes.decode, _lines(file[kind]["files"]))
            return dict(zip(names, _lines(file[kind]["fields"]), strict=True))
    except (DamagedFileError, NewerFormatError):
        return {}


def write_index(layout: Layout, kinds: Mapping[str, Mapping[str, tuple[str, bytes]]]) -> None:
    """Writes the index from each kind's file names, with the name, if any, and the fields of each.

    A file that has gone missing has no fields, and gets no link.
    """
    with layout.new_file(layout.index) as path, creating(path) as file:
        for kind, entries in kinds.items():
            if not entries:
                continue
            group = file.create_group(kind)
            _write_lines(group, "files", [name.encode() for name in entries])
            _write_lines(group, "fields", [fields for _, fields in entries.values()])
            by_name = group.create_group("by_name")
            for name, (title, fields) in entries.items():
                if not fields:
                    continue
                label = title[:TITLE_LETTERS].replace("/", "_").replace("\0", "")
                target = f"{layout.records.name}/{kind}/{name}"
                by_name[f"{label} {name.removesuffix('.h5')}".strip()] = h5py.ExternalLink(target, "/")


def _write_lines(group: h5py.Group, name: str, lines: list[bytes]) -> None:
    text = np.frombuffer(b"\n".join(lines), np.uint8)
    checked = {"chunks": (min(len(text), PIECE_BYTES),), "fletcher32": True} if len(text) else {}
    group.create_dataset(name, data=text, **checked)


def _lines(dataset: h5py.Dataset) -> list[bytes]:
    """A piece at a time: fresh memory for all of the text costs more than reading it."""
    lines, length = [b""], len(dataset)
    for start in range(0, length, PIECE_BYTES):
        first, *others = checked_chunk(dataset.id, start)[: length - start].split(b"\n")
        lines[-1] += first
        lines += others
    return lines
