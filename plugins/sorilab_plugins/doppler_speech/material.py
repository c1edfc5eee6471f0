"""One side of a split as frames, with the cache that lets all models of a study share one demodulation.

The cache belongs to the `Side` that the workbench hands over, and ends with it: with the run or the study.
"""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from sorilab.dsp.levels import TARGET_DBOV, active_level
from sorilab.progress import Progress
from sorilab.training.data import Clip, MemoryClip, Side, Sound, demodulated
from sorilab.wording import counted
from sorilab_plugins.doppler_speech.receivers import carrier_problems, chosen_columns
from sorilab_plugins.doppler_speech.representation import SPEECH_RATE_HZ, Floats, Moments, Representation
from sorilab_plugins.doppler_speech.spool import Spool
from sorilab_projects import SorilabError

MOST_GAIN_DB = 40
SPEECH_OVER_ROOM_DB, SHORTEST_SPEECH_FRAMES = 10, 3  # of 50 ms

Places = NDArray[np.int64]
"""(examples, 2): the number of a take's speech, and the frame before which the example ends."""


def levelled(voice: Floats) -> Floats:
    """Speech at -26 dBov, since the echoes cannot tell the microphone's gain."""
    gain_db = min(TARGET_DBOV - active_level(voice, SPEECH_RATE_HZ).dbov, MOST_GAIN_DB)
    return voice * np.float32(10 ** (gain_db / 20))


