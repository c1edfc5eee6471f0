"""Sounds for the quick A/B player, which compares by ear and stores nothing."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sorilab.corpus.voice import AUDIBLE_RATE_HZ, Voice
from sorilab.dsp.levels import levelling_gain
from sorilab.dsp.resampling import resample
from sorilab.listening.folders import LONGEST_FILE_S, read_stimulus
from sorilab.listening.mixtures import Floats, Mixer
from sorilab.listening.processing import Processor
from sorilab.listening.systems import find_system
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.listening import Condition
from sorilab_projects.records.recordings import Recording


class Clip(NamedTuple):
    """A sound at its own level, and the gain that brings its speech to -26 dBov."""

    name: str
    samples: Floats
    rate_hz: int
    gain: float


def recording_clip(
    project: Project, recording: Recording, condition: Condition | None = None, model: str = ""
) -> Clip:
    """The start of a recording, up to two minutes, in noise and through a model or channel, if given."""
    with Voice(project, recording) as voice:
        samples, rate_hz = voice[: round(LONGEST_FILE_S * voice.rate_hz)], voice.rate_hz
    name, gain = recording.name, _gain(samples, rate_hz)
    if recording.duration_s > LONGEST_FILE_S:
        name += f" (first {LONGEST_FILE_S:g} s)"
    system = find_system(project, model) if model else None
    processor = Processor(project, system) if system else None
    if condition and not (processor and processor.reads_echoes):
        samples = samples + Mixer(project, rate_hz, 0).noise(recording, len(samples), condition)[0] / gain
        name += f" + {condition.noise} at {condition.snr_db:g} dB"
    if system and processor:
        samples, name = processor(recording, samples, rate_hz), f"{name} → {system.name}"
        gain = _gain(samples, rate_hz) if processor.reads_echoes else gain
    return Clip(name, samples, rate_hz, gain)


def file_clip(path: Path) -> Clip:
    samples = read_stimulus(path, AUDIBLE_RATE_HZ)
    return Clip(path.name, samples, AUDIBLE_RATE_HZ, _gain(samples, AUDIBLE_RATE_HZ))


def side_by_side(clips: Sequence[Clip], equal_level: bool) -> tuple[list[Floats], int]:
    """The clips at one rate and length, all turned down together if any would clip, and that rate."""
    rate_hz = max(clip.rate_hz for clip in clips)
    sounds = [
        resample(clip.samples * (clip.gain if equal_level else 1), clip.rate_hz, rate_hz) for clip in clips
    ]
    length, peak = max(map(len, sounds)), max(1.0, *(float(np.abs(sound).max(initial=0)) for sound in sounds))
    return [np.pad(sound / peak, (0, length - len(sound))) for sound in sounds], rate_hz


def _gain(samples: Floats, rate_hz: int) -> float:
    try:
        return levelling_gain(samples, rate_hz)
    except SorilabError:  # A silent clip may be compared too.
        return 1.0
