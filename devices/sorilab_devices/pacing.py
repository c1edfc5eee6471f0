"""Letting a device that computes or reads its samples hand them over as if they were live."""

import math
import time
from abc import abstractmethod

from pydantic import Field

from sorilab_devices.contract import Block, Options, Stream

BLOCK_S = 0.02


def block_samples(rate_hz: int) -> int:
    """The power of two nearest to 20 ms, whose loss always shows in a 40 kHz carrier's phase."""
    return 1 << round(math.log2(BLOCK_S * rate_hz))


class PacedOptions(Options):
    speed: float = Field(
        1.0,
        gt=0,
        le=1000,
        title="Speed (× real time)",
        description="How many times faster than real time it runs.",
    )


class PacedStream(Stream):
    """Gives each block when its `clock_s`, counted from the first read, has come. It never loses one."""

    def __init__(self, speed: float) -> None:
        self._speed = speed
        self._started_s: float | None = None
        self._waiting: Block | None = None

    @abstractmethod
    def next_block(self) -> Block | None:
        """The next block at once, or None from a device that has hung."""

    def read(self, timeout_s: float) -> Block | None:
        if self._started_s is None:
            self._started_s = time.perf_counter()
        block = self._waiting = self._waiting or self.next_block()
        wait_s = self._started_s + block.clock_s / self._speed - time.perf_counter() if block else math.inf
        if wait_s > 0:
            time.sleep(min(wait_s, timeout_s))
        if wait_s > timeout_s:
            return None
        self._waiting = None
        return block
