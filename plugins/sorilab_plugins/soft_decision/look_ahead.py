"""The tracker that uses a recording's future as well as its past, and resolves the harmonics."""

import math

import numpy as np
from scipy.ndimage import grey_opening

from sorilab_plugins.soft_decision.channels import Estimate, Grid, Layout
from sorilab_plugins.soft_decision.gains import LOG_AMPLITUDE, ONE, compiled, gain, log_ratio, prior_snr
from sorilab_plugins.soft_decision.settings import SoftDecisionSettings
from sorilab_plugins.soft_decision.smoothing import smoothed

POWER_MEMORY = 0.5
NOISE_MEMORY = 0.99
FLOOR_FRAMES = 201
# The noise lies between these multiples of the floor, and is first guessed to be the middle one.
FLOOR_BOUNDS = (0.3, 1.4, 4.0)
# Power this many times the noise is as likely to be speech as not.
SPEECH_RATIO = 1.6
# A low guess leaves musical tones, which cost more than the speech that a high one takes.
NOISE_MARGIN = 1.35
EMPTY_CHANNEL_SNR = 0.1


def estimate(bin_power: Grid, layout: Layout, settings: SoftDecisionSettings) -> Estimate:
    """Tracks (frames, bins) positive powers, which it overwrites."""
    smoothing = np.float32(settings.smoothing)
    power = bin_power @ layout.pooling
    noise, absence = _channel_noise(power)
    posterior = power / noise
    # The channels follow the noise's level, and the bins add its fine structure, such as hum.
    bin_posterior = np.divide(bin_power, noise @ layout.spreading, out=bin_power)
    bin_posterior /= smoothed(bin_posterior, NOISE_MEMORY, absence @ layout.spreading)
    bin_posterior /= NOISE_MARGIN
    gains = _gains(_two_way_prior(bin_posterior, smoothing), bin_posterior)
    # A bin that stands out by chance, in a channel that holds no speech, would ring as a musical tone.
    prior = _two_way_prior(posterior, smoothing)
    gains *= np.sqrt(np.sqrt(prior / (prior + EMPTY_CHANNEL_SNR))) @ layout.spreading
    return Estimate(log_ratio(prior, posterior), gains)


def _channel_noise(power: Grid) -> tuple[Grid, Grid]:
    """The noise as the mean power where speech is absent, and how surely it is absent in each channel."""
    level = smoothed(power, POWER_MEMORY)
    # An opening removes what is shorter than its width, as speech is, and leaves a step where it is.
    floor = grey_opening(level, size=(FLOOR_FRAMES, 1))
    low, noise, high = (np.float32(bound) * floor for bound in FLOOR_BOUNDS)
    for _ in range(2):
        excess = np.minimum(level / (SPEECH_RATIO * noise), 100)
        absence = 1 / (1 + np.square(np.square(np.square(excess))))
        noise = np.clip(smoothed(power, NOISE_MEMORY, absence.copy()), low, high)
    return noise, absence


@compiled
def _two_way_prior(posterior: Grid, smoothing: np.float32) -> Grid:
    """The geometric mean of the decision-directed ξ run forwards and backwards, whose lags cancel."""
    count, columns = posterior.shape
    priors = np.ones_like(posterior)
    for backwards in range(2):
        last_snr = np.zeros(columns, np.float32)
        for step in range(count):
            t = count - 1 - step if backwards else step
            for k in range(columns):
                prior = prior_snr(last_snr[k], posterior[t, k], smoothing)
                priors[t, k] *= math.sqrt(prior)
                # The log-amplitude estimate's square, with its table's first value for the whole table.
                w = prior / (ONE + prior)
                last_snr[k] = w * (w * posterior[t, k] + LOG_AMPLITUDE[0])
    return priors


@compiled
def _gains(prior: Grid, posterior: Grid) -> Grid:
    """The gains, written over the a priori SNRs."""
    for t in range(prior.shape[0]):
        for k in range(prior.shape[1]):
            prior[t, k] = gain(prior[t, k], posterior[t, k], LOG_AMPLITUDE)
    return prior
