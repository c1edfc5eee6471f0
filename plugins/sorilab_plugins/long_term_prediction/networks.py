"""The paper's network, ê(n) = Σj wj tanh(Σi vij e(n − P − i)): its errors and their gradients.

Training spends nearly all its time here, trying every network on every frame. Each loop is fused and
runs along a frame's samples, so that the processor's vector units do the work. V (`inner`) is
(networks, hidden units, 3), and W (`outer`) is (networks, hidden units).
"""

from typing import TypeVar

import numba
import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from sorilab_plugins.long_term_prediction.front_end import Indexes, Singles

Real = TypeVar("Real", np.float32, np.float64, Singles)

# Frames are padded with zeros to fill whole vectors. Without biases, zeros predict zero and cost nothing.
PADDED_SAMPLES = 192
TANH_LIMIT = np.float32(4.9)
NUMERATOR = tuple(map(np.float32, (135135, 17325, 378)))
DENOMINATOR = tuple(map(np.float32, (135135, 62370, 3150, 28)))
ZERO, ONE = np.float32(0), np.float32(1)

vectorised = numba.njit(cache=True, fastmath=True, error_model="numpy", nogil=True)


@register_jitable(inline="always")
def tanh(z: Real) -> Real:
    """Lambert's continued fraction, cut after seven terms: within 0.0002 of tanh, and never steeper than 1.

    Unlike the C library's, it vectorises.
    """
    x = np.minimum(np.maximum(z, -TANH_LIMIT), TANH_LIMIT)
    s = x * x
    above = NUMERATOR[0] + s * (NUMERATOR[1] + s * (NUMERATOR[2] + s))
    below = DENOMINATOR[0] + s * (DENOMINATOR[1] + s * (DENOMINATOR[2] + s * DENOMINATOR[3]))
    y: Real = x * above / below
    return y


def padded(rows: NDArray[np.floating]) -> Singles:
    """(frames, 4, samples) of e(n) and its three inputs, as the functions below take them."""
    signals = np.zeros((len(rows), 4, PADDED_SAMPLES), np.float32)
    signals[..., : rows.shape[2]] = rows
    return signals


@vectorised
def _leave(signal: Singles, inner: Singles, outer: Singles, hidden: Singles, left: Singles) -> np.float32:
    """One network on one frame. Fills in the hidden outputs and what is left, and returns its energy."""
    for n in range(PADDED_SAMPLES):
        left[n] = signal[0, n]
    for j in range(len(outer)):
        v0, v1, v2, w = inner[j, 0], inner[j, 1], inner[j, 2], outer[j]
        for n in range(PADDED_SAMPLES):
            y = tanh(v0 * signal[1, n] + v1 * signal[2, n] + v2 * signal[3, n])
            hidden[j, n] = y
            left[n] -= w * y
    energy = ZERO
    for n in range(PADDED_SAMPLES):
        energy += left[n] * left[n]
    return energy


@vectorised
def errors(signals: Singles, inner: Singles, outer: Singles) -> Singles:
    """(frames, networks) squared error of each network on each frame."""
    energies = np.empty((len(signals), len(outer)), np.float32)
    hidden = np.empty((outer.shape[1], PADDED_SAMPLES), np.float32)
    left = np.empty(PADDED_SAMPLES, np.float32)
    for frame in range(len(signals)):
        for k in range(len(outer)):
            energies[frame, k] = _leave(signals[frame], inner[k], outer[k], hidden, left)
    return energies


@vectorised
def gradients(
    signals: Singles, cells: Indexes, shares: Singles, inner: Singles, outer: Singles
) -> tuple[Singles, Singles, Singles]:
    """Each frame's error under its cell's network, and the gradients of Σ share · error by V and W."""
    energies = np.empty(len(signals), np.float32)
    by_inner, by_outer = np.zeros_like(inner), np.zeros_like(outer)
    hidden = np.empty((outer.shape[1], PADDED_SAMPLES), np.float32)
    left = np.empty(PADDED_SAMPLES, np.float32)
    for frame in range(len(signals)):
        k, signal, factor = cells[frame], signals[frame], -2 * shares[frame]
        energies[frame] = _leave(signal, inner[k], outer[k], hidden, left)
        for j in range(outer.shape[1]):
            w = v0 = v1 = v2 = ZERO
            for n in range(PADDED_SAMPLES):
                y = hidden[j, n]
                back = left[n] * (ONE - y * y)
                w += left[n] * y
                v0 += back * signal[1, n]
                v1 += back * signal[2, n]
                v2 += back * signal[3, n]
            by_outer[k, j] += factor * w
            by_inner[k, j, 0] += factor * outer[k, j] * v0
            by_inner[k, j, 1] += factor * outer[k, j] * v1
            by_inner[k, j, 2] += factor * outer[k, j] * v2
    return energies, by_inner, by_outer
