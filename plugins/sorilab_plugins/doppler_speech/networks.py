"""The two networks. Each maps (batch, frames, inputs) to standardised (batch, scored frames, bins)."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from sorilab.training.arithmetic import best_device
from sorilab.training.tensors import seeded
from sorilab_plugins.doppler_speech.representation import Representation
from sorilab_plugins.doppler_speech.settings import DopplerSettings, NetworkName
from sorilab_plugins.doppler_speech.softsign_lstm import LstmLayer

NEIGHBOURS = (-16, -11, -7, -4, -2, 0, 2, 4, 7, 11, 16)
"""The frames that the MLP sees, where it looks both ways."""


def _dense(*widths: int) -> nn.Sequential:
    """Fully connected layers with ReLU between them, and a linear output."""
    layers = [nn.Linear(before, after) for before, after in pairwise(widths)]
    for layer in layers[:-1]:
        nn.init.kaiming_normal_(layer.weight)
    return nn.Sequential(*(part for layer in layers[:-1] for part in (layer, nn.ReLU())), layers[-1])


class Lstm(nn.Module):
    """The paper's scores its last frame only. One that looks both ways scores all, after a dense layer."""

    def __init__(self, inputs: int, bins: int, units: int, layers: int, two_way: bool) -> None:
        super().__init__()
        self._two_way = two_way
        directions = 1 + two_way
        width = directions * units
        self.front = nn.Sequential(nn.Linear(inputs, width), nn.GELU()) if two_way else nn.Identity()
        widths = [width if two_way else inputs] + [width] * (layers - 1)
        self.layers = nn.ModuleList(LstmLayer(before, units, directions) for before in widths)
        self.top = _dense(width, width, bins)

    def forward(self, frames: Tensor) -> Tensor:
        sequence = self.front(frames.transpose(0, 1))
        for layer in self.layers:
            sequence = layer(sequence) + sequence if self._two_way else layer(sequence)
        spectra: Tensor = self.top(sequence if self._two_way else sequence[-1:])
        return spectra.transpose(0, 1)


class Mlp(nn.Module):
    def __init__(self, inputs: int, bins: int, units: int, layers: int, two_way: bool) -> None:
        """`inputs` counts the values of all the frames that it sees."""
        super().__init__()
        self._two_way = two_way
        self.layers = _dense(inputs, *[units] * (layers + 1), bins)

    def forward(self, frames: Tensor) -> Tensor:
        count = frames.shape[1]
        seen = (torch.arange(count)[:, None] + torch.tensor(NEIGHBOURS)).clamp(0, count - 1)
        spectra: Tensor = self.layers((frames[:, seen] if self._two_way else frames[:, None]).flatten(2))
        return spectra


def new_network(
    name: NetworkName,
    settings: DopplerSettings,
    representation: Representation,
    receivers: int,
    seed: int = 0,
) -> nn.Module:
    inputs, two_way = representation.input_count(receivers), representation.two_way
    shape = (representation.bins, settings.units, settings.layers, two_way)
    with seeded(seed):
        if name == "lstm":
            return Lstm(inputs, *shape).to(best_device())
        return Mlp(inputs * (len(NEIGHBOURS) if two_way else representation.span), *shape).to(best_device())
