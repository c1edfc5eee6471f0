"""Averaging over time without delay."""

import numpy as np

from sorilab_plugins.soft_decision.channels import Grid
from sorilab_plugins.soft_decision.gains import compiled


def smoothed(values: Grid, memory: float, weights: Grid | None = None) -> Grid:
    """The mean of each column around each frame, where a frame n away counts memory ** n times its weight.

    The weights are overwritten, since fresh memory of their size costs as much as the arithmetic.
    """
    totals = np.ones_like(values) if weights is None else weights
    sums = values * totals
    for array in (sums, totals):
        _spread(array, np.float32(memory))
    sums /= totals
    return sums


@compiled
def _spread(values: Grid, memory: np.float32) -> None:
    """Convolves each column in place with a multiple of memory ** |n|: a decay forwards, then back."""
    count, columns = values.shape
    for t in range(1, count):
        row, before = values[t], values[t - 1]
        for k in range(columns):
            row[k] += memory * before[k]
    # The backward pass starts from what the forward decay's endless tail would have given it.
    values[count - 1 :] /= np.float32(1) - memory * memory
    for t in range(count - 2, -1, -1):
        row, after = values[t], values[t + 1]
        for k in range(columns):
            row[k] += memory * after[k]
