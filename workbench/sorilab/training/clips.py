"""A project's recordings as the clips that engines read."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from sorilab.corpus.voice import Voice
from sorilab.dsp.framing import frame_count
from sorilab.labelling.tiers import FRAMES_PER_S
from sorilab.labelling.versions import read_frames
from sorilab.training.data import (
    UNLABELLED,
    Clip,
    Data,
    MemoryClip,
    Noise,
    Samples,
    Side,
    Sound,
    demodulated,
)
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.labels import Labels
from sorilab_projects.records.models import Sides
from sorilab_projects.records.recordings import Recording

LONGEST_CLIP_S = 20
# Mixing comes back to the same noises and babble voices, and a small corpus to the same speech.
CACHED_CLIPS = 48


@dataclass(frozen=True, kw_only=True, eq=False)
class StoredClip(Clip):
    """10 ms frames `start` to `stop` of a stored recording, read each time that they are asked for."""

    start: int
    stop: int
    _project: Project = field(repr=False)
    _recording: Recording = field(repr=False)
    _labels: Labels | None = field(repr=False)

    @property
    def seconds(self) -> float:
        return min(self.stop / FRAMES_PER_S, self._recording.duration_s) - self.start / FRAMES_PER_S

    def voice(self, rate_hz: int) -> Samples:
        return _voice(self, rate_hz).copy()

    def speech(self) -> NDArray[np.int8]:
        labels = np.full(self.stop - self.start, UNLABELLED, np.int8)
        known = read_frames(self._project, self._recording, self._labels)[self.start : self.stop]
        labels[: len(known)] = known
        return labels

    def doppler(self) -> Sound:
        if not (columns := self._recording.columns("ultrasonic")):
            raise SorilabError(f"“{self.name}” has no ultrasonic channels.")
        span = self._span(self._recording.rate_hz)
        with self._project.sound(self._recording) as sound:
            receivers = Sound(sound.floats(span.start, span.stop, columns), sound.rate_hz)
        return demodulated(receivers, self._recording.carrier_hz)

    def in_memory(self, *, doppler: bool) -> MemoryClip:
        """A clip that gives the same values without the project, for a worker on another computer."""
        shared = {one.name: getattr(self, one.name) for one in fields(Clip)}
        receivers = self.doppler() if doppler and self._recording.columns("ultrasonic") else None
        return MemoryClip(**shared, sound=self._audible(), labels=self.speech(), receivers=receivers)

    def _audible(self) -> Sound:
        with Voice(self._project, self._recording) as voice:
            return Sound(voice[self._span(voice.rate_hz)], voice.rate_hz)

    def _span(self, rate_hz: int) -> slice:
        return slice(self.start * rate_hz // FRAMES_PER_S, self.stop * rate_hz // FRAMES_PER_S)


@lru_cache(CACHED_CLIPS)
def _voice(clip: StoredClip, rate_hz: int) -> Samples:
    return clip._audible().at(rate_hz)


def recording_clips(
    project: Project, recording: Recording, labels: Labels | None = None, longest_s: int = LONGEST_CLIP_S
) -> list[Clip]:
    """The recording in equal pieces of at most `longest_s`."""
    frames = frame_count(recording.samples * FRAMES_PER_S, recording.rate_hz)
    pieces = frame_count(frames, longest_s * FRAMES_PER_S)
    return [
        StoredClip(
            name=recording.name,
            recording=recording.key,
            speaker=recording.subject or "",
            session=recording.take.session if recording.take else "",
            text=recording.text,
            ultrasonic=tuple(channel.sensor == "ultrasonic" for channel in recording.channels),
            start=start,
            stop=stop,
            _project=project,
            _recording=recording,
            _labels=labels,
        )
        for start, stop in pairwise(frames * piece // max(pieces, 1) for piece in range(pieces + 1))
    ]


def recorded_noise(project: Project, name: str, recordings: Iterable[Recording]) -> Noise:
    return Noise(
        name, tuple(clip for recording in recordings for clip in recording_clips(project, recording))
    )


def training_data(project: Project, sides: Sides) -> Data:
    """The training and validation sides, with exactly the label versions that `sides` names."""
    recordings = {recording.key: recording for recording in project.current(Recording)}
    labels = {key: project.get(Labels, version) for key, version in sides.labels.items()}
    train, validation = (
        _side(project, [recordings[key] for key in keys], labels, sides.built_in_noises)
        for keys in (sides.train, sides.validation)
    )
    # With one recorded noise and no built-in one, the validation side has none of its own.
    return Data(train, Side(validation.speech, validation.noises or train.noises))


def _side(
    project: Project, recordings: Sequence[Recording], labels: Mapping[str, Labels], built_in: Sequence[str]
) -> Side:
    speech = [one for one in recordings if one.kind == "speech"]
    noises = [recorded_noise(project, one.name, [one]) for one in recordings if one.kind == "noise"]
    clips = (clip for one in speech for clip in recording_clips(project, one, labels.get(one.key)))
    return Side(tuple(clips), (*noises, *map(Noise, built_in)))
