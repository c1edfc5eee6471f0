"""The conventions that all of a project's HDF5 files share.

Every byte of content is under a checksum. That rules out HDF5's variable-length strings, whose heap
has none, so text is stored as fixed-length UTF-8.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import ArrayLike, NDArray

from sorilab_projects.errors import NewerFormatError, WriteError, damaged
from sorilab_projects.layout import require_space
from sorilab_projects.records.base import FORMAT_VERSION

FILTERS = {"shuffle": True, "compression": "gzip", "compression_opts": 1, "fletcher32": True}
READ_CACHE_BYTES = 16 << 20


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


def open_file(path: Path) -> h5py.File:
    with readable(path):
        file = h5py.File(path, "r", locking=False, rdcc_nbytes=READ_CACHE_BYTES)
        version = int(file.attrs["format_version"])
    if version > FORMAT_VERSION:
        file.close()
        raise NewerFormatError(
            f"{path} has format version {version}, and this Sorilab reads up to {FORMAT_VERSION}. "
            "Install a newer Sorilab to open the project."
        )
    return file


@contextmanager
def reading(path: Path) -> Iterator[h5py.File]:
    with readable(path), open_file(path) as file:
        yield file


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
