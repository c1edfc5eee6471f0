"""Muon for a network's matrices, and Adam for its other weights."""

import math
from collections import defaultdict
from collections.abc import Iterable

import torch
from torch import Tensor, nn

from sorilab.training.arithmetic import quick_arithmetic
from sorilab.training.contract import Arrays, part_of, prefixed
from sorilab.training.tensors import arrays_of, load_optimiser, optimiser_arrays

MOMENTUM = 0.93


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

    def __init__(
        self, weights: Iterable[Tensor], matrices: Iterable[Tensor], weight_decay: float = 0.04
    ) -> None:
        """`matrices` are those of the `weights` that Muon trains, and that decay."""
        self._weights, self._weight_decay = list(weights), weight_decay
        by_shape: dict[torch.Size, list[Tensor]] = defaultdict(list)
        for matrix in matrices:
            by_shape[matrix.shape].append(matrix)
        self._groups = list(by_shape.values())
        self._momenta = {str(n): torch.zeros_like(torch.stack(group)) for n, group in enumerate(self._groups)}
        taken = {matrix for group in self._groups for matrix in group}
        others = [weight for weight in self._weights if weight not in taken]
        self._adam = torch.optim.Adam(others, betas=(0.9, 0.98))

    @torch.no_grad()
    def step(self, learning_rate: float) -> None:
        """Applies the gradients and clears them."""
        nn.utils.clip_grad_norm_(self._weights, 1.0)
        for group, momentum in zip(self._groups, self._momenta.values(), strict=True):
            gradients = torch.stack([matrix.grad for matrix in group if matrix.grad is not None])
            momentum.lerp_(gradients, 1 - MOMENTUM)
            # This size makes a step as large as Adam's, so that one learning rate serves both.
            size = 0.2 * math.sqrt(max(group[0].shape)) * learning_rate
            for matrix, update in zip(
                group, orthogonalised(gradients.lerp_(momentum, MOMENTUM)), strict=True
            ):
                matrix.mul_(1 - learning_rate * self._weight_decay).sub_(update, alpha=size)
        self._adam.param_groups[0]["lr"] = learning_rate
        self._adam.step()
        for weight in self._weights:
            weight.grad = None

    def arrays(self) -> Arrays:
        return prefixed({"muon": arrays_of(self._momenta), "adam": optimiser_arrays(self._adam)})

    def load(self, arrays: Arrays) -> None:
        for name, array in part_of(arrays, "muon").items():
            self._momenta[name].copy_(torch.tensor(array))
        load_optimiser(self._adam, part_of(arrays, "adam"))
