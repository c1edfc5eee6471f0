"""What can be chosen about a noise remover, and the presets."""

from typing import Literal, Self

from pydantic import Field, model_validator

from sorilab.training.contract import ADVANCED, Settings

BUILT_IN = "denoise"
NO_CUTOFF_HZ = 8000
PAPER_CUTOFF_HZ = 5500


class DenoiseSettings(Settings):
    """The defaults are the paper's four-step method."""

    network: Literal["unet", "mask"] = Field(
        default="unet",
        description="'unet' is the paper's, which predicts the noise. 'mask' is the stronger one of 'best'.",
    )
    activation: Literal["prelu", "leaky-relu"] = Field(
        default="prelu", description="Of the paper's network: its proposal, or its baseline."
    )
    cutoff_hz: int = Field(
        default=PAPER_CUTOFF_HZ,
        title="Cut-off (Hz)",
        ge=1000,
        le=NO_CUTOFF_HZ,
        description="The first step removes everything above this. 8,000 means no filter.",
    )
    epochs: int = Field(default=90, ge=1, le=10_000, description="Each ends with a score on validation data.")
    from_built_in: bool = Field(
        default=False,
        title="From the built-in model",
        description="Start the 'mask' network from the built-in model, not from nothing.",
    )
    augment: bool = Field(
        default=False, description="Vary the voices, and add synthesised noises to the recorded ones."
    )
    recorded_share: float = Field(
        default=0,
        ge=0,
        le=1,
        description="With augment, at least this share of the noise is the project's, if it has any.",
        json_schema_extra=ADVANCED,
    )
    epoch_steps: int = Field(
        default=100, ge=1, le=100_000, description="Updates in an epoch.", json_schema_extra=ADVANCED
    )
    patches: int = Field(
        default=4, ge=1, le=256, description="Mixtures of 2.56 s in an update.", json_schema_extra=ADVANCED
    )
    learning_rate: float = Field(
        default=2e-3, gt=0, le=0.1, description="At its peak; it ends at zero.", json_schema_extra=ADVANCED
    )
    channels: int = Field(
        default=8,
        ge=4,
        le=128,
        description="Of the first level of the paper's network.",
        json_schema_extra=ADVANCED,
    )
    levels: int = Field(
        default=3, ge=1, le=5, description="Poolings in the paper's network.", json_schema_extra=ADVANCED
    )
    lowest_snr_db: float = Field(
        default=-3, ge=-20, le=60, description="Of the training mixtures.", json_schema_extra=ADVANCED
    )
    highest_snr_db: float = Field(
        default=20, ge=-20, le=60, description="Of the training mixtures.", json_schema_extra=ADVANCED
    )

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.lowest_snr_db > self.highest_snr_db:
            raise ValueError("the lowest SNR is above the highest")
        if self.from_built_in and self.network != "mask":
            raise ValueError("only the 'mask' network can start from the built-in model")
        return self


FOUR_STEP = DenoiseSettings()
THREE_STEP = DenoiseSettings(activation="leaky-relu", cutoff_hz=NO_CUTOFF_HZ)
FROM_SCRATCH = DenoiseSettings(
    network="mask",
    cutoff_hz=NO_CUTOFF_HZ,
    augment=True,
    epochs=34,
    epoch_steps=500,
    patches=6,
    learning_rate=3e-3,
)
"""What the built-in model was trained with."""
BEST = FROM_SCRATCH.model_copy(
    update={
        "from_built_in": True,
        "recorded_share": 0.4,
        "epochs": 12,
        "epoch_steps": 250,
        "learning_rate": 7e-4,
    }
)
