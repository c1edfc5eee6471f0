"""What the mouth and the larynx do for each sound of speech."""

from math import nan
from typing import NamedTuple


class Pose(NamedTuple):
    """Where the articulators head for, each from 0 to 1. NaN leaves one to the neighbouring sounds.

    Attributes:
        jaw: Lowered, and the tongue with it.
        front: The tongue's body, from the back of the mouth to the front.
        rounding: The lips pushed forward; under 0 they are spread.
        lips: Pressed together.
        tip: The tongue's tip raised to the gum.
        curl: The tongue bunched, as for an English r.
    """

    jaw: float = nan
    front: float = nan
    rounding: float = nan
    lips: float = 0.0
    tip: float = 0.0
    curl: float = 0.0


class Segment(NamedTuple):
    """A stretch with one pose and one set of sources, whose strengths are 1 for a vowel's voice.

    Attributes:
        breath: Noise from the larynx, which passes through the whole mouth.
        hiss: Noise from a narrowing, which has one resonance, at `hiss_hz`.
        nasal: 1 where the sound leaves through the nose.
    """

    duration_s: float
    pose: Pose
    voicing: float = 0.0
    breath: float = 0.0
    hiss: float = 0.0
    hiss_hz: float = nan
    nasal: float = 0.0


Phone = tuple[Segment, ...]

REST = Pose(jaw=0.1, front=0.5, rounding=0.0, lips=0.7)

_VOWEL_POSES = {
    "i": Pose(0.05, 1.0, -0.3),
    "ih": Pose(0.25, 0.82, -0.1),
    "e": Pose(0.5, 0.88, -0.15),
    "ae": Pose(0.8, 0.95, -0.2),
    "a": Pose(0.95, 0.3, 0.0),
    "uh": Pose(0.65, 0.15, 0.05),
    "ax": Pose(0.42, 0.42, 0.0),
    "aw": Pose(0.65, 0.0, 0.7),
    "o": Pose(0.36, 0.0, 0.9),
    "u": Pose(0.08, 0.12, 1.0),
    "eu": Pose(0.12, 0.3, -0.15),
    "er": Pose(0.38, 0.35, 0.3, curl=1.0),
}
_DIPHTHONGS = {"ay": "a ih", "ey": "e i", "ow": "o u", "au": "a u", "oy": "aw ih"}

_LIPS = Pose(jaw=0.12, lips=1.0)
_LIP_TEETH = Pose(jaw=0.12, lips=0.8)
_TEETH = Pose(jaw=0.2, tip=0.75)
_GUM = Pose(jaw=0.08, tip=1.0)
_PALATE = Pose(jaw=0.03, front=0.85, rounding=0.5, tip=0.5)
_VELUM = Pose(jaw=0.1, front=0.65, curl=0.25)


def _stop(pose: Pose, burst_hz: float, burst: float, voiced: bool, breath_s: float) -> Phone:
    released = Pose(tip=pose.tip / 3, lips=pose.lips / 4)
    return (
        Segment(0.05 if voiced else 0.06, pose, voicing=0.12 * voiced, nasal=float(voiced)),
        Segment(0.012, pose, voicing=0.2 * voiced, hiss=burst, hiss_hz=burst_hz),
        Segment(breath_s, released, voicing=0.6 * voiced, breath=0.22, hiss=burst / 5, hiss_hz=burst_hz),
    )


def _stops(names: str, pose: Pose, burst_hz: float, burst: float) -> dict[str, Phone]:
    """The voiced, the aspirated and the unaspirated stop of one place, and its unreleased closure."""
    voiced, aspirated, plain = names.split()
    return {
        voiced: _stop(pose, burst_hz, burst * 0.7, True, 0.006),
        aspirated: _stop(pose, burst_hz, burst, False, 0.04),
        plain: _stop(pose, burst_hz, burst, False, 0.008),
        f"{aspirated}_": (Segment(0.05, pose),),
    }


def _fricatives(names: str, pose: Pose, hiss_hz: float, hiss: float) -> dict[str, Phone]:
    voiced, voiceless = names.split()
    return {
        voiced: (Segment(0.06, pose, voicing=0.3, hiss=hiss * 0.6, hiss_hz=hiss_hz, nasal=0.5),),
        voiceless: (Segment(0.095, pose, breath=0.02, hiss=hiss, hiss_hz=hiss_hz),),
    }


VOWELS: dict[str, Phone] = {
    **{name: (Segment(0.08 + 0.04 * pose.jaw, pose, 1.0),) for name, pose in _VOWEL_POSES.items()},
    "ax": (Segment(0.05, _VOWEL_POSES["ax"], 0.75),),
    **{
        name: tuple(
            Segment(s, _VOWEL_POSES[v], 1.0) for s, v in zip((0.09, 0.05), parts.split(), strict=True)
        )
        for name, parts in _DIPHTHONGS.items()
    },
}

PHONES: dict[str, Phone] = {
    **VOWELS,
    **_stops("b p pp", _LIPS, 900, 0.15),
    **_stops("d t tt", _GUM, 4200, 0.3),
    **_stops("g k kk", _VELUM, 2000, 0.3),
    **_fricatives("v f", _LIP_TEETH, 6500, 0.06),
    **_fricatives("dh th", _TEETH, 6000, 0.05),
    **_fricatives("z s", _GUM, 5400, 0.25),
    **_fricatives("zh sh", _PALATE, 2800, 0.3),
    "ch": (Segment(0.05, _PALATE), Segment(0.07, _PALATE, hiss=0.3, hiss_hz=3100)),
    "j": (Segment(0.04, _PALATE, 0.12, nasal=1), Segment(0.04, _PALATE, 0.3, hiss=0.2, hiss_hz=3100)),
    "m": (Segment(0.07, _LIPS, 0.5, nasal=1),),
    "n": (Segment(0.06, _GUM, 0.5, nasal=1),),
    "ng": (Segment(0.07, _VELUM, 0.5, nasal=1),),
    "h": (Segment(0.06, Pose(), breath=0.2),),
    "l": (Segment(0.06, Pose(0.22, 0.0, 0.15, tip=0.25), 0.6, nasal=0.3),),
    "r": (Segment(0.06, Pose(0.15, 0.2, 0.6, curl=1.2), 0.7),),
    "tap": (Segment(0.03, _GUM, 0.35, nasal=0.4),),
    "w": (Segment(0.06, Pose(0.03, 0.0, 1.1, lips=0.5), 0.6),),
    "y": (Segment(0.055, Pose(0.0, 1.0), 0.65),),
}
