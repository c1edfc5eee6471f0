"""Simulated voices, for tests that must run without real speech."""

import numpy as np

from sorilab.training.data import Data, MemoryClip, Noise, Side, Sound

RATE = 16000


def voice(seed, seconds=3.0):
    """Syllables of a gliding buzz, with pauses between them."""
    rng = np.random.default_rng(seed)
    times = np.arange(int(seconds * RATE)) / RATE
    phase = 2 * np.pi * np.cumsum(rng.uniform(100, 220) * (1 + 0.1 * np.sin(5 * times))) / RATE
    buzz = sum(np.sin(k * phase) / k for k in range(1, 16))
    return (0.1 * buzz * np.maximum(np.sin(2 * np.pi * 2 * times + seed), 0)).astype(np.float32)


def side(*seeds, seconds=1.5, noises=("white",)):
    clips = (MemoryClip(name=f"{s}", speaker=f"{s}", sound=Sound(voice(s, seconds), RATE)) for s in seeds)
    return Side(tuple(clips), tuple(map(Noise, noises)))


def data():
    return Data(side(0, 1, 2), side(3))
