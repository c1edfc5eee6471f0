"""Noises that need no recording. Each has a mean square of one."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from sorilab.dsp.levels import rms_dbov
from sorilab.dsp.mixing import noise_cut
from sorilab_projects.errors import SorilabError

BUILT_IN_NOISES = ("white", "pink", "babble")
BABBLE_TALKERS = 8
PINK_CORNER_HZ = 50.0


def white(length: int, rng: np.random.Generator) -> NDArray[np.float32]:
    return _unit(rng.standard_normal(length, np.float32))


def pink(length: int, rate_hz: int, rng: np.random.Generator) -> NDArray[np.float32]:
    """Equal power in each octave. It is flat under 50 Hz, or inaudible rumble would set the SNR."""
    size = fft.next_fast_len(length, real=True)
    slope = np.maximum(fft.rfftfreq(size, 1 / rate_hz), PINK_CORNER_HZ).astype(np.float32) ** -0.5
    return _unit(fft.irfft(fft.rfft(white(size, rng)) * slope, size)[:length])


def babble(
    length: int, voices: Sequence[NDArray[np.floating]], rng: np.random.Generator
) -> NDArray[np.float32]:
    """Eight equally loud talkers, cut at random from the voices, which take turns if there are fewer."""
    audible = [voice for voice in voices if voice.any()]
    if not audible:
        raise SorilabError("Babble is made from speech, and there is none to make it from.")
    order = rng.permutation(len(audible))
    crowd = np.zeros(length, np.float32)
    for talker in range(BABBLE_TALKERS):
        voice = audible[order[talker % len(audible)]]
        crowd += noise_cut(voice, length, rng) * 10 ** (-rms_dbov(voice) / 20)
    return _unit(crowd)


def built_in_noise(
    name: str,
    length: int,
    rate_hz: int,
    rng: np.random.Generator,
    voices: Sequence[NDArray[np.floating]] = (),
) -> NDArray[np.float32]:
    """One of `BUILT_IN_NOISES`. Babble needs voices at this rate, best not the speaker's own."""
    match name:
        case "white":
            return white(length, rng)
        case "pink":
            return pink(length, rate_hz, rng)
        case "babble":
            return babble(length, voices, rng)
    raise SorilabError(f"No built-in noise is called '{name}'. Choose from: {', '.join(BUILT_IN_NOISES)}.")


def _unit(noise: NDArray[np.float32]) -> NDArray[np.float32]:
    return noise * np.float32(10 ** (-rms_dbov(noise) / 20)) if noise.any() else noise
