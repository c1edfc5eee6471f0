"""The paper's U-Net, which predicts the noise in a magnitude spectrogram so that it can be subtracted."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from sorilab.training.arithmetic import quick_arithmetic
from sorilab_plugins.unet_denoise.mixtures import Batch
from sorilab_plugins.unet_denoise.network import Network
from sorilab_plugins.unet_denoise.settings import DenoiseSettings
from sorilab_plugins.unet_denoise.spectra import powers, sliding_mean

LEVEL_REACH_FRAMES = 80
LEAK = 0.25
"""LeakyReLU's slope, and where PReLU's start, so the two differ only in whether it is learnt."""


class PRelu(nn.Module):
    """`nn.PReLU`, whose backward pass is not vectorised and would take longer than the convolutions."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.slopes = nn.Parameter(torch.full((channels, 1, 1), LEAK))

    def forward(self, planes: Tensor) -> Tensor:
        positive = planes.relu()
        # Laid out as a whole frame is, the slopes multiply long rows and not a few channels at a time.
        slopes = self.slopes.expand(1, -1, 1, planes.shape[-1]).to(
            planes.dtype, memory_format=torch.channels_last
        )
        return torch.addcmul(positive, planes - positive, slopes)


class PaperNetwork(Network):
    """Works on the square roots of magnitudes, relative to the level within 1.3 s each way.

    Padded convolutions keep the size, and a whole piece of sound goes through at once, so there are no
    patch edges.
    """

    def __init__(self, settings: DenoiseSettings) -> None:
        super().__init__(settings.cutoff_hz)

        def level(inputs: int, outputs: int) -> nn.Module:
            layers: list[nn.Module] = []
            for channels in (inputs, outputs):
                convolution = nn.Conv2d(channels, outputs, 3, padding=1)
                nn.init.kaiming_normal_(convolution.weight, LEAK)
                layers += [
                    convolution,
                    PRelu(outputs) if settings.activation == "prelu" else nn.LeakyReLU(LEAK),
                ]
            return nn.Sequential(*layers)

        widths = [settings.channels << depth for depth in range(settings.levels)]
        self.down = nn.ModuleList(map(level, [1, *widths], widths))
        self.foot = level(widths[-1], 2 * widths[-1])
        self.up = nn.ModuleList(nn.ConvTranspose2d(2 * width, width, 2, 2) for width in reversed(widths))
        self.merge = nn.ModuleList(level(2 * width, width) for width in reversed(widths))
        self.head = nn.Conv2d(widths[0], 1, 1)
        for weight in self.head.parameters():
            nn.init.zeros_(weight)
        for weight in self.parameters():
            if weight.ndim == 4:
                weight.data = weight.data.to(memory_format=torch.channels_last)

    def noise(self, magnitudes: Tensor) -> Tensor:
        """The noise part of (batch, frames, bins) scaled magnitudes. The last bin takes its neighbour's."""
        frames = magnitudes.shape[1]
        planes = functional.pad(
            magnitudes[:, None, :, :-1], (0, 0, 0, -frames % (1 << len(self.down))), "replicate"
        )
        skipped = []
        for level in self.down:
            skipped.append(level(planes))
            planes = functional.max_pool2d(skipped[-1], 2)
        planes = self.foot(planes)
        for up, merge in zip(self.up, self.merge, strict=True):
            planes = merge(torch.cat([skipped.pop(), up(planes)], 1))
        return functional.pad(self.head(planes)[:, 0, :frames].float(), (0, 1), "replicate")

    def forward(self, spectra: Tensor) -> Tensor:
        magnitudes = _scaled(spectra, _level(spectra))
        return spectra * ((magnitudes - self.noise(magnitudes)).relu() / magnitudes).square()

    def loss(self, batch: Batch) -> Tensor:
        """The mean squared error of the noise part, which is the mixture's magnitude less the speech's."""
        noisy, clean = self.spectra(batch.noisy), self.spectra(batch.clean)
        level = _level(noisy)
        magnitudes = _scaled(noisy, level)
        with quick_arithmetic():
            noise = self.noise(magnitudes)
        return functional.mse_loss(noise, magnitudes - _scaled(clean, level))


def _level(spectra: Tensor) -> Tensor:
    return sliding_mean(powers(spectra).mean(-1, keepdim=True), LEVEL_REACH_FRAMES) + 1e-20


def _scaled(spectra: Tensor, level: Tensor) -> Tensor:
    return (powers(spectra) / level + 1e-10).sqrt().sqrt()
