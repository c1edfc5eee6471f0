"""Lost samples, as the device's flag, the computer's clock and runs of zeros show them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sorilab.recording.checks.setup import Piece
from sorilab_projects.records.checks import Detector, Finding, GapDetector

WINDOW_S = 0.25
# A block may come late and the next ones catch up, but after a loss they all stay late. The two clocks
# also drift apart, by up to a part in 10,000, so only so many windows before and after are compared.
WINDOWS_BEFORE, WINDOWS_AFTER = 4, 16
WINDOWS_TO_CONFIRM = 2
FINEST_CLOCK_S = 0.001
ZEROS = 32


class Gaps(NamedTuple):
    """What one detector saw: the samples at which it found a gap, and how many it counts as lost."""

    name: Detector
    smallest_samples: int
    places: Sequence[int]
    blind_samples: int | None = None
    lost_samples: int | None = None

    @property
    def detector(self) -> GapDetector:
        return GapDetector(
            name=self.name,
            smallest_gap_samples=self.smallest_samples,
            blind_gap_samples=self.blind_samples,
            gaps=len(self.places),
        )


def lost_samples(seen: Sequence[Gaps], rate_hz: int) -> list[Finding]:
    """One finding for all the detectors, which mostly see the same gaps."""
    found = [gaps for gaps in seen if gaps.places]
    if not found:
        return []
    first, count = min(gaps.places[0] for gaps in found), max(len(gaps.places) for gaps in found)
    lost = next(
        (f"About {1000 * g.lost_samples / rate_hz:,.0f} ms" for g in found if g.lost_samples), "Samples"
    )
    message = (
        f"{lost} were lost {f'in {count:,} places, first ' if count > 1 else ''}at {first / rate_hz:.2f} s "
        f"(seen by: {', '.join(gaps.name for gaps in found)}). "
        "Close other programs, and enlarge the driver's buffer."
    )
    return [Finding(flag="lost samples", message=message, sample=first)]


def clock_gaps(clock: NDArray[np.float64], rate_hz: int) -> Gaps | None:
    """Where the samples fall behind the clock and stay behind. None for a take too short to tell."""
    delivered, time_s = clock.T
    lag_s = time_s - delivered / rate_hz
    # Windows are spans of the clock's time, so all the blocks that a stall held back fall in one.
    windows = (time_s[-1:] - time_s) // WINDOW_S
    starts = np.flatnonzero(np.diff(windows, prepend=np.nan))
    if len(starts) <= WINDOWS_TO_CONFIRM:
        return None
    earliest_s = np.minimum.reduceat(lag_s, starts)
    # Where blocks come in bursts, the last of each burst is far steadier than the rest, to within a block.
    block_s = np.median(np.diff(delivered)) / rate_hz
    of_bursts_s = np.quantile(np.abs(np.diff(earliest_s)), 0.75) + block_s
    jitter_s = float(min(np.median(np.maximum.reduceat(lag_s, starts) - earliest_s), of_bursts_s))
    smallest_s = max(FINEST_CLOCK_S, 2 * jitter_s)

    view = np.lib.stride_tricks.sliding_window_view
    after_s = view(np.pad(earliest_s, (0, WINDOWS_AFTER - 1), "edge"), WINDOWS_AFTER).min(axis=1)
    before_s = view(np.pad(earliest_s, (WINDOWS_BEFORE - 1, 0), "edge"), WINDOWS_BEFORE).min(axis=1)
    steps_s = after_s[1:] - before_s[:-1]
    steps_s[1 - WINDOWS_TO_CONFIRM :] = 0  # Whether the last blocks would have caught up is not known.

    places, lost_s, last = [], 0.0, -WINDOWS_BEFORE
    for window in np.flatnonzero(steps_s > smallest_s).tolist():
        if window - last >= WINDOWS_BEFORE:
            span = slice(starts[max(window - WINDOWS_BEFORE + 1, 0)], starts[window + 1])
            on_time = np.flatnonzero(lag_s[span] < before_s[window] + 0.75 * steps_s[window])
            places.append(int(delivered[span][on_time[-1]]))
            lost_s, last = lost_s + steps_s[window], window
    return Gaps("clock", math.ceil(smallest_s * rate_hz), places, lost_samples=round(lost_s * rate_hz))


class ZeroRuns:
    """Some drivers fill a gap with zeros, which keeps both the count and the carrier's phase.

    Only receivers are looked at, since a microphone's noise gate makes zeros too.
    """

    def __init__(self) -> None:
        self._places: list[int] = []
        self._was_silent = True  # A take that starts in silence lacks its carrier, not its samples.

    def add(self, receivers: Piece, start: int) -> None:
        whole = receivers.shape[1] // ZEROS * ZEROS
        runs = receivers[:, :whole].reshape(len(receivers), -1, ZEROS)
        silent = np.asarray(~runs[:, :, 0].any(axis=0))
        silent[silent] = ~runs[:, silent].any(axis=(0, 2))
        states = np.append(self._was_silent, silent)
        self._places += (start + ZEROS * np.flatnonzero(states[1:] & ~states[:-1])).tolist()
        self._was_silent = states[-1]

    def gaps(self) -> Gaps:
        return Gaps("digital silence", 2 * ZEROS - 1, self._places)
