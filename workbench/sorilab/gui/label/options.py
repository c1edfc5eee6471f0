"""How a labeller likes the editor. It is remembered for the user, not stored in the project."""

from contextlib import suppress
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from sorilab.gui.preferences import preference, set_preference

KeyPreset = Literal["Sorilab", "Praat", "Audacity", "ELAN"]


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    window_ms: float = Field(
        6, ge=2, le=100, description="A short window shows pulses and bursts; 30 ms shows harmonics."
    )
    top_hz: int = Field(8000, ge=1000, le=21_000, title="Frequencies up to (Hz)")
    range_db: float = Field(
        60, ge=20, le=120, title="Level range (dB)", description="How far below the loud parts is shown."
    )
    contrast: float = Field(1.7, ge=0.3, le=4, description="More fades the weak parts and keeps the strong.")
    doppler_hz: int = Field(400, ge=50, le=900, title="Doppler shifts up to (Hz)")
    keys: KeyPreset = Field("Sorilab", description="Another program's keys, where it has one for a command.")
    play_next: bool = Field(True, title="Play the next take at once")

    @classmethod
    def recall(cls) -> "Options":
        with suppress(ValidationError):
            return cls.model_validate_json(preference("label_options"))
        return cls()

    def remember(self) -> None:
        set_preference("label_options", self.model_dump_json())
