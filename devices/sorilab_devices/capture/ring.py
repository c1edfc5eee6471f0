"""The last seconds of the open stream, in memory that the capture process shares with the window."""

from multiprocessing.shared_memory import SharedMemory

import numpy as np
from numpy.typing import NDArray

RING_S = 2.0
_COUNTER_BYTES = 8


class Ring:
    """One process writes and another reads, with no lock: the writer never waits for a stalled window.

    It feeds displays only. A reader that falls behind misses samples, and no take is made from it.
    """

    def __init__(self, rate_hz: int, channels: int, name: str | None = None) -> None:
        """Makes a ring, or joins the one called `name`."""
        self._length = round(RING_S * rate_hz)
        self._channels = channels
        size = _COUNTER_BYTES + self._length * channels * 4
        self._memory = SharedMemory(name, create=name is None, size=size)
        if name is not None:
            # Without a name, the sound is gone with the two processes, however they end.
            self._memory.unlink()

    @property
    def name(self) -> str:
        return self._memory.name

    @property
    def written(self) -> int:
        """Samples since the stream was opened."""
        return int(self._counter()[0])

    def write(self, samples: NDArray[np.int32]) -> None:
        written = self.written + len(samples)
        samples = samples[-self._length :]
        start = (written - len(samples)) % self._length
        before_wrap = min(len(samples), self._length - start)
        ring = self._samples()
        ring[start : start + before_wrap] = samples[:before_wrap]
        ring[: len(samples) - before_wrap] = samples[before_wrap:]
        self._counter()[0] = written

    def read(self, start: int) -> tuple[NDArray[np.int32], int]:
        """(samples, channels) from sample `start` on, as far as they are still here, and where they end."""
        stop = self.written
        # The older half may be overwritten while it is copied.
        start = max(start, stop - self._length // 2)
        return self._samples().take(np.arange(start, stop) % self._length, axis=0), stop

    def _counter(self) -> NDArray[np.int64]:
        return np.ndarray((1,), np.int64, self._memory.buf)

    def _samples(self) -> NDArray[np.int32]:
        return np.ndarray((self._length, self._channels), np.int32, self._memory.buf, _COUNTER_BYTES)
