"""The description of speech from ultrasonic Doppler."""

from sorilab.training.contract import Engine, Method
from sorilab_plugins.doppler_speech.measures import MEASURES
from sorilab_plugins.doppler_speech.paper import study
from sorilab_plugins.doppler_speech.settings import BEST, PAPER, PAPER_LARGE, DopplerSettings


def _load() -> type[Engine[DopplerSettings]]:
    from sorilab_plugins.doppler_speech.engine import DopplerSpeech

    return DopplerSpeech


METHOD = Method(
    name="doppler-speech",
    title="Speech from Doppler",
    summary=(
        "Makes speech from the ultrasonic channels alone. “paper” compares a softsign LSTM with an MLP on "
        "100 ms frames. “best” is for listening to, and also speaks for silently mouthed takes."
    ),
    settings=DopplerSettings,
    presets={"best": BEST, "paper": PAPER, "paper-large": PAPER_LARGE},
    takes="doppler",
    gives=("audio", "features"),
    load=_load,
    measures=MEASURES,
    study=study,
)
