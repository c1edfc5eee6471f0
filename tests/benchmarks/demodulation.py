"""Demodulating four channels at 192 kHz, beside the usual scipy chain, in CPU time on one thread."""

import time

import numpy as np
from scipy import signal
from threadpoolctl import threadpool_limits

from sorilab.dsp.demodulation import baseband, real_signal

RATE_HZ = 192_000


def scipy_chain(samples):
    """Band-pass 39-41 kHz, mix down by 39 kHz, resample to 4 kHz; one channel a row, as scipy likes."""
    band = signal.sosfilt(signal.butter(4, [39_000, 41_000], "bandpass", fs=RATE_HZ, output="sos"), samples.T)
    mixed = band * (2 * np.cos(2 * np.pi * 39_000 / RATE_HZ * np.arange(len(samples))))
    return signal.resample_poly(mixed, 1, RATE_HZ // 4000, axis=1).T


def ours(samples):
    return real_signal(baseband(samples, RATE_HZ))


def cpu_s(work, takes):
    start = time.thread_time()
    for samples in takes:
        work(samples)
    return time.thread_time() - start


def take(seconds, dtype, rng):
    tone = 0.2 * np.cos(2 * np.pi * rng.uniform(39_990, 40_010) / RATE_HZ * np.arange(seconds * RATE_HZ))
    samples = tone[:, None].astype(np.float32) + 1e-3 * rng.standard_normal((len(tone), 4), np.float32)
    return (samples * (np.iinfo(dtype).max + 1)).astype(dtype)


def main():
    rng = np.random.default_rng(0)
    for count, seconds, dtype in [(1, 5, np.int16), (10, 5, np.int16), (10, 5, np.int32), (1, 50, np.int16)]:
        takes = [take(seconds, dtype, rng) for _ in range(count)]
        peer_s, our_s = np.median([[cpu_s(work, takes) for work in (scipy_chain, ours)] for _ in range(7)], 0)
        print(
            f"{count:2} x {seconds:2} s of {dtype.__name__}: "
            f"scipy {count * seconds / peer_s:4.0f} x real time, "
            f"Sorilab {count * seconds / our_s:5.0f} x: {peer_s / our_s:.1f} times as fast"
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
