"""Demodulating four channels at 192 kHz, beside the usual scipy chain."""

import numpy as np
from scipy import signal

from sorilab.dsp.demodulation import baseband, real_signal
from tests.benchmarks.measuring import cpu_s, versus
from tests.benchmarks.methods import on_one_thread

RATE_HZ = 192_000


def scipy_chain(samples):
    """Band-pass 39-41 kHz, mix down by 39 kHz, resample to 4 kHz; one channel a row, as scipy likes."""
    band = signal.sosfilt(signal.butter(4, [39_000, 41_000], "bandpass", fs=RATE_HZ, output="sos"), samples.T)
    mixed = band * (2 * np.cos(2 * np.pi * 39_000 / RATE_HZ * np.arange(len(samples))))
    return signal.resample_poly(mixed, 1, RATE_HZ // 4000, axis=1).T


def ours(samples):
    return real_signal(baseband(samples, RATE_HZ))


def take(seconds, dtype, rng):
    tone = 0.2 * np.cos(2 * np.pi * rng.uniform(39_990, 40_010) / RATE_HZ * np.arange(seconds * RATE_HZ))
    samples = tone[:, None].astype(np.float32) + 1e-3 * rng.standard_normal((len(tone), 4), np.float32)
    return (samples * (np.iinfo(dtype).max + 1)).astype(dtype)


def takes():
    rng = np.random.default_rng(0)
    for seconds, runs in ((5, 9), (50, 2)):
        for bits, dtype in ((16, np.int16), (24, np.int32)):
            # Each run has a fresh take with a carrier of its own, so nothing of one run serves the next.
            times_s = [
                [cpu_s(work, take(seconds, dtype, rng)) for work in (scipy_chain, ours)] for _ in range(runs)
            ]
            peer_s, our_s = np.min(times_s, axis=0)
            yield versus(f"{seconds} s, {bits} bit", our_s, "scipy", peer_s, at_least=15)


def speed():
    return on_one_thread(takes, avx2=True)
