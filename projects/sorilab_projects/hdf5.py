"""The conventions that all of a project's HDF5 files share.

Every byte of content is under a checksum. That rules out HDF5's variable-length strings, whose heap
has none, so text is stored as fixed-length UTF-8.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import ArrayLike, NDArray

from sorilab_projects.errors import DamagedFileError, NewerFormatError, WriteError, damaged
from sorilab_projects.layout import require_space
from sorilab_projects.records.base import FORMAT_VERSION

FILTERS = {"shuffle": True, "compression": "gzip", "compression_opts": 1, "fletcher32": True}


@contextmanager
def creating(path: Path) -> Iterator[h5py.File]:
    """A new file that states its format."""
    require_space(path.parent, 0)
    try:
        # With a chunk cache, a full disk crashes the process on closing; without one it raises.
        # The 1.8 layout has checksums on its metadata, and every tool in use reads it.
        with h5py.File(path, "w", libver=("v108", "v108"), rdcc_nbytes=0, locking=False) as file:
            set_text(file, "format", "sorilab")
            file.attrs["format_version"] = FORMAT_VERSION
            yield file
    except RuntimeError as error:
        raise WriteError(f"Cannot write {path}. Is its disk full or unplugged? ({error})") from error


@contextmanager
def readable(path: Path) -> Iterator[None]:
    """Turns whatever HDF5 makes of a damaged file into a message that names it."""
    try:
        yield
    except (OSError, KeyError, ValueError, RuntimeError, TypeError) as error:
        raise damaged(path) from error


def open_file(path: Path) -> h5py.Group:
    """The root of a file, or the group that stands for it in a pack. Close it through its `file`."""
    real = file_on_disk(path)
    with readable(path):
        root = h5py.File(real, "r", locking=False)
        if real != path:
            root = root[path.relative_to(real).as_posix()]
        version = int(root.attrs.get("format_version", root.file.attrs["format_version"]))
    if version > FORMAT_VERSION:
        root.file.close()
        raise NewerFormatError(
            f"{path} has format version {version}, and this Sorilab reads up to {FORMAT_VERSION}. "
            "Install a newer Sorilab to open the project."
        )
    return root


def file_on_disk(path: Path) -> Path:
    """A pack holds a project's folder as groups, so a path may lead on through it."""
    return path if path.exists() else next(filter(Path.is_file, path.parents), path)


@contextmanager
def reading(path: Path) -> Iterator[h5py.Group]:
    root = open_file(path)
    with readable(path), root.file:
        yield root


def names_in(folder: Path) -> list[str]:
    """What a folder holds, on disk or in a pack; nothing if it is not there."""
    if folder.is_dir():
        return os.listdir(folder)  # noqa: PTH208 - a Path for each name costs ten times more
    with suppress(DamagedFileError), reading(folder) as group:
        return list(group)
    return []


def copy_content(source: h5py.Group, target: h5py.Group) -> None:
    """Copies compressed chunks as they are, with their checksums."""
    require_space(Path(target.file.filename).parent, stored_bytes(source))
    for name, value in source.attrs.items():
        target.attrs.create(name, value, dtype=source.attrs.get_id(name).dtype)
    for name in source:
        source.copy(name, target)


def datasets(group: h5py.Group) -> dict[str, h5py.Dataset]:
    """Every dataset under a group, by its path from there."""
    nodes: dict[str, h5py.HLObject] = {}
    group.visititems(nodes.__setitem__)
    return {name: node for name, node in nodes.items() if isinstance(node, h5py.Dataset)}


def stored_bytes(group: h5py.Group) -> int:
    return sum(dataset.id.get_storage_size() for dataset in datasets(group).values())


def set_text(node: h5py.HLObject, name: str, text: str) -> None:
    node.attrs[name] = _storable(text)


def write_array(group: h5py.Group, name: str, values: ArrayLike, units: str = "") -> None:
    array = _storable(values)
    require_space(Path(group.file.filename).parent, array.nbytes)
    # HDF5 keeps checksums by the chunk, and a lone number has none: it is stored as an array of one.
    dataset = group.create_dataset(name, data=np.atleast_1d(array), **(FILTERS if array.size else {}))
    if array.ndim == 0:
        dataset.attrs["scalar"] = True
    if units:
        set_text(dataset, "units", units)


def read_array(dataset: h5py.Dataset) -> NDArray[Any]:
    array: NDArray[Any] = dataset[()]
    if array.dtype.kind == "S":
        array = array.astype(np.dtypes.StringDType())
    return array.reshape(()) if "scalar" in dataset.attrs else array


def _storable(values: ArrayLike) -> NDArray[Any]:
    array = np.asarray(values)
    if array.dtype.kind not in "UT":
        if array.dtype.hasobject:
            raise TypeError("Only numbers and text can be stored, one type to an array or a column.")
        return array
    encoded = np.array([text.encode() for text in array.ravel().tolist()], dtype="S")
    return encoded.reshape(array.shape).astype(h5py.string_dtype("utf-8", encoded.itemsize))
