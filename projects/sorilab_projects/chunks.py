"""Whole chunks of a dataset, coded here exactly as HDF5's stock filters code them.

HDF5's own deflate takes most of the time of storing sound, and stops every other thread meanwhile.
ISA-L writes the same format nine times faster, reads it in two thirds of the time, and lets the window paint.
"""

from collections.abc import Sequence
from concurrent.futures import Executor
from functools import lru_cache, partial
from itertools import product, repeat
from typing import Any

import h5py
import numpy as np
from isal import isal_zlib
from numpy.typing import NDArray

from sorilab_projects.hdf5 import FILTERS

MODULUS = 0xFFFF
GRID = 512
KEPT_CHUNKS = 64


class ChunkedColumns:
    """A (rows, columns) dataset in chunks of one column. Only the last `append` may end inside a chunk."""

    def __init__(
        self, group: h5py.Group, name: str, columns: int, dtype: np.dtype[Any], chunk_rows: int
    ) -> None:
        shape = {"shape": (0, columns), "maxshape": (None, columns), "chunks": (chunk_rows, 1)}
        self.dataset = group.create_dataset(name, dtype=dtype, **shape, **FILTERS)
        self.rows = 0
        self._chunk_rows = chunk_rows

    def append(self, by_column: NDArray[Any], threads: Executor) -> None:
        """Adds (columns, rows)."""
        columns, rows = by_column.shape
        self.dataset.id.set_extent((self.rows + rows, columns))
        corners = list(product(range(columns), range(0, rows, self._chunk_rows)))
        pieces = (by_column[column, start : start + self._chunk_rows] for column, start in corners)
        chunks = threads.map(_encode, pieces, repeat(self._chunk_rows))
        for (column, start), chunk in zip(corners, chunks, strict=True):
            self.dataset.id.write_direct_chunk((self.rows + start, column), chunk)
        self.rows += rows


class ColumnReader:
    """Reads such a dataset, and keeps its last few chunks, since playing reads on in small steps."""

    def __init__(self, dataset: h5py.Dataset) -> None:
        self._chunk_rows: int = dataset.chunks[0] if dataset.chunks else 1  # An empty one has none.
        self._dtype: np.dtype[Any] = dataset.dtype
        self._chunk = lru_cache(KEPT_CHUNKS)(partial(_decode, dataset.id, dataset.dtype, self._chunk_rows))

    def read(self, start: int, stop: int, columns: Sequence[int]) -> NDArray[Any]:
        """(rows, columns) of a span that the dataset has."""
        block = np.empty((stop - start, len(columns)), self._dtype)
        for first in range(start - start % self._chunk_rows, stop, self._chunk_rows):
            low, high = max(start, first), min(stop, first + self._chunk_rows)
            for place, column in enumerate(columns):
                block[low - start : high - start, place] = self._chunk(first, column)[
                    low - first : high - first
                ]
        return block


def checked_chunk(stored: h5py.h5d.DatasetID, *corner: int) -> bytes:
    """A chunk as it is stored, without the checksum that it has passed."""
    chunk: bytes = stored.read_direct_chunk(corner)[1]
    content = chunk[:-4]
    if fletcher32(content).to_bytes(4, "little") != chunk[-4:]:
        raise ValueError("A chunk fails its checksum.")
    return content


def _decode(
    stored: h5py.h5d.DatasetID, dtype: np.dtype[Any], rows: int, row: int, column: int
) -> NDArray[Any]:
    deflated = checked_chunk(stored, row, column)
    try:
        shuffled = np.frombuffer(isal_zlib.decompress(deflated, bufsize=rows * dtype.itemsize), np.uint8)
    except isal_zlib.error as error:  # type: ignore[misc]
        raise ValueError("A chunk of zeros passes its checksum, and is no deflate stream.") from error
    values = np.empty((rows, dtype.itemsize), np.uint8)
    # A byte at a time is four times as fast as numpy's transposing.
    for byte, plane in enumerate(shuffled.reshape(dtype.itemsize, rows)):
        values[:, byte] = plane
    return values.view(dtype)[:, 0]


def _encode(values: NDArray[Any], chunk_rows: int) -> bytes:
    shuffled = np.zeros((values.itemsize, chunk_rows), np.uint8)
    shuffled[:, : len(values)] = values.view(np.uint8).reshape(len(values), -1).T
    deflated: bytes = isal_zlib.compress(shuffled.data, 1)
    return deflated + fletcher32(deflated).to_bytes(4, "little")


def fletcher32(data: bytes) -> int:
    """HDF5's variant: big-endian words, with 65535 and not 0 for a sum that is a multiple of 65535."""
    # Each word counts as often as its place from the end. In a grid, that is by its row and by its column.
    odd = len(data) % 2
    padded = bytes(-(len(data) + odd) % (2 * GRID)) + data + bytes(odd)
    words = np.frombuffer(padded, ">u2").astype(np.uint32).reshape(-1, GRID)
    rows, columns = words.sum(axis=1, dtype=np.uint32), words.sum(axis=0, dtype=np.uint32)
    plain = int(rows.sum())
    weighted = int(GRID * (rows @ np.arange(len(rows))[::-1]) + columns @ np.arange(GRID, 0, -1))
    return _reduced(weighted) << 16 | _reduced(plain)


def _reduced(total: int) -> int:
    return (total - 1) % MODULUS + 1 if total else 0
