"""An LSTM layer with softsign where `torch.nn.LSTM` has tanh, and its gradient written out.

    i, f, o = σ(W x + U h + b)      g = s(W x + U h + b)      c ← f c + i g      h = o s(c)

Autograd would make a weight gradient for each step and add them up. Here each is one matrix product
over all steps, and the first step, whose state is zero, has none.
"""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import torch
from torch import Tensor, nn


class Squashing(NamedTuple):
    """A function into ±1, and its slope in terms of its value."""

    value: Callable[[Tensor], Tensor]
    slope: Callable[[Tensor], Tensor]


SOFTSIGN = Squashing(lambda x: x / x.abs().add_(1), lambda y: y.abs().sub_(1).square_())


class _Context(Protocol):
    saved_tensors: tuple[Tensor, ...]
    squashing: Squashing

    def save_for_backward(self, *tensors: Tensor) -> None: ...


class _Recurrence(torch.autograd.Function):
    """Tensors are (directions, steps, batch, values), and gates are in the order i, f, g, o.

    Products are taken in the type of `driven`, which may be a short one. The cell's state never is.
    """

    @staticmethod
    def forward(ctx: _Context, driven: Tensor, recurrent: Tensor, squashing: Squashing) -> Tensor:
        gates = driven.to(torch.promote_types(driven.dtype, torch.float32), copy=True)
        i, f, g, o = gates.chunk(4, dim=3)
        cells, squashed = torch.empty_like(i), torch.empty_like(i)
        hidden = torch.empty_like(i, dtype=driven.dtype)
        for step in range(gates.shape[1]):
            now = gates[:, step]
            if step:
                now += hidden[:, step - 1] @ recurrent.mT
            candidate = squashing.value(g[:, step])
            now.sigmoid_()
            g[:, step] = candidate
            cell = torch.mul(i[:, step], candidate, out=cells[:, step])
            if step:
                cell.addcmul_(f[:, step], cells[:, step - 1])
            squashed[:, step] = output = squashing.value(cell)
            hidden[:, step] = output.mul_(o[:, step])
        ctx.save_for_backward(gates, cells, squashed, hidden, recurrent)
        ctx.squashing = squashing
        return hidden

    @staticmethod
    def backward(ctx: _Context, *by_outputs: Tensor) -> tuple[Tensor, Tensor, None]:
        gates, cells, squashed, hidden, recurrent = ctx.saved_tensors
        i, f, g, o = gates.chunk(4, dim=3)
        # All that does not depend on later steps is worked out for every step at once.
        slopes = torch.addcmul(gates, gates, gates, value=-1)
        of_i, of_f, of_g, of_o = slopes.chunk(4, dim=3)
        of_i *= g
        of_f[:, 0] = 0
        of_f[:, 1:] *= cells[:, :-1]
        of_g.copy_(ctx.squashing.slope(g).mul_(i))
        of_o *= squashed
        of_cell = ctx.squashing.slope(squashed).mul_(o)
        by_gates = torch.empty_like(gates, dtype=hidden.dtype)
        by_cell, last = torch.zeros_like(cells[:, 0]), gates.shape[1] - 1
        for step in range(last, -1, -1):
            by_hidden = by_outputs[0][:, step].to(gates.dtype)
            if step < last:
                by_hidden = by_hidden + by_gates[:, step + 1] @ recurrent
                by_cell *= f[:, step + 1]
            by_cell.addcmul_(by_hidden, of_cell[:, step])
            by_gates[:, step] = slopes[:, step].mul_(torch.cat([by_cell, by_cell, by_cell, by_hidden], dim=2))
        return by_gates, by_gates[:, 1:].flatten(1, 2).mT @ hidden[:, :-1].flatten(1, 2), None


_recur: Callable[[Tensor, Tensor, Squashing], Tensor] = _Recurrence.apply


class LstmLayer(nn.Module):
    """Maps (steps, batch, inputs) to (steps, batch, directions · units). The second runs backwards."""

    def __init__(self, inputs: int, units: int, directions: int = 1, squashing: Squashing = SOFTSIGN) -> None:
        super().__init__()
        self._squashing = squashing
        self.driving = nn.Parameter(torch.randn(directions, 4 * units, inputs) * inputs**-0.5)
        self.recurrent = nn.Parameter(torch.randn(directions, 4 * units, units) * 0.5 * units**-0.5)
        # Gates that start open let a signal through a deep stack of softsigns, and keep the memory.
        self.bias = nn.Parameter(
            torch.tensor([1.0, 1, 0, 1]).repeat_interleave(units).repeat(directions, 1, 1)
        )

    def forward(self, sequence: Tensor) -> Tensor:
        two_way = len(self.bias) == 2
        ways = torch.stack([sequence, sequence.flip(0)]) if two_way else sequence[None]
        driven = torch.baddbmm(self.bias, ways.flatten(1, 2), self.driving.mT).unflatten(1, ways.shape[1:3])
        hidden = _recur(driven, self.recurrent.to(driven.dtype), self._squashing)
        return torch.cat([hidden[0], hidden[1].flip(0)], dim=2) if two_way else hidden.squeeze(0)
