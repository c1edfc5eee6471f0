"""Running an engine over sound of any length, a piece at a time."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from sorilab.training.contract import AnyEngine
from sorilab.training.data import Samples, Sound
from sorilab.training.threads import one_thread
from sorilab_projects import SorilabError

# Whole seconds, at which every rate has a sample.
PIECE_S = 30
FADE_S = 0.05


def audio_of(engine: AnyEngine, sound: Sound) -> Sound:
    with one_thread():
        audio = engine.apply(sound).audio
    if audio is None or not np.isfinite(audio.samples).all():
        raise SorilabError("The model gave no sound, or samples that are not numbers.")
    return audio


def fitted(audio: Sound, given: Sound, rate_hz: int) -> Samples:
    """The audio at a rate, lasting exactly as long as what was given. Resampling may be a sample off."""
    length = round(len(given.samples) * rate_hz / given.rate_hz)
    samples = audio.at(rate_hz)[:length]
    return np.pad(samples, (0, length - len(samples))) if len(samples) < length else samples


def processed(engine: AnyEngine, sound: Sound, rate_hz: int) -> Samples:
    """The engine's sound for one input in memory, at a chosen rate."""
    pieces = processed_blocks(engine, [sound.samples[:, None]], sound.rate_hz, rate_hz)
    return np.concatenate([np.zeros((0, 1), np.float32), *pieces])[:, 0]


def processed_blocks(
    engine: AnyEngine, blocks: Iterable[Samples], from_hz: int, to_hz: int
) -> Iterator[Samples]:
    """Streams (samples, inputs) blocks through the engine, each input apart, into (samples, inputs).

    Doppler comes as (samples, 1, receivers). Each piece is given `context_s` of its neighbours, which
    is then cut away, and fades in from the piece before.
    """
    context_s = max(math.ceil(engine.context_s), 1)
    overhang = None
    for piece, lead_s, last in _with_context(blocks, from_hz, context_s):
        inputs = (Sound(np.ascontiguousarray(piece[:, column]), from_hz) for column in range(piece.shape[1]))
        made = np.column_stack([fitted(audio_of(engine, one), one, to_hz) for one in inputs])[
            lead_s * to_hz :
        ]
        if overhang is not None:
            rise = np.linspace(0, 1, len(overhang), dtype=np.float32)[:, None]
            made[: len(rise)] = overhang + rise * (made[: len(rise)] - overhang)
        yield made if last else made[: PIECE_S * to_hz]
        overhang = made[PIECE_S * to_hz :][: round(FADE_S * to_hz)]


def _with_context(
    blocks: Iterable[Samples], rate_hz: int, context_s: int
) -> Iterator[tuple[Samples, int, bool]]:
    """Each piece with its context, the seconds of context that it begins with, and whether it is the last."""
    waiting: list[Samples] = []
    lead_s = 0
    for block in blocks:
        waiting.append(block)
        while sum(map(len, waiting)) > (needed := (lead_s + PIECE_S + context_s) * rate_hz):
            held = waiting[0] if len(waiting) == 1 else np.concatenate(waiting)
            yield held[:needed], lead_s, False
            done_s = lead_s + PIECE_S
            lead_s = min(context_s, done_s)
            waiting = [held[(done_s - lead_s) * rate_hz :]]
    if sum(map(len, waiting)):
        yield np.concatenate(waiting), lead_s, True
