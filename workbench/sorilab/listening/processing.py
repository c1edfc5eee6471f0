"""What a model or a channel makes of a sound."""

from sorilab.dsp.telephone import NARROW_HZ, received
from sorilab.listening.mixtures import Floats
from sorilab.training.data import Sound
from sorilab.training.models import open_model
from sorilab.training.pieces import fitted, processed
from sorilab_projects import Project
from sorilab_projects.records.listening import System


class Processor:
    """A system of the kind `model` or `channel`. Its output has the rate, length and timing of its input."""

    def __init__(self, project: Project, system: System) -> None:
        self._channel = system.channel
        self._model = open_model(project, system.source) if system.kind == "model" else None

    def __call__(self, samples: Floats, rate_hz: int) -> Floats:
        given = sound = Sound(samples, rate_hz)
        if self._channel:
            sound = Sound(received(samples, rate_hz, self._channel), NARROW_HZ)
        if self._model:
            sound = Sound(processed(self._model.engine, sound, rate_hz), rate_hz)
        return fitted(sound, given, rate_hz)
