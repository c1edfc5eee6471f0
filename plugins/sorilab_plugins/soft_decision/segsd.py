"""The paper's tracker: one pass forwards over the channels, learning the noise while speech is absent."""

import math

import numpy as np
from scipy.ndimage import minimum_filter1d

from sorilab_plugins.soft_decision.channels import DECIDING_CHANNELS, Estimate, Grid, Layout
from sorilab_plugins.soft_decision.gains import AMPLITUDE, compiled, gain, log_ratio, prior_snr
from sorilab_plugins.soft_decision.settings import SoftDecisionSettings
from sorilab_plugins.soft_decision.smoothing import smoothed

NOISE_UPDATE = 0.03
POWER_MEMORY = 0.7
FLOOR_FRAMES = 201
# The noise lies between these multiples of the lowest recent power.
FLOOR_BOUNDS = (1.3, 4.0)


def estimate(bin_power: Grid, layout: Layout, settings: SoftDecisionSettings) -> Estimate:
    """Tracks (frames, bins) positive powers.

    A tracker that learns only while it believes in absence locks up when the noise rises, and one that
    trusts the first frames fails on speech from the first sample. So the noise is held near the lowest
    power of the last two seconds, or at the start, of the first two.
    """
    power = bin_power @ layout.pooling
    floor = minimum_filter1d(smoothed(power, POWER_MEMORY), FLOOR_FRAMES, axis=0, origin=FLOOR_FRAMES // 2)
    low, high = (np.float32(bound) * floor for bound in FLOOR_BOUNDS)
    log_ratios, gains = track(power, low, high, np.float32(settings.smoothing), settings.prior_odds)
    return Estimate(log_ratios, gains @ layout.spreading)


@compiled
def track(power: Grid, low: Grid, high: Grid, smoothing: np.float32, prior_odds: float) -> tuple[Grid, Grid]:
    """log Λ and the gain for each (frames, channels) power, with the noise kept from `low` to `high`.

    The Gaussian probability steers the recursion even under an SVM, which therefore meets the same
    features in use as in training.
    """
    count, channels = power.shape
    log_ratios, gains = np.empty_like(power), np.empty_like(power)
    noise = low[0].copy()
    last_snr = np.zeros(channels, np.float32)
    for t in range(count):
        evidence = math.log(prior_odds)
        for k in range(channels):
            noise[k] = min(max(noise[k], low[t, k]), high[t, k])
            posterior = power[t, k] / noise[k]
            prior = prior_snr(last_snr[k], posterior, smoothing)
            gains[t, k] = gain(prior, posterior, AMPLITUDE)
            log_ratios[t, k] = log_ratio(prior, posterior)
            last_snr[k] = gains[t, k] ** 2 * posterior
            if k < DECIDING_CHANNELS:
                evidence += log_ratios[t, k]
        absence = 1 / (1 + math.exp(min(evidence, 50.0)))
        for k in range(channels):
            last_snr[k] *= (1 - absence) ** 2
            noise[k] += NOISE_UPDATE * absence * (power[t, k] - noise[k])
    return log_ratios, gains
