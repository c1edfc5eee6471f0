"""The short-time Fourier transform and its exact inverse."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from sorilab.dsp.framing import frames, overlap_add

BLOCK_SAMPLES = 1 << 15
_SINE_POWERS = {"rectangular": 0, "sine": 1, "hann": 2}


@dataclass(frozen=True)
class Stft:
    """A transform in single precision whose frame t is centred on hop t, as in `framing.frames`.

    The sine window suits changing a spectrum and going back to sound, since it tapers both ways.
    The Hann window leaks less, which suits measuring and display.
    """

    window_samples: int
    hop_samples: int
    shape: Literal["sine", "hann", "rectangular"] = "sine"

    @cached_property
    def window(self) -> NDArray[np.float32]:
        phase = np.pi * (np.arange(self.window_samples) + 0.5) / self.window_samples
        window: NDArray[np.float32] = (np.sin(phase) ** _SINE_POWERS[self.shape]).astype(np.float32)
        return window

    def frequencies_hz(self, rate_hz: int) -> NDArray[np.floating]:
        return np.fft.rfftfreq(self.window_samples, 1 / rate_hz)

    def forward(self, samples: NDArray[np.floating]) -> NDArray[np.complex64]:
        """The (frames, window_samples // 2 + 1) spectra of (samples,)."""
        framed = frames(np.asarray(samples, np.float32), self.window_samples, self.hop_samples)
        spectra = np.empty((len(framed), self.window_samples // 2 + 1), np.complex64)
        for block in self._blocks(len(framed)):
            spectra[block] = fft.rfft(framed[block] * self.window)
        return spectra

    def inverse(self, spectra: NDArray[np.complexfloating], length: int) -> NDArray[np.float32]:
        """The (length,) sound whose spectra are nearest to these, in the least-squares sense."""
        framed = fft.irfft(spectra, self.window_samples).astype(np.float32, copy=False)
        framed *= self.window
        weight = overlap_add(np.broadcast_to(self.window**2, framed.shape), self.hop_samples, length)
        samples: NDArray[np.float32] = overlap_add(framed, self.hop_samples, length)
        samples /= weight
        return samples

    def _blocks(self, count: int) -> Iterator[slice]:
        """Few enough frames at a time that their windowed copy stays in the processor's cache."""
        size = max(BLOCK_SAMPLES // self.window_samples // 8, 1) * 8
        return (slice(start, start + size) for start in range(0, count, size))


def power(spectra: NDArray[np.complex64]) -> NDArray[np.float32]:
    """Squared magnitudes."""
    squared: NDArray[np.float32] = np.square(np.abs(spectra))
    return squared
