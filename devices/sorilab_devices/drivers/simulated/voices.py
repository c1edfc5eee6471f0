"""The simulated subjects."""

from typing import Literal, NamedTuple

VoiceName = Literal["ara", "bom", "cora", "dae", "emil", "finn"]


class Voice(NamedTuple):
    """How one subject differs from another.

    Attributes:
        formant_scale: The resonances against those of a vocal tract of 17.5 cm.
        tempo: Over 1 is faster.
        breath: The share of noise in the voice.
        reach: How far the lips and the jaw move.
    """

    sex: Literal["female", "male"]
    pitch_hz: float
    formant_scale: float
    tempo: float
    breath: float
    reach: float


VOICES: dict[VoiceName, Voice] = {
    "ara": Voice("female", 205, 1.16, 1.00, 0.10, 1.00),
    "bom": Voice("female", 232, 1.20, 1.08, 0.14, 0.85),
    "cora": Voice("female", 178, 1.12, 0.93, 0.08, 1.15),
    "dae": Voice("male", 122, 1.02, 1.04, 0.06, 0.90),
    "emil": Voice("male", 98, 0.96, 0.92, 0.05, 1.10),
    "finn": Voice("male", 140, 1.05, 1.00, 0.09, 1.00),
}
