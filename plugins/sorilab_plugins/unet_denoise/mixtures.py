"""Batches of fresh training mixtures, each a function of the seed and the step alone.

Only a pool of speech and noise is in memory. It is drawn again every `POOL_STEPS` steps.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from sorilab.dsp.levels import active_level
from sorilab.dsp.mixing import noise_cut
from sorilab.dsp.resampling import resample
from sorilab.progress import SILENT, Progress
from sorilab.training.data import Clip, Samples, Side
from sorilab_plugins.unet_denoise import synthetic_noise as synthetic
from sorilab_plugins.unet_denoise.spectra import HOP_SAMPLES, RATE_HZ
from sorilab_projects.errors import SorilabError

PATCH_SAMPLES = 160 * HOP_SAMPLES
NOISE_SAMPLES = 256 * HOP_SAMPLES
LONGEST_VOICE_SAMPLES = 8 * RATE_HZ
POOL_STEPS = 100
POOL_VOICES = 100
POOL_NOISES = 120


class Batch(NamedTuple):
    """(patches, PATCH_SAMPLES) each. The speech's active level is one."""

    noisy: Samples
    clean: Samples


class Mixtures:
    """Plain mixtures of the side's speech and noise, or, with `augment`, far more varied ones."""

    def __init__(
        self, side: Side, seed: int, snrs_db: tuple[float, float], *, augment: bool, recorded_share: float = 0
    ) -> None:
        self._side, self._seed, self._snrs_db, self._augment = side, seed, snrs_db, augment
        self._pool = -1
        self._voices: list[Samples] = []
        self._noises: list[Samples] = []
        # Voices matter more than minutes, so one who spoke for long is drawn less than in proportion.
        spoken = Counter(clip.speaker for clip in side.speech)
        shares = np.array([clip.seconds / np.sqrt(spoken[clip.speaker]) for clip in side.speech])
        self._shares = shares / shares.sum()
        self._recorded = [noise for noise in side.noises if noise.clips or not augment]
        recorded_s = sum(clip.seconds for noise in self._recorded for clip in noise.clips)
        # A little recorded noise would soon be known by heart, so its share grows with its length.
        share = max(min(recorded_s / 1500, 0.4), recorded_share if recorded_s else 0)
        self._recorded_share = share if augment else 1.0

    def batch(self, step: int, patches: int, progress: Progress = SILENT) -> Batch:
        if step // POOL_STEPS != self._pool:
            self._pool = step // POOL_STEPS
            self._draw_pool(np.random.default_rng([self._seed, 0, self._pool]), progress)
        rng = np.random.default_rng([self._seed, 1, step])
        pairs = [self._varied(rng) if self._augment else self._plain(rng) for _ in range(patches)]
        return Batch(*(np.stack(sounds) for sounds in zip(*pairs, strict=True)))

    def _draw_pool(self, rng: Generator, progress: Progress) -> None:
        clips = [self._side.speech[i] for i in rng.choice(len(self._shares), POOL_VOICES, p=self._shares)]
        voices = (self._voice(clip, rng) for clip in progress.each(clips, "Mixing"))
        self._voices = [voice for voice in voices if voice is not None]
        if not self._voices:
            raise SorilabError("The training speech is silent.")
        numbers = progress.each(range(POOL_NOISES), "Mixing")
        self._noises = [self._noise(clips[number % len(clips)], rng) for number in numbers]

    def _voice(self, clip: Clip, rng: Generator) -> Samples | None:
        whole = clip.voice(RATE_HZ)
        voice = noise_cut(whole, min(len(whole), LONGEST_VOICE_SAMPLES), rng) if len(whole) else whole
        if self._augment and rng.random() < 0.8:
            voice = _at_speed(voice, rng.uniform(0.86, 1.2))
        level = active_level(voice, RATE_HZ)
        return voice * 10 ** (-level.dbov / 20) if level.activity else None

    def _noise(self, clip: Clip, rng: Generator) -> Samples:
        if rng.random() >= self._recorded_share:
            return synthetic.invented_noise(rng, NOISE_SAMPLES, self._voices)
        # A long recording holds more variety than a short one, though not in proportion.
        shares = np.sqrt([sum(part.seconds for part in noise.clips) or 30 for noise in self._recorded])
        source = self._recorded[rng.choice(len(shares), p=shares / shares.sum())]
        noise = self._side.noise_for(clip, source, NOISE_SAMPLES, RATE_HZ, rng)
        if self._augment:
            noise = noise_cut(_at_speed(noise, synthetic.log_uniform(rng, 0.8, 1.35)), NOISE_SAMPLES, rng)
            noise = synthetic.filtered(noise, synthetic.colour_db(rng, 4, rng.uniform(-2, 2)))
        return synthetic.unit(noise)

    def _speech_patch(self, rng: Generator) -> Samples:
        """It may begin before the voice does, or end after it."""
        voice = self._voices[rng.integers(len(self._voices))]
        margin = max(PATCH_SAMPLES // 5, PATCH_SAMPLES - len(voice))
        return noise_cut(np.pad(voice, margin), PATCH_SAMPLES, rng)

    def _noise_patch(self, rng: Generator) -> Samples:
        return noise_cut(self._noises[rng.integers(len(self._noises))], PATCH_SAMPLES, rng)

    def _plain(self, rng: Generator) -> tuple[Samples, Samples]:
        clean = self._speech_patch(rng)
        return clean + self._noise_patch(rng) * 10 ** (-rng.uniform(*self._snrs_db) / 20), clean

    def _varied(self, rng: Generator) -> tuple[Samples, Samples]:
        clean, noise = self._speech_patch(rng), self._noise_patch(rng)
        if rng.random() < 0.7:
            coloured = synthetic.filtered(clean, synthetic.colour_db(rng, 2.5, rng.uniform(-1.5, 1.5)))
            clean = synthetic.unit(coloured) * float(clean.std())
        if rng.random() < 0.08:
            clean = synthetic.in_room(clean, rng, rng.uniform(0.15, 0.8), rng.uniform(0, 15))
        if rng.random() < 0.02:
            clean = np.clip(clean, -(limit := rng.uniform(1, 4)), limit)
        if rng.random() < 0.025:
            clean = np.zeros_like(clean)
        if rng.random() < 0.3:
            noise = synthetic.unit(noise + self._noise_patch(rng) * synthetic.log_uniform(rng, 0.1, 1))
        if rng.random() < 0.15:
            drift = synthetic.wander(rng, PATCH_SAMPLES, synthetic.log_uniform(rng, 0.3, 4))
            noise = synthetic.unit(noise * np.exp(0.5 * drift))
        if rng.random() < 0.06:
            step = np.arange(PATCH_SAMPLES) < rng.integers(PATCH_SAMPLES)
            quieter = self._noise_patch(rng) * synthetic.log_uniform(rng, 0.003, 0.5)
            noise = np.where(step ^ (rng.random() < 0.5), noise, quieter)
        # Nearly clean speech teaches the network to leave it alone.
        snr_db = rng.uniform(25, 70) if rng.random() < 0.06 else rng.uniform(*self._snrs_db)
        noisy = clean + noise * 10 ** (-snr_db / 20)
        if rng.random() < 0.05:
            band_db = synthetic.low_pass_db(rng.choice([3600, 3800, 5200, 7000]), 40)
            return synthetic.filtered(noisy, band_db), synthetic.filtered(clean, band_db)
        return noisy, clean


def _at_speed(sound: Samples, speed: float) -> Samples:
    """Played faster or slower, which moves pitch and formants as another talker or machine would."""
    return resample(sound, 100 * round(speed * RATE_HZ / 100), RATE_HZ)
