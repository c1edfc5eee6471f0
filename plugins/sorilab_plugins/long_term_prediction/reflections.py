"""The LPC filter's bits: reflection coefficients on an arcsine scale. Any bits give a stable filter."""

import numpy as np

from sorilab.dsp.lpc import Floats
from sorilab_plugins.long_term_prediction.front_end import Indexes

REFLECTION_BITS = np.array([6, 6, 5, 5, 4, 4, 4, 4, 4, 4])
LEVELS = 2**REFLECTION_BITS


def quantised(filters: Floats) -> Indexes:
    """(frames, order) codes of stable (frames, order + 1) filters, by Levinson's recursion run backwards."""
    reflections = np.empty((len(filters), len(LEVELS)))
    for order in range(len(LEVELS), 0, -1):
        reflections[:, order - 1] = filters[:, order]
        last = filters[:, order:]
        filters = (filters - last * filters[:, ::-1])[:, :order] / (1 - last**2)
    angles = np.arcsin(np.clip(reflections, -1, 1)) / np.pi + 0.5
    codes: Indexes = np.minimum(angles * LEVELS, LEVELS - 1).astype(np.intp)
    return codes


def filters_of(codes: Indexes) -> Floats:
    filters = np.ones((len(codes), 1))
    for reflection in np.sin(np.pi * ((codes + 0.5) / LEVELS - 0.5)).T:
        filters = np.pad(filters, ((0, 0), (0, 1)))
        filters = filters + reflection[:, None] * filters[:, ::-1]
    return filters
