"""Synthesised rooms, microphones and sounds that are not speech. Open recordings of them are scarce."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy import fft

from sorilab.dsp.mel import mel
from sorilab.dsp.noises import white
from sorilab_plugins.speech_detection.features import RATE_HZ
from sorilab_plugins.speech_detection.silero import Floats


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())


def wander(length: int, knots: int, rng: Generator) -> Floats:
    """A random line through `knots` standard normal points."""
    return np.interp(np.linspace(0, knots - 1, length), np.arange(knots), rng.normal(size=knots)).astype("f")


def coloured(sound: Floats, ripple_db: float, tilt_db: float, rng: Generator) -> Floats:
    """Through a random smooth filter, with bumps and an end-to-end slope of about these sizes."""
    size = fft.next_fast_len(len(sound), real=True)
    knots = int(rng.integers(4, 16))
    gains_db = rng.normal(0, ripple_db, knots) + np.linspace(0.5, -0.5, knots) * tilt_db
    coarse_hz = np.linspace(0, RATE_HZ / 2, 257)
    gains = 10 ** (np.interp(mel(coarse_hz), np.linspace(0, mel(RATE_HZ / 2), knots), gains_db) / 20)
    response = np.interp(fft.rfftfreq(size, 1 / RATE_HZ), coarse_hz, gains).astype("f")
    filtered: Floats = fft.irfft(fft.rfft(sound, size) * response, size)[: len(sound)]
    return filtered


def band_limited(sound: Floats, low_hz: float, high_hz: float, order: int) -> Floats:
    hertz = fft.rfftfreq(len(sound), 1 / RATE_HZ) + 1
    response = ((1 + (low_hz / hertz) ** 6) * (1 + (hertz / high_hz) ** (2 * order))) ** -0.5
    filtered: Floats = fft.irfft(fft.rfft(sound) * response.astype("f"), len(sound))
    return filtered


def reverberant(sound: Floats, rng: Generator, direct_db: tuple[float, float] = (-3, 18)) -> Floats:
    """In a room from a booth to a hall. The direct sound is not delayed, so labels stay in place."""
    decay_s = log_uniform(rng, 0.15, 1.0)
    seconds = np.arange(int(decay_s * RATE_HZ)) / RATE_HZ
    tail = coloured(white(len(seconds), rng), 2, rng.uniform(0, 12), rng) * 10 ** (-3 * seconds / decay_s)
    tail[: rng.integers(30, 300)] = 0
    response = (tail / np.linalg.norm(tail) * 10 ** (-rng.uniform(*direct_db) / 20)).astype("f")
    response[0] = 1
    size = fft.next_fast_len(len(sound) + len(response), real=True)
    heard: Floats = fft.irfft(fft.rfft(sound, size) * fft.rfft(response, size), size)[: len(sound)]
    return heard


def hiss(length: int, rng: Generator) -> Floats:
    """Steady noise from white to rumble."""
    noise = white(length, rng)
    return noise if rng.random() < 0.3 else coloured(noise, rng.uniform(0, 7), rng.uniform(-8, 45), rng)


def surges(length: int, rng: Generator) -> Floats:
    """Noise that swells and fades, like wind, waves and passing traffic."""
    swell_db = wander(length, int(log_uniform(rng, 4, 100)), rng) * rng.uniform(2, 9)
    return np.asarray(hiss(length, rng) * 10 ** (swell_db / 20), np.float32)


def hum(length: int, rng: Generator) -> Floats:
    """A motor, mains hum or a siren: harmonics on a steady or drifting pitch."""
    drift = wander(length, int(log_uniform(rng, 3, 20)), rng) * rng.choice([0, 0.01, 0.2])
    return _tone(log_uniform(rng, 45, 1200) * 2**drift, _timbre(rng))


def knocks(length: int, rng: Generator) -> Floats:
    """Clicks, keys, steps, dishes and doors: sudden sounds that die away."""

    def knock() -> Floats:
        count = int(log_uniform(rng, 0.015, 0.5) * RATE_HZ)
        body = coloured(white(count, rng), 8, rng.uniform(-15, 40), rng)
        if rng.random() < 0.4:
            hertz = log_uniform(rng, 80, 2000) * rng.uniform(1, 3.9, (4, 1))
            body = body / body.std() * 0.2 + np.sin(2 * np.pi * hertz * np.arange(count) / RATE_HZ).sum(0)
        return np.asarray(body / body.std() * np.exp(-np.linspace(0, 7, count)), np.float32)

    kinds = [knock() for _ in range(rng.integers(1, 6))]
    return _scattered(length, int(log_uniform(rng, 3, 70)), lambda: kinds[rng.integers(len(kinds))], rng)


def rustles(length: int, rng: Generator) -> Floats:
    """Breaths, paper, clothes and chairs: short puffs of shaped noise."""

    def puff() -> Floats:
        count = int(log_uniform(rng, 0.1, 1.0) * RATE_HZ)
        body = coloured(white(count, rng), 8, rng.uniform(-10, 30), rng)
        grain = np.exp(wander(count, 40, rng) * rng.choice([0.1, 0.8]))
        return np.asarray(body / body.std() * grain * np.hanning(count) ** rng.uniform(0.3, 1), np.float32)

    return _scattered(length, int(rng.integers(2, 12)), puff, rng)


def calls(length: int, rng: Generator) -> Floats:
    """Birds, beeps and squeaks: short gliding tones above the pitch of a voice."""
    timbre, base_hz = _timbre(rng, 3), log_uniform(rng, 600, 3000)

    def call() -> Floats:
        count = int(log_uniform(rng, 0.05, 0.6) * RATE_HZ)
        pitch_hz = base_hz * 2 ** (wander(count, 3, rng) * rng.choice([0, 0.25]))
        return np.asarray(_tone(pitch_hz, timbre) * np.hanning(count) ** 0.3, np.float32)

    return _scattered(length, int(rng.integers(3, 25)), call, rng)


def music(length: int, rng: Generator) -> Floats:
    """A few instruments that play notes of one scale to a beat, often with drums."""
    beat = int(rng.uniform(0.12, 0.4) * RATE_HZ)
    band = np.zeros(length, np.float32)
    root_hz = log_uniform(rng, 50, 100)
    for _ in range(rng.integers(2, 6)):
        timbre, octave, decay = _timbre(rng), rng.integers(0, 4), rng.choice([0.2, 2, 5])
        count, attack = beat * int(rng.choice([1, 2, 4, 8])), log_uniform(rng, 40, 2000)
        time = np.arange(count)
        shape = np.minimum(np.minimum(time / attack, (count - time) / 200), 1) * np.exp(-decay * time / count)
        vibrato = 1 + rng.choice([0, 0, 0.008]) * np.sin(2 * np.pi * 5.5 * time / RATE_HZ)
        degrees = rng.choice([0, 2, 4, 5, 7, 9, 11, 12], 4)
        notes = np.array([_tone(root_hz * 2 ** (octave + d / 12) * vibrato, timbre) * shape for d in degrees])
        played = notes[rng.integers(4, size=length // count + 1)]
        played *= log_uniform(rng, 0.3, 1) * (rng.random((len(played), 1)) < 0.85)
        band += played.ravel()[:length]
    for _ in range(rng.choice([0, 2, 3])):
        drum = coloured(white(beat, rng), 5, rng.choice([-25, 5, 60]), rng)
        drum *= np.exp(-np.linspace(0, rng.uniform(4, 20), beat)) / drum.std() * log_uniform(rng, 0.4, 3)
        band += np.resize(np.outer(rng.random(8) < 0.4, drum), length)
    return band


SYNTHESISERS = (hiss, hiss, hiss, surges, hum, knocks, knocks, rustles, rustles, calls, music, music, music)


def _timbre(rng: Generator, most_harmonics: int = 30) -> Floats:
    """One period of a waveform with random harmonics, and a mean square of one."""
    harmonics = np.arange(1, rng.integers(1, most_harmonics) + 1)
    spectrum = np.zeros(513, complex)
    spectrum[harmonics] = rng.rayleigh(size=len(harmonics)) / harmonics ** rng.uniform(0.3, 2)
    period: Floats = fft.irfft(spectrum * np.exp(2j * np.pi * rng.random(513))).astype("f")
    return period / float(period.std())


def _tone(pitch_hz: Floats, timbre: Floats) -> Floats:
    positions = (np.cumsum(pitch_hz, dtype=float) * len(timbre) / RATE_HZ).astype(int)
    return np.asarray(timbre[positions % len(timbre)])


def _scattered(length: int, events: int, event: Callable[[], Floats], rng: Generator) -> Floats:
    track = np.zeros(length, np.float32)
    for start in rng.integers(length, size=events):
        sound = event()[: length - start]
        track[start : start + len(sound)] += sound * log_uniform(rng, 0.2, 1)
    return track
