"""Samples in a record's file: written as a stream, and read only where they are wanted."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self

import h5py
import numpy as np
from numpy.typing import NDArray

from sorilab_projects.chunks import ChunkedColumns, ColumnReader
from sorilab_projects.hdf5 import open_file, readable, set_text
from sorilab_projects.layout import require_space

Samples = NDArray[Any]  # (samples, channels) of int16, int32, float32 or float64

CHUNK_SAMPLES = 1 << 16
SLAB_SAMPLES = 8 * CHUNK_SAMPLES
THREADS = min(os.cpu_count() or 1, 4)
# In a sound file's comment, so that simulated sound does not come back as real.
SIMULATED_MARK = "Simulated by Sorilab"
PEAK_STRIDES = (128, 2048, 32768)


def to_floats(samples: Samples) -> NDArray[np.float32]:
    """Samples of any stored type, with full scale at 1."""
    if samples.dtype.kind == "f":
        return samples.astype(np.float32, copy=False)
    return np.multiply(samples, 1 / (np.iinfo(samples.dtype).max + 1), dtype=np.float32)


def write_samples(file: h5py.File, blocks: Iterable[Samples]) -> tuple[int, str]:
    """Streams blocks into the file, and returns how many samples there were and their digest."""
    digest = hashlib.sha256()
    written: dict[str, ChunkedColumns] = {}
    with ThreadPoolExecutor(THREADS, "packer") as threads:
        for slab in _slabs(blocks):
            require_space(Path(file.filename).parent, slab.nbytes)
            hashed = threads.submit(digest.update, slab.data)
            by_channel = np.ascontiguousarray(slab.T)
            parts = [("samples", by_channel, CHUNK_SAMPLES)]
            if written or len(slab) == SLAB_SAMPLES:
                parts += _peaks(by_channel)
            for name, values, chunk_rows in parts:
                if name not in written:
                    written[name] = ChunkedColumns(file, name, len(values), values.dtype, chunk_rows)
                written[name].append(values, threads)
            hashed.result()  # The next slab is gathered in the same memory.
    samples = written["samples"].dataset if written else file.create_dataset("samples", (0, 0), "<i2")
    set_text(samples, "units", "full scale is 1 for floats, and the type's range for integers")
    return len(samples), digest.hexdigest()


def _slabs(blocks: Iterable[Samples]) -> Iterator[Samples]:
    """Regroups blocks into whole chunks."""
    slab, filled = None, 0
    for block in blocks:
        rest = block[:, None] if block.ndim == 1 else block
        if slab is None:
            slab = np.empty((SLAB_SAMPLES, rest.shape[1]), rest.dtype.newbyteorder("<"))
        while len(rest):
            taken = min(len(rest), SLAB_SAMPLES - filled)
            np.copyto(slab[filled : filled + taken], rest[:taken], casting="equiv")
            rest, filled = rest[taken:], filled + taken
            if filled == SLAB_SAMPLES:
                yield slab
                filled = 0
    if slab is not None and filled:
        yield slab[:filled]


def _peaks(by_channel: Samples) -> Iterator[tuple[str, Samples, int]]:
    """Each level of the pyramid over one slab, with its dataset's name and its chunk's length."""
    lows, highs, done = by_channel, by_channel, 1
    for stride in PEAK_STRIDES:
        starts = np.arange(0, lows.shape[1], stride // done)
        lows, highs = np.minimum.reduceat(lows, starts, axis=1), np.maximum.reduceat(highs, starts, axis=1)
        yield f"peaks/{stride}/min", lows, SLAB_SAMPLES // stride
        yield f"peaks/{stride}/max", highs, SLAB_SAMPLES // stride
        done = stride


class Sound:
    """The open samples of a record. Use it in a `with` block, or close it."""

    def __init__(self, path: Path, rate_hz: int) -> None:
        self.rate_hz = rate_hz
        self._path = path
        root = open_file(path)
        self._file = root.file
        with readable(path):
            samples = root["samples"]
            self.samples: int = samples.shape[0]
            self.channels: int = samples.shape[1]
            self.dtype: np.dtype[Any] = samples.dtype
            self._samples = ColumnReader(samples)
            self._peaks = {
                int(stride): (ColumnReader(level["min"]), ColumnReader(level["max"]))
                for stride, level in root.get("peaks", {}).items()
            }

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._file.close()

    def read(self, start: int = 0, stop: int | None = None, columns: Sequence[int] | None = None) -> Samples:
        """(samples, channels) exactly as stored. The span is cut to what exists."""
        wanted = range(self.channels) if columns is None else columns
        with readable(self._path):
            return self._samples.read(*self._clip(start, stop), wanted)

    def floats(
        self, start: int = 0, stop: int | None = None, columns: Sequence[int] | None = None
    ) -> NDArray[np.float32]:
        """Like `read`, with full scale at 1."""
        return to_floats(self.read(start, stop, columns))

    def blocks(self, columns: Sequence[int] | None = None, size: int = SLAB_SAMPLES) -> Iterator[Samples]:
        """All the samples as stored, in bounded memory. The next block is read while this one is used."""
        with ThreadPoolExecutor(1, "unpacker") as thread:
            coming = thread.submit(self.read, 0, size, columns)
            for stop in range(size, self.samples + size, size):
                block, coming = coming.result(), thread.submit(self.read, stop, stop + size, columns)
                yield block

    def envelope(
        self, column: int, start: int, stop: int, bins: int
    ) -> tuple[NDArray[np.int64], NDArray[np.float32], NDArray[np.float32]]:
        """The first sample, minimum and maximum of `bins` to 2 × `bins` stretches that cover a span.

        A span of fewer samples gives each sample. A long one is read from the pyramid of peaks.
        """
        start, stop = self._clip(start, stop)
        wanted = max((stop - start) // bins, 1)
        stride = max((stride for stride in self._peaks if stride <= wanted), default=1)
        first, last = start // stride, -(-stop // stride)
        with readable(self._path):
            levels = self._peaks.get(stride, (self._samples,))
            extremes = [level.read(first, last, [column])[:, 0] for level in levels]
        starts = np.arange(0, len(extremes[0]), wanted // stride)
        lows, highs = np.minimum.reduceat(extremes[0], starts), np.maximum.reduceat(extremes[-1], starts)
        return (starts + first) * stride, to_floats(lows), to_floats(highs)

    def _clip(self, start: int, stop: int | None) -> tuple[int, int]:
        start = min(max(start, 0), self.samples)
        return start, self.samples if stop is None else min(max(stop, start), self.samples)
