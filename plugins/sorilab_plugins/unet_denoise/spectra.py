"""The spectrogram that every network here works on, and the way back to sound that gradients pass through."""

import torch
from torch import Tensor
from torch.nn import functional

from sorilab.dsp.stft import Stft

RATE_HZ = 16_000
WINDOW_SAMPLES = 512
HOP_SAMPLES = 256
STFT = Stft(WINDOW_SAMPLES, HOP_SAMPLES)
FREQUENCIES_HZ = STFT.frequencies_hz(RATE_HZ)
EDGE_SAMPLES = HOP_SAMPLES // 2
"""This much of each end of a sound lies under one frame only."""


def powers(spectra: Tensor) -> Tensor:
    return spectra.real.square() + spectra.imag.square()


def inner_sound(spectra: Tensor) -> Tensor:
    """(batch, samples) of (batch, frames, bins), without `EDGE_SAMPLES` at each end."""
    halves = (torch.fft.irfft(spectra) * torch.from_numpy(STFT.window).to(spectra.device)).chunk(2, dim=-1)
    sound: Tensor = (halves[1][:, :-1] + halves[0][:, 1:]).flatten(1)
    return sound


def sliding_mean(values: Tensor, reach: int) -> Tensor:
    """Means of (batch, frames, values) over `reach` frames each way, or as many as there are."""
    return functional.avg_pool2d(values, (2 * reach + 1, 1), 1, (reach, 0), count_include_pad=False)
