"""Simulated recordings whose labels are known: read speech re-timed, put in a room and mixed with noise."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import ndimage

from sorilab.dsp.mixing import noise_cut
from sorilab.dsp.noises import white
from sorilab.dsp.resampling import resample
from sorilab.labelling.tiers import runs
from sorilab_plugins.speech_detection.features import FRAME_SAMPLES, RATE_HZ
from sorilab_plugins.speech_detection.recipe import sounds
from sorilab_plugins.speech_detection.recipe.sounds import log_uniform
from sorilab_plugins.speech_detection.recipe.truth import Mask, bridged
from sorilab_plugins.speech_detection.silero import Floats

T = TypeVar("T")

SCENE_FRAMES = 960
_LENGTH = SCENE_FRAMES * FRAME_SAMPLES


class Utterance(NamedTuple):
    samples: Floats
    sounding: Mask


class Material(NamedTuple):
    """Utterances by speaker and noises by kind. Each group is drawn equally often."""

    speakers: Sequence[Sequence[Utterance]]
    noises: Sequence[Sequence[Floats]]


def scene(material: Material, rng: Generator) -> tuple[Floats, NDArray[np.int8]]:
    """Up to 9.6 s of sound, and its speech frames. Some scenes have no speech."""
    speech, marked = _talk(material, rng)
    level = np.sqrt(np.mean(speech.reshape(SCENE_FRAMES, -1)[marked] ** 2)) if marked.any() else 1.0
    speech /= level
    if rng.random() < 0.08:
        speech[:], marked[:] = 0, False
    if rng.random() < 0.45:
        speech = sounds.reverberant(speech, rng)
    sound = speech + white(_LENGTH, rng) * log_uniform(rng, 1e-4, 1e-2)
    if rng.random() < 0.12:
        sound += _levelled(sounds.hiss(_LENGTH, rng), rng.uniform(-3, 10))
    for _ in range(rng.choice([0, 1, 1, 1, 2, 2, 3])):
        sound += _noise(material, rng)
    frames = int(rng.integers(40, 480)) if rng.random() < 0.08 else SCENE_FRAMES
    return _recorded(sound, rng)[: frames * FRAME_SAMPLES], bridged(marked)[:frames].astype(np.int8)


def _talk(material: Material, rng: Generator) -> tuple[Floats, Mask]:
    """Turns of one or more talkers, with their pauses changed, since read speech is too regular."""
    pieces: list[Utterance] = []
    skipped = int(rng.integers(200)) * (rng.random() < 0.5)
    longest_pause, eagerness = rng.choice([40, 80, 150, 600], p=[0.3, 0.35, 0.25, 0.1]), rng.uniform(0, 0.5)
    longest_turn = rng.choice([150, 500, 2000, 2000])
    while sum(len(piece.sounding) for piece in pieces) < SCENE_FRAMES + skipped:
        framed, marked = _voice(material, rng)
        gaps = [(a, b) for a, b, on in runs(marked) if not on and b - a >= 3]
        start = sum(_one_of(gaps, rng)) // 2 if rng.random() < 0.6 else 0
        turn_end = start + rng.integers(20, longest_turn)
        for first, last in [(a, b) for a, b in gaps if a > start] + [(len(marked), len(marked))]:
            if last - first < 13 and rng.random() > eagerness and first < min(turn_end, len(marked)):
                continue
            kept = (
                (last - first) // 2
                if rng.random() < 0.7
                else min(int(rng.integers(3, 12)), (last - first) // 2)
            )
            phrase = framed[start : first + kept].ravel() * 10 ** (rng.normal(0, 2.5) / 20)
            pause = int(log_uniform(rng, 4, longest_pause)) * (rng.random() < 0.6)
            pieces.append(
                Utterance(
                    np.pad(_faded(phrase), (0, pause * FRAME_SAMPLES)),
                    np.pad(marked[start : first + kept], (0, pause)),
                )
            )
            start = last - kept
            if first >= turn_end:
                break
    speech = np.concatenate([piece.samples for piece in pieces])[skipped * FRAME_SAMPLES :][:_LENGTH]
    marked = np.concatenate([piece.sounding for piece in pieces])[skipped:][:SCENE_FRAMES]
    return speech.astype(np.float32), marked


def _voice(material: Material, rng: Generator) -> tuple[Floats, Mask]:
    """An utterance as (frames, samples), faster or slower, with other stresses and breaths."""
    speaker = _one_of(material.speakers, rng)
    utterance = _one_of(speaker, rng)
    speed = rng.choice([0.8, 0.875, 0.9375, 1, 1, 1.0625, 1.125, 1.25, 1.375])
    samples = resample(utterance.samples, int(RATE_HZ * speed), RATE_HZ)
    count = len(samples) // FRAME_SAMPLES
    marked = utterance.sounding[((np.arange(count) + 0.5) * speed).astype(int)]
    far = ndimage.uniform_filter1d((~ndimage.binary_dilation(marked, iterations=5)).astype("f"), 5)
    gain_db = sounds.wander(count, count // 25 + 2, rng) * rng.uniform(0, 4) + rng.normal(0, 3)
    gain_db -= rng.uniform(6, 18) * (rng.random() < 0.12)
    gain_db += far * rng.choice([-30, 0, 0, 6, 12])
    gain = np.interp(np.arange(count * FRAME_SAMPLES) / FRAME_SAMPLES, np.arange(count), 10 ** (gain_db / 20))
    voice = samples[: len(gain)] * gain.astype("f") / samples.std()
    return voice.reshape(count, FRAME_SAMPLES), marked


def _one_of(choices: Sequence[T], rng: Generator) -> T:
    return choices[int(rng.integers(len(choices)))]


def _faded(sound: Floats) -> Floats:
    edge = np.minimum(np.arange(len(sound)), np.arange(len(sound))[::-1])
    return np.asarray(sound * np.minimum(edge / 80, 1), np.float32)


def _noise(material: Material, rng: Generator) -> Floats:
    """One background at a random level. A crowd's murmur is not speech, so it stays under the talker."""
    choice, snr_db = rng.random(), rng.uniform(0, 32)
    if choice < 0.15:
        noise = _crowd(material, rng)
        snr_db += 4
    elif choice < 0.48:
        kind = _one_of(material.noises, rng)
        speed = rng.choice([0.625, 0.8, 1, 1, 1.25, 1.5])
        cut = noise_cut(_one_of(kind, rng), int(_LENGTH * speed) + 8, rng)
        noise = resample(cut, int(RATE_HZ * speed), RATE_HZ)[:_LENGTH]
    else:
        noise = _one_of(sounds.SYNTHESISERS, rng)(_LENGTH, rng)
    if rng.random() < 0.5:
        noise = sounds.coloured(noise, 4, rng.normal(0, 10), rng)
    if rng.random() < 0.35:
        noise = sounds.reverberant(noise, rng)
    if rng.random() < 0.12:
        start = rng.integers(_LENGTH)
        noise[start : start + rng.integers(_LENGTH // 2)] *= rng.choice([0, 0.2])
    return _levelled(noise, snr_db)


def _crowd(material: Material, rng: Generator) -> Floats:
    """Talkers at unequal distances, as in a café, where now and then a word stands out."""
    crowd = np.zeros(_LENGTH, np.float32)
    for talker in rng.integers(len(material.speakers), size=rng.integers(4, 12)):
        voice = material.speakers[talker][0].samples
        swell_db = sounds.wander(SCENE_FRAMES, 8, rng) * 3 + rng.normal(0, 2)
        crowd += (
            noise_cut(voice, _LENGTH, rng) / voice.std() * np.repeat(10 ** (swell_db / 20), FRAME_SAMPLES)
        )
    return sounds.reverberant(crowd, rng, (-12, 6)) if rng.random() < 0.7 else crowd


def _levelled(noise: Floats, snr_db: float) -> Floats:
    """Under speech of unit power. Rare events are judged by their peaks, or they would be deafening."""
    powers = np.mean(noise.reshape(SCENE_FRAMES, -1) ** 2, axis=1)
    level = np.sqrt(max(powers.mean(), powers.max() / 30, 1e-20))
    return np.asarray(noise * (10 ** (-snr_db / 20) / level), np.float32)


def _recorded(sound: Floats, rng: Generator) -> Floats:
    """Through a microphone, perhaps a compressor or noise gate, a narrow channel or an overloaded input."""
    if rng.random() < 0.7:
        sound = sounds.coloured(sound, rng.uniform(0, 5), rng.normal(0, 8), rng)
    if rng.random() < 0.3:
        powers = np.mean(sound.reshape(SCENE_FRAMES, -1) ** 2, axis=1)
        envelope = ndimage.uniform_filter1d(powers, int(log_uniform(rng, 3, 40))) + powers.mean() / 1000
        gain = envelope ** rng.uniform(-0.25, 0.2)
        sound = sound * np.interp(np.arange(_LENGTH) / FRAME_SAMPLES - 0.5, np.arange(SCENE_FRAMES), gain)
    if rng.random() < 0.07:
        limit = np.abs(sound).max() * rng.uniform(0.1, 0.6)
        sound = np.clip(sound, -limit, limit)
    if rng.random() < 0.3:
        high_hz = rng.choice([3400, 3900, 5000, 7000])
        sound = sounds.band_limited(
            sound.astype("f"), log_uniform(rng, 50, 400), high_hz, rng.choice([4, 40])
        )
    return np.asarray(sound / np.abs(sound).max() * 0.5, np.float32)
