"""What can be chosen about a Doppler model, and the presets."""

from typing import Literal

from pydantic import Field, field_validator

from sorilab.training.contract import ADVANCED, Settings

NetworkName = Literal["lstm", "mlp"]


class DopplerSettings(Settings):
    """The defaults are the paper's method at the smallest size that it tried."""

    features: Literal["mel", "movement"] = Field(
        default="mel",
        description="'mel' is the paper's: 16 bands every 100 ms. 'movement' is that of 'best', every 10 ms.",
    )
    network: Literal["lstm", "mlp", "both"] = Field(
        default="both", description="'both' trains the two side by side, and the LSTM speaks for the model."
    )
    channels: tuple[int, ...] = Field(
        default=(),
        description="The receivers to use, counted from 1 without the microphone. Empty takes all.",
    )
    units: int = Field(default=640, ge=4, le=4096, description="In each layer.")
    layers: int = Field(default=3, ge=1, le=8, description="Not counting the two fully connected on top.")
    epochs: int = Field(
        default=101, ge=1, le=10_000, description="The one with the best validation score is kept."
    )
    noisy_copies: int = Field(
        default=0,
        ge=0,
        le=50,
        description="Also train on so many copies of each take whose speech has noise mixed in.",
    )
    snr_db: float = Field(
        default=10,
        ge=-20,
        le=60,
        title="SNR (dB)",
        description="Of those copies.",
        json_schema_extra=ADVANCED,
    )
    batch: int = Field(
        default=64,
        ge=1,
        le=4096,
        description="Examples in a step: frames with 'mel', stretches of 0.8 s with 'movement'.",
        json_schema_extra=ADVANCED,
    )
    learning_rate: float | None = Field(
        default=None,
        gt=0,
        le=0.1,
        description="At its peak; it ends at zero. Empty suits it to the network.",
        json_schema_extra=ADVANCED,
    )
    control: Literal["none", "mean", "wrong-sentences"] = Field(
        default="none",
        description="Make a control: one that always answers the mean, or learns from mismatched sentences.",
        json_schema_extra=ADVANCED,
    )

    @field_validator("channels")
    @classmethod
    def _distinct_from_one(cls, channels: tuple[int, ...]) -> tuple[int, ...]:
        if min(channels, default=1) < 1 or len(set(channels)) < len(channels):
            raise ValueError("name each receiver once, counting from 1")
        return channels

    @property
    def networks(self) -> tuple[NetworkName, ...]:
        """The first speaks for the model."""
        if self.control == "mean":
            return ()
        return ("lstm", "mlp") if self.network == "both" else (self.network,)

    def peak_rate(self, network: str) -> float:
        """Adam moves every weight equally far, so a wider layer needs a smaller step."""
        return self.learning_rate or min(0.6 / self.units, 2.4e-3 if network == "mlp" else 6e-3)


PAPER = DopplerSettings()
PAPER_LARGE = DopplerSettings(units=1920, batch=256)
BEST = DopplerSettings(
    features="movement", network="lstm", units=128, layers=2, epochs=30, batch=16, learning_rate=3e-3
)
