"""What the paper's frames and those of `best` have in common: how signals become frames, and frames sound."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sorilab.dsp.baseband import BASEBAND_RATE_HZ, HALF_BAND_HZ
from sorilab.dsp.stft import Stft
from sorilab_projects import SorilabError

Floats = NDArray[np.float32]

SPEECH_RATE_HZ = 16_000
CARRIER_PERIOD = BASEBAND_RATE_HZ // HALF_BAND_HZ
RINGING_SAMPLES = 16 * CARRIER_PERIOD


class Moments(NamedTuple):
    """The mean and the deviation of each value over the training frames."""

    mean: Floats
    deviation: Floats

    @classmethod
    def over(cls, takes: Iterable[Floats]) -> "Moments":
        count, sums = 0, np.zeros(())
        for frames in takes:
            wide = frames.astype(np.float64)
            count, sums = count + len(frames), sums + np.stack([wide.sum(axis=0), (wide**2).sum(axis=0)])
        mean, square = sums / count
        deviation = np.sqrt(np.maximum(square - mean**2, 0))
        # Speech that was once band-limited has empty bins, whose rounding noise must not count as much.
        return cls(mean.astype(np.float32), np.maximum(deviation, 1e-5).astype(np.float32))

    def standardised(self, frames: Floats) -> Floats:
        return (frames - self.mean) / self.deviation

    def restored(self, frames: Floats) -> Floats:
        return frames * self.deviation + self.mean


class Representation(ABC):
    """Frame t of the Doppler and of the speech are both centred on hop t.

    Attributes:
        span: The frames of one training example.
        two_way: Whether all of an example's frames are predicted, each from both sides, or only its last.
        shortest_s: The context, under which a take is refused.
        bins: The values of a speech frame.
        stft: The transform whose magnitudes `magnitudes` gives.
    """

    span: int
    two_way: bool
    hop_s: float
    shortest_s: float
    bins: int
    stft: Stft

    @property
    def scored(self) -> int:
        return self.span if self.two_way else 1

    def require_context(self, seconds: float) -> None:
        if seconds < self.shortest_s:
            raise SorilabError(
                f"The take lasts {seconds:.2f} s, which is shorter than the model's context of "
                f"{self.shortest_s:g} s."
            )

    def analysed(self, signals: Floats) -> Floats:
        """(frames, receivers, values) of demodulated (samples, receivers)."""
        self.require_context(len(signals) / BASEBAND_RATE_HZ)
        return np.stack([self._analysed(signal) for signal in signals.T], axis=1, dtype=np.float32)

    @abstractmethod
    def _analysed(self, signal: Floats) -> NDArray[np.floating]:
        """(frames, values) of one receiver. They need no other, so one cache serves any choice."""

    @abstractmethod
    def input_count(self, receivers: int) -> int: ...

    @abstractmethod
    def inputs(self, analysed: Floats, moments: Moments, rng: np.random.Generator | None = None) -> Floats:
        """(batch, frames, inputs) of (batch, frames, receivers, values). `rng` varies them for training."""

    @abstractmethod
    def targets(self, voice: Floats) -> Floats:
        """(frames, bins) of speech at 16 kHz."""

    @abstractmethod
    def magnitudes(self, targets: Floats) -> Floats:
        """The targets as the magnitudes of `stft`."""


def steadied(signal: Floats, margin: int) -> Floats:
    """The signal with a steady carrier for `margin` samples beyond each end, and over their ringing.

    A carrier that starts or stops splashes over the whole band, far louder than any echo.
    """
    inner, added = signal[RINGING_SAMPLES:-RINGING_SAMPLES], margin + RINGING_SAMPLES
    first, last = (np.resize(period, added) for period in (inner[:CARRIER_PERIOD], inner[-CARRIER_PERIOD:]))
    return np.concatenate([first, inner, last])
