"""The description of U-Net noise removal."""

from sorilab.training.contract import Engine, Measure, Method, Needs
from sorilab.training.shipped import shipped_weights
from sorilab_plugins.unet_denoise.paper import study
from sorilab_plugins.unet_denoise.settings import (
    BEST,
    BUILT_IN,
    FOUR_STEP,
    FROM_SCRATCH,
    THREE_STEP,
    DenoiseSettings,
)


def _load() -> type[Engine[DenoiseSettings]]:
    from sorilab_plugins.unet_denoise.engine import Denoiser

    return Denoiser


METHOD = Method(
    name="unet-denoise",
    title="U-Net noise removal",
    summary=(
        "A U-Net finds the noise in a spectrogram. “paper” low-passes first and uses PReLU; “three-step” is "
        "its baseline. “best” fits the built-in model further to your speech and noise."
    ),
    settings=DenoiseSettings,
    presets={"best": BEST, "paper": FOUR_STEP, "three-step": THREE_STEP, "from-scratch": FROM_SCRATCH},
    takes="noisy speech",
    gives=("audio",),
    load=_load,
    needs=lambda settings: Needs(lowest_rate_hz=16_000),
    measures=(
        Measure("paper_snr_db", "SNR against the mixture (dB)"),
        Measure("validation_loss", "Validation loss", higher_is_better=False),
        Measure("validation_snr_db", "Validation SNR (dB)"),
        Measure("validation_rmse", "Validation RMSE", higher_is_better=False),
    ),
    study=study,
    # It carries the settings of `best`, which are those for starting from it.
    built_in={BUILT_IN: lambda: _load()(BEST, shipped_weights(BUILT_IN))},
)
