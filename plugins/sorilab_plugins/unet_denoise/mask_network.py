"""The network of the `best` preset: a U-Net with recurrent layers at its foot, which gives a complex mask.

It looks ahead as well as back, so it suits recordings and not live sound.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from sorilab.training.arithmetic import quick_arithmetic
from sorilab_plugins.unet_denoise.mask_loss import MaskLoss
from sorilab_plugins.unet_denoise.mixtures import Batch
from sorilab_plugins.unet_denoise.network import Network
from sorilab_plugins.unet_denoise.spectra import EDGE_SAMPLES, inner_sound, powers, sliding_mean

FINE_BINS = 96
"""Up to 3 kHz, where harmonics can be told from the noise between them, every bin is a band."""
COARSE_BANDS = 32
COARSE_BINS = 5
BANDS = FINE_BINS + COARSE_BANDS
FEATURES = 8
BLOCK_FRAMES = 8
REACH_BLOCKS = 10
FOOT_BANDS = BANDS // 8
SUMMARY_CHANNELS = 16
CHANNELS = (16, 24, 48)
FOOT_LAYERS = 2


def banded(values: Tensor) -> Tensor:
    """(..., BANDS) of (..., 257 bins)."""
    coarse = values[..., FINE_BINS:-1].unflatten(-1, (COARSE_BANDS, COARSE_BINS)).mean(-1)
    return torch.cat([values[..., :FINE_BINS], coarse], -1)


def features(spectra: Tensor) -> Tensor:
    """(batch, FEATURES, frames, BANDS) of (batch, frames, bins), the same at any level of the input.

    Each band is set against the level, its own floor and its own mean within 1.3 s each way, so a change
    in the noise is followed. The turn of the phase from frame to frame and from bin to bin shows which
    peaks are steady partials, and when in the frame a pulse falls.
    """
    frames = spectra.shape[1]

    def blocks(values: Tensor) -> Tensor:
        return functional.avg_pool2d(values, (BLOCK_FRAMES, 1), ceil_mode=True)

    def by_frame(values: Tensor) -> Tensor:
        return values.repeat_interleave(BLOCK_FRAMES, 1)[:, :frames]

    power = banded(powers(spectra))
    block_power = blocks(power)
    level = by_frame(sliding_mean(block_power.mean(-1, keepdim=True), REACH_BLOCKS)) + 1e-20
    least = 1e-8 * level
    floor = -functional.max_pool2d(-block_power, (2 * REACH_BLOCKS + 1, 1), 1, (REACH_BLOCKS, 0))
    log_power = (power + least).log()
    relative = log_power - level.log()
    planes = [
        relative / 4 + 1,
        (0.15 * relative).exp() * 2 - 1,
        (log_power - (by_frame(floor) + least).log()) / 3 - 0.5,
        (log_power - by_frame(sliding_mean(blocks(log_power), REACH_BLOCKS))) / 2,
    ]
    fine = spectra[..., :FINE_BINS]
    phase = fine * (power[..., :FINE_BINS] + least).rsqrt()
    # Over a hop of half a window, a partial in the middle of an odd bin turns half a circle.
    signs = 1 - 2 * (torch.arange(FINE_BINS, device=spectra.device) % 2)
    in_time = functional.pad(phase[:, 1:] * phase[:, :-1].conj() * signs, (0, COARSE_BANDS, 1, 0))
    in_frequency = functional.pad(phase[..., 1:] * phase[..., :-1].conj(), (1, COARSE_BANDS))
    planes += [in_time.real, in_time.imag, in_frequency.real, in_frequency.imag]
    return torch.stack(planes, -1).permute(0, 3, 1, 2)


class _Convolution(nn.Module):
    """Keeps its kernels as one matrix, which is what the Muon optimiser works on."""

    def __init__(
        self, inputs: int, outputs: int, size: tuple[int, int] = (3, 3), stride: tuple[int, int] = (1, 1)
    ) -> None:
        super().__init__()
        self.size, self.stride = size, stride
        fan_in = inputs * math.prod(size)
        self.weight = nn.Parameter(torch.randn(outputs, fan_in) / math.sqrt(fan_in))
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, planes: Tensor) -> Tensor:
        kernels = self.weight.unflatten(1, (*self.size, -1)).permute(0, 3, 1, 2)
        padding = [(size - stride) // 2 for size, stride in zip(self.size, self.stride, strict=True)]
        return functional.conv2d(planes, kernels, self.bias, self.stride, padding)


class _Residual(_Convolution):
    def __init__(self, channels: int) -> None:
        super().__init__(channels, channels)

    def forward(self, planes: Tensor) -> Tensor:
        return functional.silu(super().forward(planes), inplace=True).add_(planes)


class _Up(nn.Linear):
    """Turns channels into `frames` times the frames and twice the bands."""

    def __init__(self, inputs: int, outputs: int, frames: int) -> None:
        super().__init__(inputs, outputs * frames * 2)
        self.frames = frames

    def forward(self, planes: Tensor) -> Tensor:
        batch, _, frames, bands = planes.shape
        spread = super().forward(planes.permute(0, 2, 3, 1)).unflatten(-1, (self.frames, -1)).transpose(2, 3)
        cells: Tensor = spread.reshape(batch, frames * self.frames, bands * 2, -1)
        return cells.permute(0, 3, 1, 2)


class _Foot(nn.Module):
    """Follows each band through time, then lets every band of a frame see all the others."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.time_norm = nn.LayerNorm(channels)
        self.time = nn.LSTM(channels, channels // 2, bidirectional=True)
        self.time_out = nn.Linear(channels, channels)
        self.across_norm = nn.LayerNorm(channels)
        self.summary = nn.Linear(channels, SUMMARY_CHANNELS)
        whole = FOOT_BANDS * SUMMARY_CHANNELS
        self.across = nn.Sequential(nn.Linear(whole, whole), nn.SiLU(), nn.Linear(whole, whole))
        self.across_out = nn.Linear(SUMMARY_CHANNELS, channels)
        self.local = _Residual(channels)

    def forward(self, planes: Tensor) -> Tensor:
        cells = planes.permute(2, 0, 3, 1).contiguous()
        followed, _ = self.time(self.time_norm(cells).flatten(1, 2))
        cells = self.time_out(followed).view(cells.shape).add_(cells)
        seen = self.across(self.summary(self.across_norm(cells)).flatten(2))
        cells = self.across_out(seen.unflatten(2, (FOOT_BANDS, SUMMARY_CHANNELS))).add_(cells)
        mixed: Tensor = self.local(cells.transpose(0, 1).contiguous().permute(0, 3, 1, 2))
        return mixed


class MaskNetwork(Network):
    """Takes a whole number of blocks of `BLOCK_FRAMES` frames."""

    def __init__(self, cutoff_hz: int) -> None:
        super().__init__(cutoff_hz)
        self.distance = MaskLoss()
        top, middle, foot = CHANNELS
        self.stem = _Convolution(FEATURES, top, (3, 4), (1, 2))
        self.places = nn.Parameter(torch.zeros(1, 1, BANDS // 2, top))
        self.top_in = _Residual(top)
        self.middle_in = nn.Sequential(_Convolution(top, middle, (1, 4), (1, 2)), _Residual(middle))
        self.foot = nn.Sequential(
            _Convolution(middle, foot, (2, 4), (2, 2)),
            *(_Foot(foot) for _ in range(FOOT_LAYERS)),
            _Up(foot, middle, 2),
        )
        self.middle_out = nn.Sequential(_Residual(middle), _Up(middle, top, 1))
        self.top_out = _Residual(top)
        self.head = _Up(top, 2, 1)
        nn.init.zeros_(self.head.weight)

    def forward(self, spectra: Tensor) -> Tensor:
        # Sums are made in place, since fresh memory of this size costs more than they do.
        top = self.stem(features(spectra)).add_(self.places.permute(0, 3, 1, 2))
        top = self.top_in(functional.silu(top, inplace=True))
        middle = self.middle_in(top)
        top = self.top_out(self.middle_out(self.foot(middle).add_(middle)).add_(top))
        gain, turn = _by_bin(self.head(top).float().contiguous()).unbind(1)
        gain = 1.1 * gain.sigmoid()
        return spectra * torch.complex(gain, gain * turn.tanh())

    def loss(self, batch: Batch) -> Tensor:
        with quick_arithmetic():
            restored = self(self.spectra(batch.noisy))
        clean = torch.from_numpy(batch.clean[:, EDGE_SAMPLES:-EDGE_SAMPLES]).to(self.device)
        loss: Tensor = self.distance(inner_sound(restored), clean)
        return loss

    def matrices(self) -> list[nn.Parameter]:
        return [weight for weight in self.parameters() if weight.ndim == 2 and weight is not self.head.weight]


def _by_bin(bands: Tensor) -> Tensor:
    """(batch, planes, frames, 257 bins) of (batch, planes, frames, BANDS)."""
    coarse = bands[..., FINE_BINS:].repeat_interleave(COARSE_BINS, -1)
    return torch.cat([bands[..., :FINE_BINS], coarse, bands[..., -1:]], -1)
