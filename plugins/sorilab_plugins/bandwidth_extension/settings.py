"""What can be chosen about a bandwidth extender, and the presets."""

from typing import Literal, Self

from pydantic import Field, model_validator

from sorilab.training.contract import ADVANCED, Settings

BUILT_IN = "extend"
MOST_GAUSSIANS = 8192


class ExtensionSettings(Settings):
    """The defaults are the paper's proposal at its largest size."""

    estimator: Literal["baum-welch", "jax", "in-between", "network"] = Field(
        default="baum-welch",
        description=(
            "An HMM trained as the paper proposes, as its baseline does, or with states from the high band "
            "alone; or the network of 'best'."
        ),
    )
    channel: Literal["narrow-band", "telephone", "both"] = Field(
        default="narrow-band",
        description="What the model will be given: plain 8 kHz speech, 0.3 to 3.4 kHz as G.711, or either.",
    )
    states: int = Field(default=64, ge=1, le=512, title="HMM states", description="The states of the HMM.")
    mixtures: int = Field(
        default=16, ge=1, le=128, title="HMM mixtures", description="Gaussians in each state of the HMM."
    )
    iterations: int = Field(
        default=90,
        ge=1,
        le=10_000,
        title="HMM iterations",
        description="Iterations of Baum-Welch, from Jax's model.",
    )
    epochs: int = Field(
        default=12,
        ge=1,
        le=10_000,
        title="Network epochs",
        description="Epochs of the network, each of 60 updates.",
    )
    from_built_in: bool = Field(
        default=False,
        description="Start the network from the built-in model, not from nothing.",
        json_schema_extra=ADVANCED,
    )
    jax_iterations: int = Field(
        default=10,
        ge=1,
        le=1000,
        description="Iterations of EM for each state's mixture.",
        json_schema_extra=ADVANCED,
    )
    hop_ms: int = Field(
        default=20,
        ge=10,
        le=100,
        multiple_of=10,
        description="One step of the HMM.",
        json_schema_extra=ADVANCED,
    )
    variance_floor: float = Field(
        default=0.01,
        ge=1e-3,
        le=1,
        description="The HMM's least variance, as a share of each value's.",
        json_schema_extra=ADVANCED,
    )
    most_frames: int = Field(
        default=2_000_000,
        ge=1000,
        description="The HMM reads no more steps than this, with the speakers taking turns.",
        json_schema_extra=ADVANCED,
    )
    hiss_weight: float = Field(
        default=1.3,
        ge=1,
        le=20,
        description="How much more the network minds too loud a high band than too soft a one.",
        json_schema_extra=ADVANCED,
    )
    learning_rate: float = Field(
        default=4e-3,
        gt=0,
        le=0.05,
        description="The network's learning rate at its peak.",
        json_schema_extra=ADVANCED,
    )

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.gaussians > MOST_GAUSSIANS:
            raise ValueError(f"states × mixtures can be at most {MOST_GAUSSIANS:,}")
        return self

    @property
    def gaussians(self) -> int:
        return self.states * self.mixtures

    @property
    def step(self) -> int:
        """The 10 ms frames in one step of the HMM."""
        return self.hop_ms // 10

    @property
    def channels(self) -> tuple[Literal["narrow-band", "telephone"], ...]:
        return ("narrow-band", "telephone") if self.channel == "both" else (self.channel,)


PAPER = ExtensionSettings()
JAX = ExtensionSettings(estimator="jax")
FROM_SCRATCH = ExtensionSettings(estimator="network", channel="both", epochs=120)
"""What the built-in model was trained with."""
BEST = FROM_SCRATCH.model_copy(update={"from_built_in": True, "epochs": 12, "learning_rate": 1e-3})
