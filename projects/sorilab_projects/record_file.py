"""One record as one HDF5 file: its fields as JSON, with its arrays, tables and samples."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sorilab_projects.hdf5 import creating, datasets, read_array, reading, set_text, write_array
from sorilab_projects.records.base import Record, SoundRecord
from sorilab_projects.sound import Samples, write_samples

R = TypeVar("R", bound=Record)
Row = TypeVar("Row", bound=NamedTuple)

# Rows that are named tuples, or columns by name. A cell is an int, a float, a bool or a str.
Table = Sequence[NamedTuple] | Mapping[str, ArrayLike]


def write_record(
    path: Path,
    record: R,
    arrays: Mapping[str, ArrayLike],
    tables: Mapping[str, Table],
    sound: Iterable[Samples],
) -> R:
    """Writes the file, and returns the record as it reads back."""
    with creating(path) as file:
        if isinstance(record, SoundRecord) and record.content_in is None:
            samples, digest = write_samples(file, sound)
            file["samples"].attrs["rate_hz"] = record.rate_hz
            record = record.replace(samples=samples, digest=digest)
        for name, values in arrays.items():
            write_array(file, f"arrays/{name}", values, record.UNITS.get(name, ""))
        for name, table in tables.items():
            for column, values in _by_column(table).items():
                place = f"{name}/{column}"
                write_array(file, f"tables/{place}", values, record.UNITS.get(place, ""))
        fields = record.model_dump_json()
        write_array(file, "fields", [fields])
        set_text(file, "kind", record.KIND)
        set_text(file, "id", record.id)
    return record.model_validate_json(fields)


def read_fields(path: Path) -> bytes:
    with reading(path) as file:
        return bytes(file["fields"][0])


def read_arrays(path: Path, group: str, names: Iterable[str] | None = None) -> dict[str, NDArray[Any]]:
    """The datasets under a group by their names, or those of `names` that it has."""
    with reading(path) as file:
        if group not in file:
            return {}
        found = file[group]
        wanted = datasets(found) if names is None else [name for name in names if name in found]
        return {name: read_array(found[name]) for name in wanted}


def as_rows(columns: Mapping[str, NDArray[Any]], row_type: type[Row]) -> list[Row]:
    """A column that a file lacks takes its default, so that a row can gain one."""
    if not columns:
        return []
    count = len(next(iter(columns.values())))
    cells = [
        columns[name].tolist() if name in columns else [row_type._field_defaults[name]] * count
        for name in row_type._fields
    ]
    return list(map(row_type._make, zip(*cells, strict=True)))


def _by_column(table: Table) -> Mapping[str, ArrayLike]:
    if isinstance(table, Mapping):
        return table
    if not table:
        return {}
    return dict(zip(table[0]._fields, map(np.asarray, zip(*table, strict=True)), strict=True))
