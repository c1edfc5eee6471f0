"""The data that an engine is given: short clips that are read when asked for, and mixtures of them.

All of it pickles and none of it holds a project's sound, so memory does not grow with the corpus.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sorilab.corpus.turns import in_turns
from sorilab.dsp.baseband import BASEBAND_RATE_HZ
from sorilab.dsp.demodulation import baseband, real_signal
from sorilab.dsp.framing import frame_count
from sorilab.dsp.mixing import mix, noise_cut
from sorilab.dsp.noises import BABBLE_TALKERS, built_in_noise
from sorilab.dsp.resampling import resample
from sorilab.labelling.tiers import FRAMES_PER_S
from sorilab_projects.errors import SorilabError

UNLABELLED = -1

Samples = NDArray[np.float32]


class Sound(NamedTuple):
    """Samples on which full scale is 1, with their rate."""

    samples: Samples
    rate_hz: int

    @property
    def frames(self) -> int:
        """How many 10 ms frames cover it."""
        return frame_count(len(self.samples) * FRAMES_PER_S, self.rate_hz)

    def at(self, rate_hz: int) -> Samples:
        return resample(self.samples, self.rate_hz, rate_hz)


def demodulated(receivers: Sound, carrier_hz: float | None = None) -> Sound:
    """(samples, receivers) at 4 kHz with the carrier at 1 kHz. At that rate they are taken to be so."""
    if receivers.rate_hz == BASEBAND_RATE_HZ:
        return receivers
    return Sound(real_signal(baseband(*receivers, carrier_hz)), BASEBAND_RATE_HZ)


@dataclass(frozen=True, kw_only=True, eq=False)
class Clip(ABC):
    """A recording, or a piece of a long one, small enough to hold in memory."""

    name: str
    recording: str = ""
    speaker: str = ""
    session: str = ""
    text: str = ""
    ultrasonic: tuple[bool, ...] = ()
    """For each channel of the recording, whether it is a Doppler receiver."""

    @property
    @abstractmethod
    def seconds(self) -> float: ...

    @abstractmethod
    def voice(self, rate_hz: int) -> Samples:
        """(samples,) of the microphone."""

    @abstractmethod
    def speech(self) -> NDArray[np.int8]:
        """For each 10 ms: 1 speech, 0 non-speech, or `UNLABELLED`, which must not train as either."""

    @abstractmethod
    def doppler(self) -> Sound:
        """(samples, receivers) without the microphone: from a project at 4 kHz, with the carrier at 1 kHz."""


@dataclass(frozen=True, kw_only=True, eq=False)
class MemoryClip(Clip):
    """A clip that carries its sound, for training without a project."""

    sound: Sound
    labels: NDArray[np.int8] | None = None
    receivers: Sound | None = None

    @property
    def seconds(self) -> float:
        return len(self.sound.samples) / self.sound.rate_hz

    def voice(self, rate_hz: int) -> Samples:
        return self.sound.at(rate_hz)

    def speech(self) -> NDArray[np.int8]:
        return np.full(self.sound.frames, UNLABELLED, np.int8) if self.labels is None else self.labels

    def doppler(self) -> Sound:
        if self.receivers is None:
            raise SorilabError(f"“{self.name}” has no ultrasonic channels.")
        return self.receivers


class Noise(NamedTuple):
    """A noise recording's clips, or, with none, the built-in noise of that name."""

    name: str
    clips: tuple[Clip, ...] = ()


class Example(NamedTuple):
    """What a method is given, and the clean speech behind it. Without noise, `snr_db` is None."""

    clip: Clip
    given: Sound
    clean: Sound
    noise: str = ""
    snr_db: float | None = None


@dataclass(frozen=True)
class Side:
    """One side of a split. It shares no speaker (or sentence) and no noise recording with another."""

    speech: tuple[Clip, ...]
    noises: tuple[Noise, ...] = ()

    def in_turns(self) -> list[Clip]:
        """The speech with the speakers taking turns, so that a limit leaves out as few as it can."""
        return in_turns((clip.speaker, clip) for clip in self.speech)

    def noise_for(
        self, clip: Clip, noise: Noise, length: int, rate_hz: int, rng: np.random.Generator
    ) -> Samples:
        """A random stretch of the noise. Babble is made of this side's other speakers, where it has any."""
        if noise.clips:
            for index in rng.permutation(len(noise.clips)):
                if (whole := noise.clips[index].voice(rate_hz)).any():
                    cut = noise_cut(whole, length, rng)
                    # Sparse noises, such as a clock, hold digital silence that no gain can raise.
                    return cut if cut.any() else noise_cut(whole[whole != 0], length, rng)
            raise SorilabError(f"The noise “{noise.name}” is silent. Move it to the trash.")
        voices = []
        if noise.name == "babble":
            drawn = [self.speech[i] for i in rng.integers(len(self.speech), size=4 * BABBLE_TALKERS)]
            others = [other for other in dict.fromkeys(drawn) if other.speaker != clip.speaker]
            voices = [other.voice(rate_hz) for other in (others or drawn)[:BABBLE_TALKERS]]
        return built_in_noise(noise.name, length, rate_hz, rng, voices)

    def mixture(
        self, clip: Clip, noise: Noise, snr_db: float, rate_hz: int, rng: np.random.Generator
    ) -> Example:
        """The clip with the noise `snr_db` under its active speech level."""
        clean = clip.voice(rate_hz)
        noisy = mix(clean, self.noise_for(clip, noise, len(clean), rate_hz, rng), snr_db, rate_hz)
        return Example(clip, Sound(noisy, rate_hz), Sound(clean, rate_hz), noise.name, snr_db)

    def random_mixture(self, index: int, snrs_db: Sequence[float], rate_hz: int, seed: int) -> Example:
        """Mixture number `index` of an endless series, so a count is all that a checkpoint must keep.

        Each pass takes every clip once, in a new order, with a random noise and one of the SNRs.
        """
        passes, position = divmod(index, len(self.speech))
        order = np.random.default_rng([seed, 0, passes]).permutation(len(self.speech))
        rng = np.random.default_rng([seed, 1, index])
        noise = self.noises[rng.integers(len(self.noises))]
        return self.mixture(self.speech[order[position]], noise, float(rng.choice(snrs_db)), rate_hz, rng)


class Data(NamedTuple):
    """What training may see. The test side stays with the workbench."""

    train: Side
    validation: Side
