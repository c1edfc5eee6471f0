"""The simulated subject: reads when cued, one breath at a time, so that hours of talk take no memory."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
import soxr
from numpy.typing import NDArray

from sorilab_devices.drivers.simulated.gestures import FRAME_RATE_HZ, Floats, Gestures, gestures
from sorilab_devices.drivers.simulated.phones import REST
from sorilab_devices.drivers.simulated.spelling import Word, breaths
from sorilab_devices.drivers.simulated.vocal_tract import VOICE_RATE_HZ, speak
from sorilab_devices.drivers.simulated.voices import Voice

POINTS = 64
"""How often in a block the mouth's position is worked out: about 3,000 times a second."""

HESITATION = [Word(("uh",), False)]
DRAWL = 60  # about 8 s
SYLLABLES = [start + end for start in "bdfhklmnprstw" for end in ("a", "ee", "i", "o", "oo", "an", "el")]


class Moment(NamedTuple):
    """What the subject does during one block.

    Attributes:
        sound: (samples,) of voice, with a mean square of about 1 during speech.
        speech: (samples,), the truth.
        mouth: (POINTS + 1, articulators + 1): each articulator away from rest, then the skin's vibration.
            The last row is the next block's first.
    """

    sound: NDArray[np.float32]
    speech: NDArray[np.bool_]
    mouth: Floats


class Talker:
    """Gives one `Moment` after another, silent and at rest unless cued.

    Attributes:
        reading: Whether the cued text is still to be finished.
    """

    def __init__(self, voice: Voice, rate_hz: int, block_samples: int, rng: np.random.Generator) -> None:
        self.reading = False
        self._voice, self._rate_hz, self._size, self._rng = voice, rate_hz, block_samples, rng
        still = np.zeros((POINTS + 1, len(REST) + 1))
        self._silent = Moment(np.zeros(block_samples, np.float32), np.zeros(block_samples, np.bool_), still)
        self._moments: Iterator[Moment] = iter(())

    def cue(self, text: str | None, gain: float = 1.0, runs_on: bool = False) -> None:
        """Breaks off, and reads `text`; "" is free talk. One who `runs_on` then hums and haws at length."""
        self.reading = text is not None
        last = self._breaking_off(next(self._moments, self._silent))
        self._moments = chain([last], () if text is None else self._read(text, gain, runs_on))

    def next_moment(self) -> Moment:
        return next(self._moments, self._silent)

    def _breaking_off(self, moment: Moment) -> Moment:
        fading = np.linspace(1, 0, self._size, dtype=np.float32)
        closing = 0.5 + 0.5 * np.cos(np.linspace(0, np.pi, POINTS + 1))
        return Moment(moment.sound * fading, moment.speech, moment.mouth * closing[:, None])

    def _read(self, text: str, gain: float, runs_on: bool) -> Iterator[Moment]:
        yield from self._pause(0.05, 0.2)
        while not text:
            words = ["".join(self._rng.choice(SYLLABLES, count)) for count in self._rng.integers(1, 4, 7)]
            for breath in breaths(" ".join(words[: self._rng.integers(3, 8)])):
                yield from self._say(gestures(breath, self._voice, self._rng), gain)
            yield from self._pause(0.05, 0.7)
        groups = list(breaths(text)) or [HESITATION]
        for breath in groups:
            rising = breath is groups[-1] and text.rstrip().endswith(("?", "？"))
            yield from self._say(gestures(breath, self._voice, self._rng, rising), gain)
        self.reading = False
        if runs_on:
            yield from self._say(gestures(HESITATION, self._voice, self._rng, drawl=DRAWL), gain)

    def _pause(self, shortest_s: float, longest_s: float) -> list[Moment]:
        return [self._silent] * round(self._rng.uniform(shortest_s, longest_s) * self._rate_hz / self._size)

    def _say(self, moves: Gestures, gain: float) -> Iterator[Moment]:
        voice, vibration = speak(moves, self._voice, self._rng)
        loudness = np.float32(gain * 10 ** (self._rng.uniform(-1.5, 1.5) / 20))
        sound = soxr.resample(voice * loudness, VOICE_RATE_HZ, self._rate_hz)
        sound = np.pad(sound, (0, -len(sound) % self._size))
        speech = np.zeros(len(sound), np.bool_)
        first, last = np.flatnonzero(moves.speech)[[0, -1]]
        speech[first * self._rate_hz // FRAME_RATE_HZ : (last + 1) * self._rate_hz // FRAME_RATE_HZ] = True

        time_s = np.arange(len(sound) // self._size * POINTS + 1) * self._size / POINTS / self._rate_hz
        away = (moves.poses - REST) * self._voice.reach
        tracks = [*((track, FRAME_RATE_HZ) for track in away.T), (vibration * min(gain, 1), VOICE_RATE_HZ)]
        mouth = np.stack([np.interp(time_s * rate - 0.5, np.arange(len(x)), x) for x, rate in tracks], axis=1)
        for number, start in enumerate(range(0, len(sound), self._size)):
            span = slice(start, start + self._size)
            yield Moment(sound[span], speech[span], mouth[number * POINTS : (number + 1) * POINTS + 1])
