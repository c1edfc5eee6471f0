"""What training and applying need of either network."""

from abc import ABC, abstractmethod

import numpy as np
import torch
from torch import Tensor, nn

from sorilab.training.data import Samples
from sorilab_plugins.unet_denoise.mixtures import Batch
from sorilab_plugins.unet_denoise.settings import NO_CUTOFF_HZ
from sorilab_plugins.unet_denoise.spectra import FREQUENCIES_HZ, STFT

TRANSITION_HZ = 250


def low_pass_gains(cutoff_hz: int) -> Samples:
    """The first step's gain for each bin: a raised cosine that is a half at the cut-off, with no delay."""
    if cutoff_hz >= NO_CUTOFF_HZ:
        return np.ones(len(FREQUENCIES_HZ), np.float32)
    across = np.clip((FREQUENCIES_HZ - cutoff_hz) / TRANSITION_HZ, -0.5, 0.5)
    return np.asarray(0.5 - 0.5 * np.sin(np.pi * across), np.float32)


class Network(nn.Module, ABC):
    """Maps (batch, frames, bins) noisy spectra to those of the speech alone."""

    def __init__(self, cutoff_hz: int) -> None:
        super().__init__()
        self._passed = low_pass_gains(cutoff_hz)

    @abstractmethod
    def loss(self, batch: Batch) -> Tensor:
        """What training lowers."""

    def matrices(self) -> list[nn.Parameter]:
        """The weights that Muon trains. Adam trains the rest."""
        return []

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def spectra(self, sounds: Samples) -> Tensor:
        """The low-passed (batch, frames, bins) spectra of (batch, samples)."""
        spectra = np.stack([STFT.forward(sound) for sound in sounds])
        return torch.from_numpy(spectra * self._passed).to(self.device)
