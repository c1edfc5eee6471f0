"""Averaging over time without delay."""

import numpy as np

from sorilab_plugins.soft_decision.channels import Grid
from sorilab_plugins.soft_decision.gains import compiled


def smoothed(values: Grid, memory: float, weights: Grid | None = None) -> Grid:
    """The mean of each column around each frame, where a frame n away counts memory ** n times its weight."""
    if weights is None:
        weights, weighted = np.ones((len(values), 1), np.float32), values
    else:
        weighted = values * weights
    sums = _decaying_sums(np.ascontiguousarray(weighted), np.float32(memory))
    sums /= _decaying_sums(weights, np.float32(memory))
    return sums


@compiled
def _decaying_sums(values: Grid, memory: np.float32) -> Grid:
    count, columns = values.shape
    sums = np.empty_like(values)
    state = np.zeros(columns, np.float32)
    for t in range(count):
        for k in range(columns):
            state[k] = memory * state[k] + values[t, k]
            sums[t, k] = state[k]
    state[:] = 0
    for t in range(count - 1, -1, -1):
        for k in range(columns):
            sums[t, k] += memory * state[k]
            state[k] = memory * state[k] + values[t, k]
    return sums
