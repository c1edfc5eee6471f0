"""The seven methods, as variations of one trial: which systems meet in it, and what is asked."""

from typing import Literal, NamedTuple

from sorilab_projects.records.listening import Method


class Rules(NamedTuple):
    """What sets a method apart.

    Attributes:
        compares: A trial holds one system alone, one with the reference, any pair, or all of them.
        scales: The questions, by their names in the resources.
        low: The lowest score that is analysed. An ABX answer counts as 0 (wrong) or 1 (right).
        hearings: How often a listener hears each of a trial's sounds, for estimating a sitting's length.
        answer_s: The time of one answer, for the same.
    """

    title: str
    summary: str
    compares: Literal["alone", "reference", "pairs", "all"]
    scales: tuple[str, ...]
    low: int
    high: int
    hearings: float = 1.0
    answer_s: float = 3.0


METHODS: dict[Method, Rules] = {
    "mos": Rules("MOS", "One clip, rated from 1 (bad) to 5 (excellent).", "alone", ("quality",), 1, 5),
    "ab": Rules("A/B", "Two clips: which is preferred?", "pairs", ("preference",), -1, 1, 1.25),
    "abx": Rules("ABX", "Two clips and X: can they be told apart?", "pairs", ("identity",), 0, 1, 1.25),
    "cmos": Rules(
        "CMOS", "A clip against the reference, from −3 to +3.", "reference", ("comparison",), -3, 3, 1.1
    ),
    "dmos": Rules(
        "DMOS", "The reference, then a clip: how degraded is it?", "reference", ("degradation",), 1, 5
    ),
    "p835": Rules(
        "P.835",
        "One clip, rated for speech, background and overall quality.",
        "alone",
        ("signal", "background", "overall"),
        1,
        5,
        3.0,
    ),
    "mushra": Rules(
        "MUSHRA",
        "All systems side by side, from 0 to 100, with a hidden reference and anchors.",
        "all",
        ("continuous",),
        0,
        100,
        1.5,
    ),
}
