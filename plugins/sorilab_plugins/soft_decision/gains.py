"""Ephraim and Malah's two gains, and the Gaussian model's likelihood ratio.

With w = ξ / (1 + ξ) and v = w γ, both gains have the form w √(1 + h(v) / v), where h is smooth and
bounded. A table of h spares the recursions a Bessel function or exponential integral for every value.
"""

import math
from typing import TypeVar

import numba
import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray
from scipy.special import exp1, expit, i0e, i1e

from sorilab_plugins.soft_decision.channels import DECIDING_CHANNELS, Grid

Snr = TypeVar("Snr", Grid, np.float32)

LOWEST_PRIOR_SNR = np.float32(0.003)
TABLE_STEPS = 4096
ONE = np.float32(1)

compiled = numba.njit(cache=True, fastmath=True, error_model="numpy", nogil=True)

_SHARES = (np.arange(TABLE_STEPS + 1) + 0.5) / (TABLE_STEPS + 1)
_V = _SHARES / (1 - _SHARES)
AMPLITUDE = (np.pi / 4 * ((1 + _V) * i0e(_V / 2) + _V * i1e(_V / 2)) ** 2 - _V).astype(np.float32)
LOG_AMPLITUDE = (_V * np.expm1(exp1(_V))).astype(np.float32)


@compiled
def gain(prior: np.float32, posterior: np.float32, table: NDArray[np.float32]) -> np.float32:
    """The gain at a priori SNR ξ and a posteriori SNR γ, for `AMPLITUDE` or `LOG_AMPLITUDE`; at most 1."""
    w = prior / (ONE + prior)
    v = w * posterior + np.float32(1e-12)
    h = table[np.uint32(v / (ONE + v) * np.float32(TABLE_STEPS))]
    return np.float32(min(w * math.sqrt(ONE + h / v), ONE))


@compiled
def prior_snr(last_snr: np.float32, posterior: np.float32, smoothing: np.float32) -> np.float32:
    """The decision-directed ξ, from the last frame's estimate |X̂|² / λ and this frame's γ."""
    directed = smoothing * last_snr + (ONE - smoothing) * max(posterior - ONE, np.float32(0))
    return max(directed, LOWEST_PRIOR_SNR)


@register_jitable
def log_ratio(prior: Snr, posterior: Snr) -> Snr:
    """log Λ, which stays finite where Λ overflows."""
    ratio: Snr = posterior * prior / (ONE + prior) - np.log1p(prior)
    return ratio


def gaussian_presence(log_ratios: Grid, prior_odds: float) -> NDArray[np.float32]:
    """1 − GSAP for each frame, from (frames, channels) log likelihood ratios."""
    presence: NDArray[np.float32] = expit(
        math.log(prior_odds) + log_ratios[:, :DECIDING_CHANNELS].sum(axis=1)
    )
    return presence
