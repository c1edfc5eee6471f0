"""The description of long-term prediction."""

from sorilab.training.contract import Engine, Measure, Method
from sorilab_plugins.long_term_prediction.paper import study
from sorilab_plugins.long_term_prediction.settings import BEST, LINEAR, PAPER, PredictionSettings


def _load() -> type[Engine[PredictionSettings]]:
    from sorilab_plugins.long_term_prediction.engine import LongTermPrediction

    return LongTermPrediction


METHOD = Method(
    name="long-term-prediction",
    title="Long-term prediction",
    summary=(
        "Learns a codebook of predictors of each pitch cycle from the one before, linear or neural, and "
        "codes 8 kHz speech with it. Its sound is the decoder's."
    ),
    settings=PredictionSettings,
    presets={"best": BEST, "paper": PAPER, "linear": LINEAR},
    takes="clean speech",
    gives=("audio", "bits"),
    load=_load,
    measures=(
        Measure("gain_db", "Prediction gain (dB)"),
        Measure("coded_snr_db", "Coded segSNR (dB)"),
        Measure("kbit_s", "Bit rate (kbit/s)", higher_is_better=False),
        Measure("training_gain_db", "Training gain (dB)"),
        Measure("validation_gain_db", "Validation gain (dB)"),
        Measure("ceiling_db", "Validation ceiling (dB)"),
        Measure("training_snr_db", "Training segSNR (dB)"),
        Measure("validation_snr_db", "Validation segSNR (dB)"),
        Measure("mean_sensitivity", "Mean ρ bound", higher_is_better=False),
        Measure("highest_sensitivity", "Highest ρ bound", higher_is_better=False),
        Measure("measured_sensitivity", "Highest measured ρ", higher_is_better=False),
        Measure("voiced_frames", "Training frames"),
    ),
    study=study,
)
