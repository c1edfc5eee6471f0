"""A sound as a curve for a method's figures."""

import numpy as np

from sorilab.training.contract import Curve
from sorilab.training.data import Sound

COLUMNS = 1500


def waveform_curve(name: str, sound: Sound) -> Curve:
    """The lowest and the highest sample of each short stretch in turn, so that thinning loses no peak."""
    starts = np.arange(0, len(sound.samples), max(len(sound.samples) // COLUMNS, 1))
    extremes = np.column_stack([pick.reduceat(sound.samples, starts) for pick in (np.minimum, np.maximum)])
    return Curve(name, np.repeat(starts / sound.rate_hz, 2), extremes.ravel())
