"""An LSTM layer with softsign where `torch.nn.LSTM` has tanh, and its gradient written out.

    i, f, o = σ(W x + U h + b)      g = s(W x + U h + b)      c ← f c + i g      h = o s(c)

Autograd would make a weight gradient for each step and add them up. Here each is one matrix product
over all steps, and the first step, whose state is zero, has none.
"""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import torch
from torch import Tensor, nn

from sorilab.training.arithmetic import product


class Squashing(NamedTuple):
    """A function into ±1, and its slope in terms of its value."""

    value: Callable[[Tensor], Tensor]
    slope: Callable[[Tensor], Tensor]


SOFTSIGN = Squashing(lambda x: x / x.abs().add_(1), lambda y: y.abs().sub_(1).square_())


class _Context(Protocol):
    saved_tensors: tuple[Tensor, ...]
    needs_input_grad: tuple[bool, ...]
    squashing: Squashing

    def save_for_backward(self, *tensors: Tensor) -> None: ...


class _Layer(torch.autograd.Function):
    """Tensors are (directions, steps, batch, values), and gates are in the order i, f, g, o.

    The inputs and weights may be of a short type. The cell's state, which adds up, never is.
    """

    @staticmethod
    def forward(
        ctx: _Context, inputs: Tensor, driving: Tensor, recurrent: Tensor, bias: Tensor, squashing: Squashing
    ) -> Tensor:
        gates = product(inputs.flatten(1, 2), driving.mT).add_(bias).unflatten(1, inputs.shape[1:3])
        i, f, g, o = gates.chunk(4, dim=3)
        cells = torch.empty_like(i, dtype=torch.promote_types(i.dtype, torch.float32))
        squashed, hidden = torch.empty_like(i), torch.empty_like(i)
        for step in range(gates.shape[1]):
            now = gates[:, step]
            if step:
                now += product(hidden[:, step - 1], recurrent.mT)
            candidate = squashing.value(g[:, step])
            now.sigmoid_()
            g[:, step] = candidate
            cell = torch.mul(i[:, step], candidate, out=cells[:, step])
            if step:
                cell.addcmul_(f[:, step], cells[:, step - 1])
            squashed[:, step] = squashing.value(cell)
            torch.mul(squashed[:, step], o[:, step], out=hidden[:, step])
        ctx.save_for_backward(inputs, driving, recurrent, gates, cells, squashed, hidden)
        ctx.squashing = squashing
        return hidden

    @staticmethod
    def backward(ctx: _Context, *by_outputs: Tensor) -> tuple[Tensor | None, ...]:
        inputs, driving, recurrent, gates, cells, squashed, hidden = ctx.saved_tensors
        i, f, g, o = gates.chunk(4, dim=3)
        # All that does not depend on later steps is worked out for every step at once.
        slopes = torch.addcmul(gates, gates, gates, value=-1)
        of_i, of_f, of_g, of_o = slopes.chunk(4, dim=3)
        of_i *= g
        of_f[:, 0] = 0
        of_f[:, 1:] *= cells[:, :-1]
        torch.mul(ctx.squashing.slope(g), i, out=of_g)
        of_o *= squashed
        of_cell = ctx.squashing.slope(squashed).mul_(o)
        of_ifg = slopes.unflatten(3, (4, -1))[..., :3, :]
        by_cell, last = torch.zeros_like(cells[:, 0]), gates.shape[1] - 1
        for step in range(last, -1, -1):
            by_hidden = by_outputs[0][:, step]
            if step < last:
                by_hidden = product(slopes[:, step + 1], recurrent).add_(by_hidden)
                by_cell *= f[:, step + 1]
            by_cell.addcmul_(by_hidden, of_cell[:, step])
            of_ifg[:, step].mul_(by_cell[:, :, None].to(gates.dtype))
            of_o[:, step].mul_(by_hidden)
        by_gates, batch = slopes.flatten(1, 2), inputs.shape[2]
        return (
            product(by_gates, driving).view_as(inputs) if ctx.needs_input_grad[0] else None,
            product(by_gates.mT, inputs.flatten(1, 2)),
            product(by_gates[:, batch:].mT, hidden[:, :-1].flatten(1, 2)),
            slopes.sum((1, 2))[:, None],
            None,
        )


_through_layer: Callable[..., Tensor] = _Layer.apply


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
        short = torch.bfloat16 if ways.is_cpu and torch.is_autocast_enabled("cpu") else ways.dtype
        hidden = _through_layer(*(one.to(short) for one in (ways, *self.parameters())), self._squashing)
        return torch.cat([hidden[0], hidden[1].flip(0)], dim=2) if two_way else hidden.squeeze(0)
