"""The simulated rig's settings."""

from pydantic import Field

from sorilab_devices.drivers.simulated.faults import FAULTS
from sorilab_devices.drivers.simulated.voices import VoiceName
from sorilab_devices.pacing import PacedOptions


class SimulatedOptions(PacedOptions):
    voice: VoiceName = Field("ara", description="Who speaks.")
    faults: str = Field("", description=f"Faults to inject, such as 'gap:64, clipping': {', '.join(FAULTS)}.")
    every: int = Field(
        1,
        ge=1,
        title="Faults in every nth take",
        description="A fault that strikes a take strikes every so many takes.",
    )
    head_mm: float = Field(
        0.0,
        ge=-50,
        le=500,
        title="Head too far by (mm)",
        description="How much too far away the head is, in millimetres.",
    )
    seed: int | None = Field(None, ge=0, description="The same seed and cues give the same samples.")
