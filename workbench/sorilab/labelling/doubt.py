"""Where a detector is least sure of itself, from its probability of speech in each 10 ms frame."""

import numpy as np
from numpy.typing import NDArray

from sorilab.labelling.tiers import runs

# Frames between these probabilities are worth a second look.
DOUBTFUL = (0.2, 0.8)
# Doubtful frames this close together are one place to check.
JOIN_FRAMES = 5


def frame_doubt(probability: NDArray[np.floating]) -> NDArray[np.float64]:
    """The detector's own chance of being wrong in each frame."""
    chance = probability.astype(np.float64)
    return np.minimum(chance, 1 - chance)


def take_doubt(probability: NDArray[np.floating]) -> float:
    """The share of a take's frames that the detector expects to have wrong."""
    return float(frame_doubt(probability).mean()) if probability.size else 0.0


def doubtful_places(probability: NDArray[np.floating]) -> list[tuple[int, int]]:
    """(start, stop) in frames of each unsure boundary or stretch, most expected errors first.

    A sharp boundary has few doubtful frames and a blurred one many. A stretch where the detector
    nearly changed its mind counts too, though it shows no boundary.
    """
    places: list[tuple[int, int]] = []
    for start, stop, doubtful in runs((DOUBTFUL[0] < probability) & (probability < DOUBTFUL[1])):
        if doubtful and places and start - places[-1][1] <= JOIN_FRAMES:
            places[-1] = (places[-1][0], stop)
        elif doubtful:
            places.append((start, stop))
    errors = np.r_[0, np.cumsum(frame_doubt(probability))]
    return sorted(places, key=lambda place: errors[place[0]] - errors[place[1]])
