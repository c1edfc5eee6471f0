"""What the checks must be told about a take."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Piece = NDArray[np.float32]
"""(channels, samples): about a second of a take, with full scale at 1."""


@dataclass(frozen=True)
class Setup:
    """What each column of the samples is.

    Attributes:
        names: Every column's name, for messages.
        carrier_hz: The generator's nominal frequency.
        prompted: Whether the take must hold speech, with a pause before and after it.
    """

    rate_hz: int
    names: tuple[str, ...]
    microphone: int | None = None
    receivers: tuple[int, ...] = ()
    carrier_hz: float | None = None
    prompted: bool = True


@dataclass(frozen=True)
class Delivery:
    """How the device handed the samples over.

    Attributes:
        clock: (blocks, 2): the samples delivered so far, and when, in seconds of a monotonic clock.
        overflows: The samples before which the device reported a loss. None if it never reports one.
    """

    clock: NDArray[np.float64] | None = None
    overflows: Sequence[int] | None = None
