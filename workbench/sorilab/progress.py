"""How long work says where it is, and learns that it should stop."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Cancelled(BaseException):
    """The user stopped the work. Like KeyboardInterrupt, it passes through `except Exception`."""


class Step(NamedTuple):
    """The share of the work that is done, from 0 to 1, and what is being done now."""

    fraction: float
    message: str


class Point(NamedTuple):
    """One more point of a live curve."""

    curve: str
    x: float
    y: float


@dataclass(frozen=True)
class Progress:
    """Reports to a listener. Any report may raise `Cancelled`, so report often."""

    listener: Callable[[Step | Point], None]
    start: float = 0.0
    stop: float = 1.0

    def __call__(self, fraction: float, message: str = "") -> None:
        self.listener(Step(self._overall(fraction), message))

    def plot(self, curve: str, x: float, y: float) -> None:
        self.listener(Point(curve, float(x), float(y)))

    def part(self, start: float, stop: float) -> "Progress":
        """The progress of a stage that runs from `start` to `stop` of this work."""
        return replace(self, start=self._overall(start), stop=self._overall(stop))

    def each(self, items: Sequence[T], message: str = "") -> Iterator[T]:
        """Yields the items, counting them off."""
        for done, item in enumerate(items):
            self(done / len(items), message)
            yield item
        self(1.0, message)

    def _overall(self, fraction: float) -> float:
        return self.start + (self.stop - self.start) * min(max(float(fraction), 0.0), 1.0)


def _ignore(update: Step | Point) -> None:
    """Listens to nothing."""


SILENT = Progress(_ignore)
