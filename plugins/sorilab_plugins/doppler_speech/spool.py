"""Arrays that wait on disk, so that memory does not grow with the corpus."""

import tempfile
import threading
import weakref
from pathlib import Path

import numpy as np

from sorilab_plugins.doppler_speech.representation import Floats
from sorilab_projects.errors import writing_to


class Spool:
    """A list of arrays whose rows have one shape.

    The system deletes its file once it is closed or the process dies, so no voice is ever left behind.
    """

    def __init__(self) -> None:
        self.lengths: list[int] = []
        self.row_shape: tuple[int, ...] = ()
        self._offsets = [0]
        self._reading = threading.Lock()
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, index: int) -> Floats:
        return self.rows(index, 0, self.lengths[index])

    def append(self, array: Floats) -> None:
        with writing_to(Path(tempfile.gettempdir())):
            self._file.seek(self._offsets[-1])
            self._file.write(np.ascontiguousarray(array, np.float32).data)
            self._file.flush()
        self.row_shape = array.shape[1:]
        self.lengths.append(len(array))
        self._offsets.append(self._file.tell())

    def rows(self, index: int, start: int, stop: int) -> Floats:
        """Rows of one array. Its first and last stand in for those beyond its ends."""
        first, last = max(start, 0), min(stop, self.lengths[index])
        rows = np.empty((last - first, *self.row_shape), np.float32)
        with self._reading:
            self._file.seek(self._offsets[index] + first * rows.strides[0])
            self._file.readinto(rows.data)
        if (first, last) == (start, stop):
            return rows
        return rows.take(np.arange(start - first, stop - first), axis=0, mode="clip")
