"""Muon for a network's matrices, and Adam for its other weights."""

import math
from collections import defaultdict

import numpy as np
import torch
from torch import Tensor, nn

from sorilab.training.arithmetic import quick_arithmetic
from sorilab.training.contract import Arrays
from sorilab_plugins.unet_denoise.network import Network

MOMENTUM = 0.93
WEIGHT_DECAY = 0.04


def orthogonalised(matrices: Tensor) -> Tensor:
    """(count, rows, columns) with their singular values all brought near one, by Newton-Schulz steps."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalised(matrices.mT).mT
    matrices = matrices / matrices.norm(2, dim=(1, 2), keepdim=True).clamp(min=1e-12)
    with quick_arithmetic():
        for _ in range(5):
            gram = matrices @ matrices.mT
            polynomial = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
            matrices = torch.baddbmm(matrices, polynomial, matrices, beta=3.4445)
    return matrices


class Optimiser:
    """Muon steps along orthogonalised momentum, so the rare directions are learnt as fast as the common.

    `torch.optim.Muon` always works in bfloat16, which processors without such instructions emulate slowly.
    """

    def __init__(self, network: Network) -> None:
        self._weights = list(network.parameters())
        by_shape: dict[torch.Size, list[nn.Parameter]] = defaultdict(list)
        for matrix in network.matrices():
            by_shape[matrix.shape].append(matrix)
        self._groups = list(by_shape.values())
        self._momenta = [torch.zeros_like(torch.stack(list(group))) for group in self._groups]
        matrices = set(network.matrices())
        others = [weight for weight in self._weights if weight not in matrices]
        self._adam = torch.optim.Adam(others, betas=(0.9, 0.98))

    @torch.no_grad()
    def step(self, learning_rate: float) -> None:
        """Applies the gradients and clears them."""
        nn.utils.clip_grad_norm_(self._weights, 1.0)
        for group, momentum in zip(self._groups, self._momenta, strict=True):
            gradients = torch.stack([matrix.grad for matrix in group if matrix.grad is not None])
            momentum.lerp_(gradients, 1 - MOMENTUM)
            # This size makes a step as large as Adam's, so that one learning rate serves both.
            size = 0.2 * math.sqrt(max(group[0].shape)) * learning_rate
            for matrix, update in zip(
                group, orthogonalised(gradients.lerp_(momentum, MOMENTUM)), strict=True
            ):
                matrix.mul_(1 - learning_rate * WEIGHT_DECAY).sub_(update, alpha=size)
        self._adam.param_groups[0]["lr"] = learning_rate
        self._adam.step()
        for weight in self._weights:
            weight.grad = None

    def arrays(self) -> Arrays:
        tensors = {f"muon.{index}": momentum for index, momentum in enumerate(self._momenta)}
        for index, state in self._adam.state_dict()["state"].items():
            tensors |= {f"adam.{index}.{name}": tensor for name, tensor in state.items()}
        return {name: np.array(tensor.cpu().numpy()) for name, tensor in tensors.items()}

    def load(self, arrays: Arrays) -> None:
        adam: dict[int, dict[str, Tensor]] = defaultdict(dict)
        for key, array in arrays.items():
            owner, index, *name = key.split(".")
            if owner == "muon":
                self._momenta[int(index)].copy_(torch.tensor(array))
            else:
                adam[int(index)][name[0]] = torch.tensor(array)
        self._adam.load_state_dict(self._adam.state_dict() | {"state": adam})
