"""Endless invented noise, since a lab has minutes of recorded noise and a network needs days of it."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import fft

from sorilab.dsp.mel import mel
from sorilab.dsp.mixing import noise_cut
from sorilab.dsp.noises import white
from sorilab.training.data import Samples
from sorilab_plugins.unet_denoise.spectra import FREQUENCIES_HZ, HOP_SAMPLES, RATE_HZ, STFT

_PITCHES = mel(FREQUENCIES_HZ) / mel(RATE_HZ / 2)
_OCTAVES = np.log2(np.maximum(FREQUENCIES_HZ, 20) / 1000)


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def unit(sound: NDArray[np.floating]) -> Samples:
    """With a mean square of one, unless silent."""
    return np.asarray(sound / (np.sqrt(np.square(sound).mean()) + 1e-12), np.float32)


def colour_db(rng: Generator, ripple_db: float, slope_db: float = 0.0) -> NDArray[np.floating]:
    """A random smooth response for each bin, on a slope of so many dB an octave."""
    knots = rng.normal(0, ripple_db, rng.integers(3, 14))
    response: NDArray[np.floating] = np.interp(_PITCHES, np.linspace(0, 1, len(knots)), knots)
    response += slope_db * _OCTAVES
    return response


def low_pass_db(corner_hz: float, order: float) -> NDArray[np.floating]:
    return -10 * np.log10(1 + (FREQUENCIES_HZ / corner_hz) ** (2 * order))


def filtered(sound: Samples, response_db: NDArray[np.floating]) -> Samples:
    """The sound through a response for each bin. Its end wraps round to its start."""
    spectrum = fft.rfft(sound)
    bins = np.linspace(0, len(response_db) - 1, len(spectrum))
    spectrum *= np.interp(bins, np.arange(len(response_db)), 10 ** (response_db / 20)).astype(np.float32)
    return np.asarray(fft.irfft(spectrum, len(sound)), np.float32)


def in_room(sound: Samples, rng: Generator, reverberation_s: float, direct_db: float) -> Samples:
    """The sound with a diffuse tail `direct_db` under it, at its former level."""
    length = min(round(reverberation_s * RATE_HZ), len(sound))
    tail = white(length, rng) * 10 ** (-3 * np.arange(length, dtype=np.float32) / (reverberation_s * RATE_HZ))
    tail /= np.linalg.norm(tail)
    tail[0] = 10 ** (direct_db / 20)
    return _convolved(sound, tail / np.linalg.norm(tail))


def wander(rng: Generator, length: int, changes_hz: float) -> Samples:
    """A random curve of about unit spread that turns so many times a second."""
    knots = rng.standard_normal(2 + int(changes_hz * length / RATE_HZ))
    return np.interp(np.linspace(0, len(knots) - 1, length), np.arange(len(knots)), knots).astype(np.float32)


def hiss(rng: Generator, length: int) -> Samples:
    """Steady noise, from white to brown and beyond."""
    if rng.random() < 0.25:
        return filtered(white(length, rng), colour_db(rng, rng.uniform(0, 1.5)))
    return filtered(white(length, rng), colour_db(rng, rng.uniform(0, 9), rng.uniform(-7, 2)))


def rumble(rng: Generator, length: int) -> Samples:
    """Cabins, ventilation and wind: nearly all its power is low."""
    steep = low_pass_db(log_uniform(rng, 25, 400), rng.uniform(1, 3))
    response_db = np.maximum(steep, rng.uniform(-70, -35) - 3 * _OCTAVES) + colour_db(rng, 3)
    return filtered(white(length, rng), response_db)


def shifting(rng: Generator, length: int) -> Samples:
    """Traffic, water and gusts: noise whose colour and level drift."""
    spectra = STFT.forward(hiss(rng, length))
    for _ in range(3):
        drift = wander(rng, length, log_uniform(rng, 0.3, 12))[::HOP_SAMPLES]
        spectra *= np.exp(np.outer(drift, colour_db(rng, rng.uniform(0.1, 0.7)).astype(np.float32)))
    return STFT.inverse(spectra, length)


def throbbing(rng: Generator, length: int) -> Samples:
    """Rotors, pistons and washing: noise that beats."""
    turns = np.cumsum(log_uniform(rng, 1, 60) * np.exp(0.05 * wander(rng, length, 1))) / RATE_HZ
    beat = np.exp(rng.uniform(0.3, 2.5) * np.cos(2 * np.pi * turns))
    return unit(hiss(rng, length) * beat) + unit(hiss(rng, length)) * rng.uniform(0, 1)


def tonal(rng: Generator, length: int) -> Samples:
    """Hum, motors, whines and sirens: harmonics on a steady or gliding pitch."""
    sound = unit(hiss(rng, length)) * log_uniform(rng, 0.02, 1.5)
    for _ in range(rng.integers(1, 4)):
        glide = rng.choice([0, 0.004, 0.03, 0.25]) * wander(rng, length, log_uniform(rng, 0.3, 5))
        pitch_hz = log_uniform(rng, 30, 3000) * np.exp(glide, dtype=np.float64)
        count = max(min(int(RATE_HZ / 2 / pitch_hz.max()), int(log_uniform(rng, 1, 200))), 1)
        sizes = np.arange(1, count + 1) ** -rng.uniform(0, 1.5) * rng.lognormal(0, 0.8, count)
        cycle = fft.irfft(np.r_[0, sizes * np.exp(2j * np.pi * rng.random(count))], 1 << 14)
        places = (np.cumsum(pitch_hz) * len(cycle) / RATE_HZ).astype(np.int64) % len(cycle)
        sound += unit(cycle[places]) * log_uniform(rng, 0.2, 1)
    return sound


def knocks(rng: Generator, length: int) -> Samples:
    """Keys, clocks, dishes, steps and drops: short sounds that ring or thud, regular or not."""
    sound = unit(hiss(rng, length)) * log_uniform(rng, 0.01, 0.7)
    for _ in range(rng.integers(1, 4)):
        count = 1 + int(log_uniform(rng, 0.5, 25) * length / RATE_HZ)
        regular = (np.arange(count) + rng.random()) / count
        strikes = np.zeros(length, np.float32)
        places = (regular if rng.random() < 0.3 else rng.random(count)) * (length - 1)
        strikes[places.astype(int)] = rng.lognormal(0, 0.7, count)
        times_s = np.arange(RATE_HZ // 2, dtype=np.float32) / RATE_HZ
        body = unit(filtered(white(len(times_s), rng), colour_db(rng, 8, rng.uniform(-4, 3))))
        body *= np.exp(-times_s / log_uniform(rng, 0.002, 0.06))
        for _ in range(rng.choice([0, 0, 2, 6])):
            ring = np.sin(2 * np.pi * log_uniform(rng, 200, 7500) * times_s)
            body += rng.uniform(0.1, 1) * ring * np.exp(-times_s / log_uniform(rng, 0.01, 0.12))
        sound += unit(_convolved(strikes, body)) * log_uniform(rng, 0.3, 1)
    return sound


def notes(rng: Generator, length: int) -> Samples:
    """Music and beeps: held notes that start and stop."""
    sound = unit(hiss(rng, length)) * log_uniform(rng, 0.01, 0.3)
    brightness, decay_s = rng.uniform(0.5, 2.5), log_uniform(rng, 0.1, 2)
    for _ in range(rng.integers(3, 24)):
        start = int(rng.integers(length))
        times_s = np.arange(min(int(RATE_HZ * rng.uniform(0.1, 1.2)), length - start), dtype=np.float32)
        times_s /= RATE_HZ
        pitch_hz = log_uniform(rng, 60, 2500)
        partials = np.arange(1, min(int(RATE_HZ / 2 / pitch_hz), 8) + 1, dtype=np.float32)
        note = partials**-brightness @ np.sin(2 * np.pi * pitch_hz * np.outer(partials, times_s))
        fades = np.minimum(np.minimum(times_s, times_s[::-1]) / 0.01, 1)
        sound[start : start + len(note)] += note * fades * np.exp(-times_s / decay_s)
    return sound


def crowd(rng: Generator, length: int, voices: Sequence[Samples]) -> Samples:
    """From a few talkers to a full hall, some nearer than others."""
    talkers = np.zeros(length, np.float32)
    for index in rng.integers(len(voices), size=int(log_uniform(rng, 5, 60))):
        talkers += noise_cut(voices[index], length, rng) * float(rng.lognormal(0, 0.4))
    if rng.random() < 0.8:
        talkers = in_room(talkers, rng, rng.uniform(0.3, 1.4), rng.uniform(-12, 6))
    distance_db = low_pass_db(log_uniform(rng, 1200, 12000), 1) - low_pass_db(8000, 1)
    return filtered(talkers, colour_db(rng, 3, rng.uniform(-1.5, 1.5)) + distance_db)


_SHARES: dict[Callable[[Generator, int], Samples], float] = {
    hiss: 0.3,
    rumble: 0.15,
    shifting: 0.14,
    throbbing: 0.06,
    tonal: 0.16,
    knocks: 0.15,
    notes: 0.04,
}
CROWD_SHARE = 0.33


def invented_noise(rng: Generator, length: int, voices: Sequence[Samples]) -> Samples:
    """A noise of a random kind with a mean square of one. Crowds are made of the equally loud voices."""
    if rng.random() < CROWD_SHARE:
        return unit(crowd(rng, length, voices))
    kind = list(_SHARES)[rng.choice(len(_SHARES), p=list(_SHARES.values()))]
    return unit(kind(rng, length))


def _convolved(sound: Samples, response: Samples) -> Samples:
    return np.asarray(fft.irfft(fft.rfft(sound) * fft.rfft(response, len(sound)), len(sound)), np.float32)
