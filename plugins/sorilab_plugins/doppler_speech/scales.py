"""Between frames and a network: the chosen channels, and the training side's scales."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from sorilab.training.arithmetic import best_device
from sorilab.training.contract import Arrays, part_of, prefixed
from sorilab.training.data import Clip
from sorilab_plugins.doppler_speech.mel_frames import MelFrames
from sorilab_plugins.doppler_speech.movement_frames import MovementFrames
from sorilab_plugins.doppler_speech.receivers import chosen_columns
from sorilab_plugins.doppler_speech.representation import Floats, Moments, Representation
from sorilab_plugins.doppler_speech.settings import DopplerSettings

REPRESENTATIONS: Mapping[str, Representation] = {"mel": MelFrames(), "movement": MovementFrames()}


def session_key(clip: Clip) -> str:
    """The keys of the subject and the session. A subject's imported takes count as one session."""
    return f"{clip.speaker}/{clip.session}"


class Scales:
    """The moments of the training side, for all of the rig's receivers, and the columns that were chosen."""

    def __init__(self, settings: DopplerSettings, doppler: Moments, speech: Moments) -> None:
        self.representation = REPRESENTATIONS[settings.features]
        self.doppler, self.speech = doppler, speech
        self.columns = chosen_columns(settings.channels, len(doppler.mean))

    @classmethod
    def stored(cls, settings: DopplerSettings, weights: Arrays) -> "Scales":
        return cls(settings, Moments(**part_of(weights, "doppler")), Moments(**part_of(weights, "speech")))

    def arrays(self) -> dict[str, Floats]:
        return prefixed({"doppler": self.doppler._asdict(), "speech": self.speech._asdict()})

    def inputs(self, analysed: Floats, rng: np.random.Generator | None = None) -> Tensor:
        """A network's input for (batch, frames, receivers, values)."""
        moments = Moments(*(values[self.columns] for values in self.doppler))
        chosen = analysed.take(self.columns, axis=2)
        return torch.from_numpy(self.representation.inputs(chosen, moments, rng)).to(best_device())

    def targets(self, speech: Floats) -> Tensor:
        return torch.from_numpy(self.speech.standardised(speech)).to(best_device())
