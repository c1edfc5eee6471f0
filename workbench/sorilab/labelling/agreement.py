"""How far two labellings of the same frames agree.

Only frames that both labellers labelled are compared. Takes are pooled by adding their counts, so a
long take weighs more than a short one.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sorilab.labelling.tiers import FRAMES_PER_S, Frames, runs

FRAME_MS = 1000 // FRAMES_PER_S
# Boundaries further apart than about a syllable mark different events, not one event differently.
MATCH_WITHIN_MS = 200


@dataclass(frozen=True)
class Differences:
    """The second labeller's onsets, or offsets, minus the first's. Positive means later."""

    matched_ms: tuple[int, ...] = ()
    unmatched: int = 0
    """Boundaries of either labeller with no partner within `MATCH_WITHIN_MS`."""

    @property
    def median_ms(self) -> float | None:
        """The typical size of a difference, whatever its sign."""
        return float(np.median(np.abs(self.matched_ms))) if self.matched_ms else None

    @property
    def bias_ms(self) -> float | None:
        """The mean signed difference."""
        return float(np.mean(self.matched_ms)) if self.matched_ms else None


@dataclass(frozen=True)
class Agreement:
    """Frames counted by who called them speech, and the differences at the boundaries."""

    both: int = 0
    neither: int = 0
    first_only: int = 0
    second_only: int = 0
    onsets: Differences = Differences()
    offsets: Differences = Differences()

    @property
    def frames(self) -> int:
        return self.both + self.neither + self.first_only + self.second_only

    @property
    def share(self) -> float | None:
        """The share of frames on which the two agree."""
        return (self.both + self.neither) / self.frames if self.frames else None

    @property
    def kappa(self) -> float | None:
        """Cohen's kappa, (observed − chance) / (1 − chance), or None where chance is already 1."""
        first, second = self.both + self.first_only, self.both + self.second_only
        chance_disagreements = first * (self.frames - second) + second * (self.frames - first)
        if not chance_disagreements:
            return None
        return 1 - self.frames * (self.first_only + self.second_only) / chance_disagreements

    def row(self) -> dict[str, object]:
        """The figures by name, for a table or JSON. None where one is undefined."""
        row: dict[str, object] = {"frames": self.frames, "agreement": self.share, "kappa": self.kappa}
        for name, differences in (("onset", self.onsets), ("offset", self.offsets)):
            row[f"{name}_median_ms"] = differences.median_ms
            row[f"{name}_bias_ms"] = differences.bias_ms
            row[f"{name}s_unmatched"] = differences.unmatched
        return row

    @property
    def kappa_note(self) -> str:
        """Why kappa is undefined or says nothing here, in plain words. Empty where it is sound."""
        if not self.frames:
            return "Kappa is undefined: there is no frame that both labelled."
        if self.kappa is None:
            state = "speech" if self.both else "non-speech"
            return (
                f"Kappa is undefined: both called every frame {state}, so they would agree by chance alone "
                "and there is no agreement beyond chance to measure."
            )
        if {self.both + self.first_only, self.both + self.second_only} & {0, self.frames}:
            return "Kappa is 0 however well they agree, because one labeller used only one state."
        return ""


def compare(first: Frames, second: Frames) -> Agreement:
    """The agreement of two labellings of one take."""
    shared = (first >= 0) & (second >= 0)
    counts = np.bincount(2 * first[shared] + second[shared], minlength=4).tolist()
    changes = [np.where(shared[1:] & shared[:-1], np.diff(frames), 0) for frames in (first, second)]
    onsets, offsets = (_match(*(np.flatnonzero(each == step) for each in changes)) for step in (1, -1))
    return Agreement(counts[3], counts[0], counts[2], counts[1], onsets, offsets)


def pool(takes: Iterable[Agreement]) -> Agreement:
    """The agreement over several takes, as if they were one."""
    each = list(takes)
    return Agreement(
        sum(take.both for take in each),
        sum(take.neither for take in each),
        sum(take.first_only for take in each),
        sum(take.second_only for take in each),
        _joined([take.onsets for take in each]),
        _joined([take.offsets for take in each]),
    )


def common_frames(labellings: Sequence[Frames]) -> Frames:
    """What no labelling disputes. Frames that one calls speech and another non-speech are not labelled."""
    speech, non_speech = _claims(labellings)
    return np.where(speech == non_speech, -1, speech).astype(np.int8)


def disagreements(labellings: Sequence[Frames]) -> list[tuple[int, int]]:
    """(start, stop) in frames of each stretch that one calls speech and another non-speech."""
    speech, non_speech = _claims(labellings)
    return [(start, stop) for start, stop, disputed in runs(speech & non_speech) if disputed]


def _claims(labellings: Sequence[Frames]) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    stacked = np.stack(labellings)
    return np.logical_or.reduce(stacked == 1), np.logical_or.reduce(stacked == 0)


def _joined(parts: list[Differences]) -> Differences:
    matched = tuple(difference for part in parts for difference in part.matched_ms)
    return Differences(matched, sum(part.unmatched for part in parts))


def _match(first: NDArray[np.intp], second: NDArray[np.intp]) -> Differences:
    """Pairs boundaries, closest first, so that each is used once and swapping sides only flips signs."""
    reach = MATCH_WITHIN_MS // FRAME_MS
    lows, highs = np.searchsorted(second, first - reach), np.searchsorted(second, first + reach, "right")
    candidates = sorted(
        (abs(other - one), one + other, one, other)
        for one, low, high in zip(first.tolist(), lows, highs, strict=True)
        for other in second[low:high].tolist()
    )
    partners: dict[int, int] = {}
    taken = set()
    for _, _, one, other in candidates:
        if one not in partners and other not in taken:
            partners[one] = other
            taken.add(other)
    matched = tuple((other - one) * FRAME_MS for one, other in sorted(partners.items()))
    return Differences(matched, first.size + second.size - 2 * len(matched))