def holds_speech(voice: Floats) -> bool:
    """Whether the level rises clearly above the pauses', as it never does in a silently mouthed take."""
    size = SPEECH_RATE_HZ // 20
    powers = voice[: len(voice) // size * size].reshape(-1, size).var(axis=1)
    room = np.percentile(powers, 10) if len(powers) else 0
    return bool((powers > room * 10 ** (SPEECH_OVER_ROOM_DB / 10)).sum() >= SHORTEST_SPEECH_FRAMES)


class Frames:
    """Takes' Doppler frames and their speech frames. Speech number n goes with take n modulo the takes."""

    def __init__(self, representation: Representation, doppler: Spool, speech: Spool) -> None:
        self.representation, self.doppler, self.speech = representation, doppler, speech

    @cached_property
    def moments(self) -> tuple[Moments, Moments]:
        """Of the Doppler frames, and of the speech frames."""
        doppler, speech = (
            Moments.over(one[n] for n in range(len(one))) for one in (self.doppler, self.speech)
        )
        return doppler, speech

    def places(self, rng: np.random.Generator) -> Places:
        """Examples that score every frame about once, in a random order."""
        stride, found = self.representation.scored, []
        for number, length in enumerate(self.speech.lengths):
            ends = np.arange(rng.integers(stride) + 1, length + stride, stride).clip(
                min(stride, length), length
            )
            found.append(np.column_stack([np.full(len(ends), number), ends]))
        return rng.permutation(np.concatenate(found))

    def examples(self, places: Places) -> tuple[Floats, Floats]:
        """(examples, span, receivers, values) of Doppler, and (examples, scored, bins) of speech."""
        span, scored, ends = self.representation.span, self.representation.scored, places.tolist()
        return (
            np.stack(
                [self.doppler.rows(number % len(self.doppler), end - span, end) for number, end in ends]
            ),
            np.stack([self.speech.rows(number, end - scored, end) for number, end in ends]),
        )

    def mismatched(self, texts: Sequence[str], rng: np.random.Generator) -> "Frames":
        """Each take with the speech of another sentence.

        That speech starts at a random frame, or the pauses at both ends of every take would still match.
        """
        speech, sentences = Spool(), np.resize(np.unique(texts, return_inverse=True)[1], len(self.speech))
        for number, length in enumerate(self.speech.lengths):
            others = np.flatnonzero(sentences != sentences[number])
            wrong = self.speech[rng.choice(others) if len(others) else number]
            speech.append(wrong.take(rng.integers(len(wrong)) + np.arange(length), axis=0, mode="wrap"))
        return Frames(self.representation, self.doppler, speech)


class _Cache(NamedTuple):
    """It must not hold its side, which would then never end."""

    clips: list[Clip]
    signals: Spool
    voices: Spool
    problems: dict[int, str]
    frames: dict[type[Representation], Frames]


_CACHES: WeakKeyDictionary[Side, _Cache] = WeakKeyDictionary()
_FILLING = threading.Lock()


def frames_of(
    side: Side, representation: Representation, channels: Sequence[int], progress: Progress
) -> Frames:
    """The frames of all receivers, of which the chosen ones are known to work."""
    for clip in side.speech:
        with _naming(clip):
            representation.require_context(clip.seconds)
    with _FILLING:
        if side not in _CACHES:
            _CACHES[side] = _read(side.speech, progress.part(0, 0.8))
        cache = _CACHES[side]
        for column in chosen_columns(channels, *cache.signals.row_shape):
            if column in cache.problems:
                raise SorilabError(cache.problems[column])
        if type(representation) not in cache.frames:
            cache.frames[type(representation)] = _framed(cache, representation, progress.part(0.8, 1))
        return cache.frames[type(representation)]


def spoken_clips(side: Side) -> list[Clip]:
    """The clips that `frames_of` made the side's frames from."""
    return _CACHES[side].clips


def with_noise(
    side: Side, clean: Frames, copies: int, snr_db: float, seed: int, progress: Progress
) -> Frames:
    """The clean speech, followed by copies with the side's noises mixed in."""
    clips, voices, speech = spoken_clips(side), _CACHES[side].voices, Spool()
    for index in progress.each(range((1 + copies) * len(voices)), "Mixing in noise"):
        number, rng = index % len(voices), np.random.default_rng([seed, index])
        frames = clean.speech[number]
        if index >= len(voices):
            clip = MemoryClip(
                name="", speaker=clips[number].speaker, sound=Sound(voices[number], SPEECH_RATE_HZ)
            )
            noise = side.noises[rng.integers(len(side.noises))]
            noisy = side.mixture(clip, noise, snr_db, SPEECH_RATE_HZ, rng).given.samples
            frames = clean.representation.targets(noisy)[: len(frames)]
        speech.append(frames)
    return Frames(clean.representation, clean.doppler, speech)


def _read(clips: Sequence[Clip], progress: Progress) -> _Cache:
    cache = _Cache([], Spool(), Spool(), {}, {})
    for clip in progress.each(clips, "Demodulating"):
        with _naming(clip):
            signals = demodulated(clip.doppler()).samples
            if cache.signals.row_shape not in ((), signals.shape[1:]):
                raise SorilabError(
                    f"It has {counted(signals.shape[1], 'receiver')}, and “{cache.clips[0].name}” has "
                    f"{cache.signals.row_shape[0]}."
                )
        # A mouth that moves without a sound would teach the model to be silent for it.
        if not holds_speech(voice := clip.voice(SPEECH_RATE_HZ)):
            continue
        for column, problem in carrier_problems(signals).items():
            cache.problems.setdefault(column, f"“{clip.name}”: {problem} Or choose the other channels.")
        cache.signals.append(signals)
        cache.voices.append(levelled(voice))
        cache.clips.append(clip)
    if not cache.clips:
        raise SorilabError(
            f"There is no speech to learn from in the microphone of takes such as “{clips[0].name}”."
        )
    return cache


def _framed(cache: _Cache, representation: Representation, progress: Progress) -> Frames:
    frames = Frames(representation, Spool(), Spool())
    for number in progress.each(range(len(cache.clips)), "Making features"):
        analysed = representation.analysed(cache.signals[number])
        frames.doppler.append(analysed)
        frames.speech.append(representation.targets(cache.voices[number])[: len(analysed)])
    return frames


@contextmanager
def _naming(clip: Clip) -> Iterator[None]:
    try:
        yield
    except SorilabError as error:
        raise SorilabError(
            f"“{clip.name}” cannot train. {error} Move it to the trash, or choose other sessions."
        ) from error
