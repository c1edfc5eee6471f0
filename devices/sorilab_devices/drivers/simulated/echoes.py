"""What four receivers hear of a carrier that a face reflects.

Lengths are millimetres from the middle of the closed lips: x towards the transducer, y to the side, z up.
The movements are scaled to articulograph tracks of read sentences (Haskins rate comparison, MOCHA-TIMIT).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sorilab_devices.drivers.simulated.gestures import Floats
from sorilab_devices.drivers.simulated.phones import Pose

SOUND_MM_S = 343_000.0
TRANSDUCER = np.array([120.0, 0.0, -15.0])
RECEIVERS = np.array([[110.0, 55.0, 30.0], [110.0, -55.0, 30.0], [110.0, 55.0, -65.0], [110.0, -55.0, -65.0]])
CARRIER_DBFS = -22.0
SWAY_MM = 0.08
SWAY_HZ = np.array([0.07, 0.23, 0.41])  # posture, breathing, and a tremor

Vector = tuple[float, float, float]


class Surface(NamedTuple):
    """A patch that reflects: where it rests, its echo's amplitude, and how far each thing moves it."""

    rest: Vector
    strength: float
    moves: dict[str, Vector]


MOVERS = (*Pose._fields, "vibration")
SURFACES = {
    "face": Surface((5, 0, 45), 0.030, {}),
    "upper lip": Surface(
        (6, 0, 8),
        0.006,
        {"rounding": (5.5, 0, -2), "lips": (0.5, 0, -3), "jaw": (-1, 0, 1), "vibration": (0.008, 0, 0)},
    ),
    "lower lip": Surface(
        (4, 0, -9),
        0.008,
        {"rounding": (4, 0, 1.5), "lips": (1.5, 0, 4.5), "jaw": (-4.5, 0, -9), "vibration": (0.01, 0, 0)},
    ),
    "chin": Surface((-4, 0, -38), 0.009, {"jaw": (-4.5, 0, -8), "rounding": (1, 0, 0)}),
    "left cheek": Surface(
        (-12, 27, 0), 0.004, {"rounding": (5, -3, 0), "jaw": (-1, -1, -3.5), "vibration": (0.005, 0.005, 0)}
    ),
    "right cheek": Surface(
        (-12, -27, 0), 0.004, {"rounding": (5, 3, 0), "jaw": (-1, 1, -3.5), "vibration": (0.005, -0.005, 0)}
    ),
    "throat": Surface(
        (-55, 0, -75), 0.004, {"jaw": (-1, 0, -2), "front": (2, 0, 1), "vibration": (0.03, 0, 0)}
    ),
    "tongue": Surface(
        (-24, 0, -5), 0.006, {"front": (9, 0, 2), "tip": (4, 0, 6), "curl": (-7, 0, 3), "jaw": (-2, 0, -7)}
    ),
}

_RESTS = np.array([surface.rest for surface in SURFACES.values()], float)
_STRENGTHS = np.array([surface.strength for surface in SURFACES.values()])
_MOVES = np.array(
    [[surface.moves.get(mover, (0, 0, 0)) for surface in SURFACES.values()] for mover in MOVERS]
)
_PLACES = np.vstack([TRANSDUCER, RECEIVERS])
_TONGUE = list(SURFACES).index("tongue")


def positions_mm(mouth: Floats) -> Floats:
    """(points, surfaces, 3), from (points, movers) away from rest."""
    return np.asarray(_RESTS + (mouth @ _MOVES.reshape(len(MOVERS), -1)).reshape(len(mouth), -1, 3))


def reflections(positions: Floats, carrier_hz: float) -> NDArray[np.complex128]:
    """(points, surfaces, receivers): each echo's phase, which lags by the whole path out and back."""
    squares = (positions**2).sum(axis=2)[..., None] - 2 * positions @ _PLACES.T + (_PLACES**2).sum(axis=1)
    distances = np.sqrt(squares)
    radians = (-2 * np.pi * carrier_hz / SOUND_MM_S * (distances[..., :1] + distances[..., 1:])).astype(
        np.float32
    )
    return np.asarray(np.cos(radians) + 1j * np.sin(radians))


class Scene:
    """A head in front of the rig, `head_mm` further away than it should be, and never quite still."""

    def __init__(self, carrier_hz: float, head_mm: float, rng: np.random.Generator) -> None:
        self._carrier_hz, self._head_mm = carrier_hz, head_mm
        self._sway_phases = rng.uniform(0, 2 * np.pi, (len(SWAY_HZ), 3))
        # The direct path and the room do not move. They belong to the rig, so they are the same on every day.
        at_rest = reflections(_RESTS[None], carrier_hz)[0]
        levels = 10 ** ((CARRIER_DBFS + np.array([0.6, -0.4, 0.9, -1.1])) / 20)
        total = levels * at_rest[0] * np.exp(1j * np.array([0.3, -0.2, -0.35, 0.25]))
        self._clutter = total - self._strengths(np.zeros((1, len(MOVERS))))[0] @ at_rest

    def echoes(self, mouth: Floats, time_s: Floats) -> NDArray[np.complex128]:
        """(points, receivers): the complex amplitude of the carrier at each receiver."""
        sway = SWAY_MM * np.sin(2 * np.pi * time_s[:, None, None] * SWAY_HZ[:, None] + self._sway_phases)
        head = sway.sum(axis=1) - (self._head_mm, 0, 0)
        phases = reflections(positions_mm(mouth) + head[:, None], self._carrier_hz)
        return np.asarray(self._clutter + (self._strengths(mouth)[:, None] @ phases)[:, 0])

    def _strengths(self, mouth: Floats) -> Floats:
        """The tongue is seen only through the opening of the lips."""
        jaw, _, rounding, lips = mouth.T[:4]
        strengths = np.tile(_STRENGTHS, (len(mouth), 1))
        strengths[:, _TONGUE] *= np.clip(0.1 + 0.6 * jaw - 0.5 * lips - 0.2 * rounding, 0, 1)
        return strengths
