"""Samples in a record's file: written as a stream, and read only where they are wanted."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Self

import h5py
import numpy as np
from numpy.typing import NDArray

from sorilab_projects.hdf5 import FILTERS, open_file, readable, set_text
from sorilab_projects.layout import require_space

Samples = NDArray[Any]  # (samples, channels) of int16, int32, float32 or float64

CHUNK_SAMPLES = 1 << 16
SLAB_SAMPLES = 8 * CHUNK_SAMPLES
PEAK_STRIDES = (128, 2048, 32768)


def to_floats(samples: Samples) -> NDArray[np.float32]:
    """Samples of any stored type, with full scale at 1."""
    if samples.dtype.kind == "f":
        return samples.astype(np.float32, copy=False)
    return np.multiply(samples, 1 / (np.iinfo(samples.dtype).max + 1), dtype=np.float32)


def write_samples(file: h5py.File, blocks: Iterable[Samples]) -> tuple[int, str]:
    """Streams blocks into the file, and returns how many samples there were and their digest."""
    digest = hashlib.sha256()
    count = 0
    for slab in _slabs(blocks):
        require_space(Path(file.filename).parent, slab.nbytes)
        digest.update(slab.data)
        by_channel = np.ascontiguousarray(slab.T)
        _append(file, "samples", by_channel, CHUNK_SAMPLES)
        if count or len(slab) == SLAB_SAMPLES:
            _append_peaks(file, by_channel)
        count += len(slab)
    if count == 0:
        file.create_dataset("samples", shape=(0, 0), dtype="<i2")
    set_text(file["samples"], "units", "full scale is 1 for floats, and the type's range for integers")
    return count, digest.hexdigest()


def _slabs(blocks: Iterable[Samples]) -> Iterator[Samples]:
    """Regroups blocks into whole chunks, since a partly written chunk would be compressed twice."""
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


def _append_peaks(file: h5py.File, by_channel: Samples) -> None:
    lows, highs, done = by_channel, by_channel, 1
    for stride in PEAK_STRIDES:
        starts = np.arange(0, lows.shape[1], stride // done)
        lows, highs = np.minimum.reduceat(lows, starts, axis=1), np.maximum.reduceat(highs, starts, axis=1)
        chunk_rows = max(SLAB_SAMPLES // stride, 256)
        _append(file, f"peaks/{stride}/min", lows, chunk_rows)
        _append(file, f"peaks/{stride}/max", highs, chunk_rows)
        done = stride


def _append(file: h5py.File, name: str, by_channel: Samples, chunk_rows: int) -> None:
    channels, rows = by_channel.shape
    if name not in file:
        shape = {"shape": (0, channels), "maxshape": (None, channels), "chunks": (chunk_rows, 1)}
        file.create_dataset(name, dtype=by_channel.dtype, **shape, **FILTERS)
    dataset = file[name]
    start = len(dataset)
    dataset.resize(start + rows, axis=0)
    for channel, values in enumerate(by_channel):
        dataset[start:, channel : channel + 1] = values[:, None]


class Sound:
    """The open samples of a record. Use it in a `with` block, or close it."""

    def __init__(self, path: Path, rate_hz: int) -> None:
        self.rate_hz = rate_hz
        self._path = path
        root = open_file(path)
        self._file = root.file
        with readable(path):
            self._samples = root["samples"]
            self.samples: int = self._samples.shape[0]
            self.channels: int = self._samples.shape[1]
            self.dtype: np.dtype[Any] = self._samples.dtype
            self._peaks = {
                int(stride): (level["min"], level["max"]) for stride, level in root.get("peaks", {}).items()
            }

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._file.close()

    def read(self, start: int = 0, stop: int | None = None, columns: Sequence[int] | None = None) -> Samples:
        """(samples, channels) exactly as stored. The span is cut to what exists."""
        start, stop = self._clip(start, stop)
        wanted = range(self.channels) if columns is None else columns
        block = np.empty((stop - start, len(wanted)), self.dtype)
        with readable(self._path):
            for place, column in enumerate(wanted):
                block[:, place : place + 1] = self._samples[start:stop, column : column + 1]
        return block

    def floats(
        self, start: int = 0, stop: int | None = None, columns: Sequence[int] | None = None
    ) -> NDArray[np.float32]:
        """Like `read`, with full scale at 1."""
        return to_floats(self.read(start, stop, columns))

    def blocks(self, columns: Sequence[int] | None = None, size: int = SLAB_SAMPLES) -> Iterator[Samples]:
        """All the samples as stored, in bounded memory."""
        for start in range(0, self.samples, size):
            yield self.read(start, start + size, columns)

    def envelope(
        self, column: int, start: int, stop: int, bins: int
    ) -> tuple[NDArray[np.int64], NDArray[np.float32], NDArray[np.float32]]:
        """The first sample, minimum and maximum of `bins` to 2 × `bins` stretches that cover a span.

        A span of fewer samples gives each sample. A long one is read from the pyramid of peaks.
        """
        start, stop = self._clip(start, stop)
        wanted = max((stop - start) // bins, 1)
        stride = max((stride for stride in self._peaks if stride <= wanted), default=1)
        rows = slice(start // stride, -(-stop // stride))
        with readable(self._path):
            levels = self._peaks.get(stride, (self._samples,))
            extremes = [level[rows, column : column + 1].ravel() for level in levels]
        starts = np.arange(0, len(extremes[0]), wanted // stride)
        lows, highs = np.minimum.reduceat(extremes[0], starts), np.maximum.reduceat(extremes[-1], starts)
        return (starts + rows.start) * stride, to_floats(lows), to_floats(highs)

    def _clip(self, start: int, stop: int | None) -> tuple[int, int]:
        start = min(max(start, 0), self.samples)
        return start, self.samples if stop is None else min(max(stop, start), self.samples)
