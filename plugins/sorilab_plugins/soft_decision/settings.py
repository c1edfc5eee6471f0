"""The settings of soft-decision noise removal, and its presets."""

from typing import Literal, Self

from pydantic import Field, model_validator

from sorilab.training.contract import ADVANCED, Settings

# The exact solver's time grows faster than the square of the rows, and it cannot be interrupted.
MOST_EXACT_ROWS = 50_000


class SoftDecisionSettings(Settings):
    """The defaults are the preset `best`."""

    decision: Literal["svm", "gaussian"] = Field(
        "svm",
        title="Speech probability",
        description="svm learns from your labels. gaussian is the SEGSD baseline, which needs none.",
    )
    look_ahead: bool = Field(
        True,
        title="Look ahead",
        description="Track noise and speech in both directions of time, with a gain for each frequency bin.",
    )
    band_hz: int = Field(
        8000,
        ge=4000,
        le=16000,
        multiple_of=1000,
        title="Decision band (Hz)",
        description="Where the 16 channels that decide end. Sound above them is cleaned and kept.",
    )
    floor_db: float = Field(
        -26, ge=-60, le=0, title="Gain floor (dB)", description="The most that any sound is turned down."
    )
    probability_floor: float = Field(
        0.3,
        ge=0,
        le=1,
        title="Probability floor",
        description="What a speech probability of 0 counts as. Raising it spares weak speech.",
        json_schema_extra=ADVANCED,
    )
    smoothing: float = Field(
        0.965,
        ge=0,
        lt=1,
        title="Smoothing α",
        description="The weight of the last frame in the decision-directed a priori SNR.",
        json_schema_extra=ADVANCED,
    )
    prior_odds: float = Field(
        0.25,
        gt=0,
        le=1000,
        title="Prior odds q",
        description="The odds of speech against none in the Gaussian model.",
        json_schema_extra=ADVANCED,
    )
    rows: int = Field(
        200_000,
        ge=1000,
        le=5_000_000,
        title="Training frames",
        description="The most labelled 10 ms frames to learn from. A clip is mixed nine times at most.",
        json_schema_extra=ADVANCED,
    )
    snrs_db: tuple[float, ...] = Field(
        (0, 5, 10, 15, 20),
        min_length=1,
        title="Training SNRs (dB)",
        description="The signal-to-noise ratios of the training mixtures.",
        json_schema_extra=ADVANCED,
    )
    solver: Literal["fast", "exact"] = Field(
        "fast",
        title="SVM solver",
        description=f"fast uses a few kernel centres. exact takes {MOST_EXACT_ROWS:,} frames at most.",
        json_schema_extra=ADVANCED,
    )
    centres: int = Field(
        128,
        ge=8,
        le=4096,
        title="Kernel centres",
        description="How many kernel centres the fast solver uses.",
        json_schema_extra=ADVANCED,
    )
    cost: float = Field(
        1.0,
        gt=0,
        le=1e6,
        title="Cost C",
        description="How dearly the SVM pays for a frame inside its margin.",
        json_schema_extra=ADVANCED,
    )
    kernel_gamma: float = Field(
        1.0,
        gt=0,
        le=100,
        title="Kernel γ",
        description="The RBF kernel's γ, times the features' total variance.",
        json_schema_extra=ADVANCED,
    )

    @model_validator(mode="after")
    def _exact_solver_is_bounded(self) -> Self:
        if self.solver == "exact" and self.rows > MOST_EXACT_ROWS:
            raise ValueError(f"the exact solver takes at most {MOST_EXACT_ROWS:,} training frames (rows)")
        return self


BEST = SoftDecisionSettings()
PAPER = SoftDecisionSettings(
    look_ahead=False,
    band_hz=4000,
    floor_db=-20,
    probability_floor=0,
    smoothing=0.9,
    prior_odds=0.5,
    snrs_db=(5, 10, 20),
)
