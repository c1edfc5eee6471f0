"""The settings of long-term prediction, and its presets."""

from typing import Literal, Self

from pydantic import Field, model_validator

from sorilab.training.contract import ADVANCED, Settings

RATE_HZ = 8000
FRAME_SAMPLES = 180
MOST_TAPS = 9
MOST_RESIDUAL_BITS = 6


class PredictionSettings(Settings):
    """The defaults are the preset `best`."""

    predictor: Literal["gliding", "network", "linear", "line-spectral"] = Field(
        "gliding",
        title="Predictor",
        description=(
            "gliding has taps that change within the frame. network is the paper's. linear has three taps, "
            "chosen by their error; line-spectral chooses them by distance, as the paper's baseline does."
        ),
    )
    codebook_bits: int = Field(
        6, ge=1, le=10, title="Codebook bits", description="6 bits choose among 64 predictors."
    )
    bound: float = Field(
        0,
        ge=0,
        le=1e6,
        title="Sensitivity bound α",
        description="The most that a network may amplify the power of quantisation noise. 0 sets no bound.",
    )
    residual_bits: int = Field(
        3,
        ge=1,
        le=MOST_RESIDUAL_BITS,
        title="Residual bits",
        description="The coder's bits for each sample of the final residual. Each costs 8 kbit/s.",
    )
    sensitive_share: float = Field(
        0,
        ge=0,
        le=1,
        title="Share given a bit more",
        description="This share of the predictors, the most sensitive, get one more bit for each sample.",
    )
    frames: int = Field(
        30_000,
        ge=100,
        le=200_000,
        title="Training frames",
        description="The most voiced frames of 22.5 ms to learn from.",
        json_schema_extra=ADVANCED,
    )
    rounds: int = Field(
        20,
        ge=1,
        le=1000,
        title="Rounds",
        description="The most rounds of sorting the frames and refitting. It stops sooner once settled.",
        json_schema_extra=ADVANCED,
    )
    voicing: float = Field(
        0.6,
        ge=0,
        lt=1,
        title="Voicing threshold",
        description="A frame is voiced if the speech's normalised autocorrelation reaches this.",
        json_schema_extra=ADVANCED,
    )
    clipping: float = Field(
        0.1,
        ge=0,
        lt=1,
        title="Centre clipping",
        description="The share of the residual's peak that is cut away before its pitch is found.",
        json_schema_extra=ADVANCED,
    )
    lags_tried: int = Field(
        4,
        ge=1,
        le=32,
        title="Lags tried",
        description="How many likely lags each predictor is tried at. 1 takes the pitch lag as it is.",
        json_schema_extra=ADVANCED,
    )
    rewhiten: bool = Field(
        True,
        title="Re-whiten the past",
        description="Predict from past speech through this frame's LPC filter, not from the past residual.",
        json_schema_extra=ADVANCED,
    )
    tanh_taps: bool = Field(
        True,
        title="Gliding: tanh taps",
        description="Five more taps see the past through tanh, so pulses and the noise between them differ.",
        json_schema_extra=ADVANCED,
    )
    level: Literal["adaptive", "fixed"] = Field(
        "adaptive",
        title="Level into tanh",
        description="adaptive divides by the level of the last 19 ms; fixed, by that of the training frames.",
        json_schema_extra=ADVANCED,
    )
    input_rms: float = Field(
        0.5,
        ge=0.01,
        le=10,
        title="RMS into tanh",
        description="What that level is brought to. The higher, the less linear.",
        json_schema_extra=ADVANCED,
    )
    hidden_units: int = Field(
        4,
        ge=1,
        le=64,
        title="Network: hidden units",
        description="The tanh units of each network.",
        json_schema_extra=ADVANCED,
    )
    steps: int = Field(
        20,
        ge=1,
        le=200,
        title="Network: steps a round",
        description="Steps of back-propagation over each network's frames, in each round.",
        json_schema_extra=ADVANCED,
    )
    learning_rate: float = Field(
        0.02,
        gt=0,
        le=1,
        title="Network: learning rate η",
        description="Adam's step in the first round. It falls to nothing by the last.",
        json_schema_extra=ADVANCED,
    )
    multiplier_rate: float = Field(
        0.002,
        gt=0,
        le=10,
        title="Network: multiplier rate μ",
        description="How fast the Kuhn-Tucker multiplier λ follows the bound.",
        json_schema_extra=ADVANCED,
    )
    multiplier: Literal["falls", "only-grows"] = Field(
        "falls",
        title="Network: multiplier λ",
        description="falls lets λ drop while the bound holds. only-grows is the paper's rule.",
        json_schema_extra=ADVANCED,
    )

    @model_validator(mode="after")
    def _bound_needs_a_network(self) -> Self:
        if self.bound and self.predictor != "network":
            raise ValueError("only the predictor “network” takes a sensitivity bound; set the bound to 0")
        return self


BEST = PredictionSettings()
LINEAR = PredictionSettings(predictor="linear", frames=10_000, lags_tried=1, rewhiten=False)
PAPER = LINEAR.model_copy(update={"predictor": "network", "bound": 3.0})
