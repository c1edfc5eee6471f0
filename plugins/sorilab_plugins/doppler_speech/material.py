"""One side of a split as frames, with the cache that lets all models of a study share one demodulation.

The cache belongs to the `Side` that the workbench hands over, and ends with it: with the run or the study.
"""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from sorilab.dsp.levels import TARGET_DBOV, active_level
from sorilab.progress import Progress
from sorilab.training.data import Clip, MemoryClip, Side, Sound, demodulated
from sorilab.wording import counted
from sorilab_plugins.doppler_speech.frames import Frames
from sorilab_plugins.doppler_speech.receivers import carrier_problems, chosen_columns
from sorilab_plugins.doppler_speech.representation import SPEECH_RATE_HZ, Floats, Representation
from sorilab_plugins.doppler_speech.spool import Spool
from sorilab_projects import SorilabError

MOST_GAIN_DB = 40
SPEECH_OVER_ROOM_DB, SHORTEST_SPEECH_FRAMES = 10, 3  # of 50 ms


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
