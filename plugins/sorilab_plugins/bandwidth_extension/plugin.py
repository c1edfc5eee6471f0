"""The description of bandwidth extension."""

from sorilab.training.contract import Engine, Measure, Method, Needs
from sorilab.training.shipped import shipped_weights
from sorilab_plugins.bandwidth_extension.paper import study
from sorilab_plugins.bandwidth_extension.settings import (
    BEST,
    BUILT_IN,
    FROM_SCRATCH,
    JAX,
    PAPER,
    ExtensionSettings,
)


def _load() -> type[Engine[ExtensionSettings]]:
    from sorilab_plugins.bandwidth_extension.engine import Extender

    return Extender


METHOD = Method(
    name="bandwidth-extension",
    title="Bandwidth extension",
    summary=(
        "Gives 8 kHz or telephone speech its band from 4 to 8 kHz back. “paper” trains an HMM by Baum-Welch, "
        "and “jax” is its baseline. “best” fits the built-in network further to your speech."
    ),
    settings=ExtensionSettings,
    presets={"best": BEST, "paper": PAPER, "jax": JAX, "from-scratch": FROM_SCRATCH},
    takes="narrow-band speech",
    gives=("audio", "features"),
    load=_load,
    needs=lambda settings: Needs(lowest_rate_hz=16_000),
    measures=(
        Measure("envelope_lsd_db", "Envelope LSD (dB)", higher_is_better=False),
        Measure("audio_lsd_db", "Audio LSD (dB)", higher_is_better=False),
        Measure("speech_lsd_db", "Audio LSD, no pauses (dB)", higher_is_better=False),
        Measure("telephone_lsd_db", "Audio LSD, by telephone (dB)", higher_is_better=False),
        Measure("hiss_percent", "Frames with hiss (%)", higher_is_better=False),
        Measure("validation_lsd_db", "Validation LSD (dB)", higher_is_better=False),
        Measure("log_likelihood", "Log likelihood"),
        Measure("falls", "Falls in likelihood", higher_is_better=False),
    ),
    study=study,
    # It carries the settings of `best`, which are those for starting from it.
    built_in={BUILT_IN: lambda: _load()(BEST, shipped_weights(BUILT_IN))},
)
