"""What a model or a channel makes of a sound."""

import math
from itertools import islice

import numpy as np

from sorilab.dsp.telephone import NARROW_HZ, received
from sorilab.listening.mixtures import Floats
from sorilab.training.contract import AnyEngine
from sorilab.training.data import Sound
from sorilab.training.models import open_model
from sorilab.training.pieces import fitted, processed, processed_blocks
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.listening import System
from sorilab_projects.records.recordings import Recording
from sorilab_projects.sound import SLAB_SAMPLES, to_floats


class Processor:
    """A system of the kind `model` or `channel`. Its output has the rate, length and timing of its input."""

    def __init__(self, project: Project, system: System) -> None:
        self._project, self._channel = project, system.channel
        self._model = open_model(project, system.source) if system.kind == "model" else None

    @property
    def reads_echoes(self) -> bool:
        """Whether it speaks from the recording's ultrasonic channels, and never hears the samples."""
        return self._model is not None and self._model.method.takes == "doppler"

    def __call__(self, recording: Recording, samples: Floats, rate_hz: int) -> Floats:
        """`samples` are the recording's voice from its start, perhaps in noise."""
        given = sound = Sound(samples, rate_hz)
        if self._channel:
            sound = Sound(received(samples, rate_hz, self._channel), NARROW_HZ)
        if self._model and self.reads_echoes:
            sound = Sound(self._spoken(self._model.engine, recording, given), rate_hz)
        elif self._model:
            sound = Sound(processed(self._model.engine, sound, rate_hz), rate_hz)
        return fitted(sound, given, rate_hz)

    def _spoken(self, engine: AnyEngine, recording: Recording, like: Sound) -> Floats:
        if not (columns := recording.columns("ultrasonic")):
            raise SorilabError(f"“{recording.name}” has no ultrasonic channels for the model to speak from.")
        count = math.ceil(len(like.samples) / like.rate_hz * recording.rate_hz / SLAB_SAMPLES)
        with self._project.sound(recording) as sound:
            blocks = (to_floats(block)[:, None] for block in islice(sound.blocks(columns), count))
            return np.concatenate(list(processed_blocks(engine, blocks, sound.rate_hz, like.rate_hz)))[:, 0]
