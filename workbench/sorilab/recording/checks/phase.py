"""Lost samples as the carrier shows them: its phase turns at once, and alike in every receiver.

Around each moment, a cubic with a step in it is fitted to 6 ms of the mixed-down carrier. Movement,
however fast, bends the curve but makes no step. A click leaves the fit poor, and a bad contact changes
the amplitude, so neither passes for a gap.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from sorilab.dsp.baseband import MIXING_SPAN, Baseband, mixing_step
from sorilab.recording.checks.gaps import Gaps

REACH = 12
WINDOW = 2 * REACH
SMALLEST_TURN = np.radians(7)  # half of the 15° that is the least for 40 kHz at 192 kHz
SIGNIFICANCE = 6.0  # in standard errors of the step
ROTATION_MISFIT = 0.4  # the share of a step that may be something other than one common turn

_TIMES = np.arange(WINDOW) - REACH + 0.5
_USED = np.abs(_TIMES) > 2  # the mixer's filter smears the step over the rest
_MODEL = np.column_stack([np.sign(_TIMES) / 2, *((_TIMES / REACH) ** n for n in range(4))]) * _USED[:, None]
_FIT = np.linalg.pinv(_MODEL).astype(np.float32)  # rows: the step, the value in its middle, the cubic
_MISFIT = (np.diag(_USED) - _MODEL @ _FIT).astype(np.float32)
_FREEDOM = _USED.sum() - _MODEL.shape[1]
_STEP_GAIN = float(np.linalg.norm(_FIT[0]))


def overlap_samples(rate_hz: int) -> int:
    """How much of the last piece the next must start with, so that a gap at the seam is seen."""
    return (WINDOW + MIXING_SPAN) * mixing_step(rate_hz)


class PhaseJumps:
    def __init__(self, rate_hz: int) -> None:
        self._rate_hz = rate_hz
        self._places: list[int] = []

    def add(self, mixed: Baseband, start: int) -> None:
        """`mixed` is (values, receivers) from `mix`, of samples that begin at `start`."""
        if len(mixed) < WINDOW:
            return
        steps = np.stack([np.correlate(receiver, _FIT[0]) for receiver in mixed.T], axis=1)
        step_power = _power(steps)
        suspects = np.flatnonzero(step_power > (0.9 * SMALLEST_TURN) ** 2 * _power(mixed[REACH : 1 - REACH]))
        windows = sliding_window_view(mixed, WINDOW, axis=0)[suspects]
        steps, step_power, middles = steps[suspects], step_power[suspects], windows @ _FIT[1]
        before, after = middles - steps / 2, middles + steps / 2
        turns = np.angle(np.sum(after * before.conj(), axis=1))
        variances = _power(windows @ _MISFIT).sum(axis=1) / _FREEDOM
        is_gap = (
            (np.abs(turns) >= SMALLEST_TURN)
            & (step_power > (SIGNIFICANCE * _STEP_GAIN) ** 2 * variances)
            & (_power(after - before * np.exp(1j * turns)[:, None]) < ROTATION_MISFIT**2 * step_power)
        )
        step = mixing_step(self._rate_hz)
        for place in (start + (suspects[is_gap] + REACH + MIXING_SPAN // 2) * step).tolist():
            if not self._places or place - self._places[-1] > WINDOW * step:
                self._places.append(place)

    def gaps(self, carrier_hz: float, over_noise_db: float) -> Gaps | None:
        """None where the noise would hide any turn of this carrier."""
        smallest_step = 1.5 * SIGNIFICANCE * _STEP_GAIN * 10 ** (-over_noise_db / 20)
        lengths = np.arange(1, 1000)
        steps = 2 * np.abs(np.sin(np.pi * carrier_hz / self._rate_hz * lengths))
        seen = steps > max(smallest_step, SMALLEST_TURN)
        if not seen.any():
            return None
        smallest = int(lengths[seen][0])
        blind = lengths[~seen & (lengths > smallest)]
        return Gaps("carrier phase", smallest, self._places, int(blind[0]) if len(blind) else None)


def _power(values: Baseband) -> NDArray[np.float32]:
    """Summed over the last axis."""
    parts = np.ascontiguousarray(values, np.complex64).view(np.float32)
    return np.asarray(np.einsum("...i,...i", parts, parts))
