"""A figure as plain data, which the window and the exports each draw."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

Marker = Literal["circle", "square", "up", "diamond", "down", "cross", "plus", "star"]
MARKERS: tuple[Marker, ...] = ("circle", "square", "up", "diamond", "down", "cross", "plus", "star")
GREY = 6
"""The place of grey among the colours of series."""
LONGEST_LABEL = 40


class Axis(NamedTuple):
    """Of numbers or, with `names`, of things that stand at 0, 1, 2, … from the left or from the top."""

    label: str
    low: float
    high: float
    names: Sequence[str] = ()

    @classmethod
    def of(cls, names: Sequence[str], label: str = "") -> "Axis":
        return cls(label, -0.6, len(names) - 0.4, [shortened(name) for name in names])

    @classmethod
    def around(cls, label: str, values: Sequence[float], margin: float = 0.08) -> "Axis":
        room = margin * (max(values) - min(values)) or 0.5
        return cls(label, min(values) - room, max(values) + room)


class Series(NamedTuple):
    """Points, perhaps joined and with intervals, or bars.

    Attributes:
        name: Its entry in the legend; none if empty.
        low: Where each interval or bar starts: along x if the y axis has names, else along y.
        colour: A place among the colours of series, or `#rrggbb`.
    """

    name: str
    x: Sequence[float]
    y: Sequence[float]
    low: Sequence[float] = ()
    high: Sequence[float] = ()
    kind: Literal["points", "line", "bars"] = "points"
    colour: int | str = 0
    marker: Marker = "circle"
    hollow: bool = False


class Label(NamedTuple):
    """Text to the right of a point."""

    x: float
    y: float
    text: str


@dataclass(frozen=True)
class Chart:
    """`listing` names the table with the same numbers. `rule` is a place on x to mark with a line."""

    name: str
    listing: str
    title: str
    caption: str
    x: Axis
    y: Axis
    series: Sequence[Series]
    rule: float | None = None
    labels: Sequence[Label] = ()
    simulated: bool = False


def shortened(name: str) -> str:
    """Long names tend to differ at their ends, so it is the middle that goes."""
    half = LONGEST_LABEL // 2
    return name if len(name) <= LONGEST_LABEL else f"{name[: half - 1]}…{name[-half:]}"
