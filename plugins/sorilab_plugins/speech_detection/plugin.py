"""The description of the speech detector."""

from pydantic import Field

from sorilab.training.contract import ADVANCED, Engine, Method, Needs, Settings


class DetectorSettings(Settings):
    """How the built-in detector is fitted further to a project's labels."""

    steps: int | None = Field(
        default=None, ge=1, description="Updates, each on 38 s of sound. By default 30 to 300, by the amount."
    )
    learning_rate: float = Field(
        default=3e-3, gt=0, le=0.1, description="The size of an update.", json_schema_extra=ADVANCED
    )


def _load() -> type[Engine[DetectorSettings]]:
    from sorilab_plugins.speech_detection.engine import Detector

    return Detector


def _built_in() -> Engine[DetectorSettings]:
    from sorilab_plugins.speech_detection.engine import Detector, built_in_weights

    return Detector(DetectorSettings(), built_in_weights())


METHOD = Method(
    name="speech-detection",
    title="Speech detection",
    summary="Learns where this lab's labellers put speech, starting from the built-in pre-labeller.",
    settings=DetectorSettings,
    presets={"best": DetectorSettings()},
    takes="noisy speech",
    gives=("probabilities",),
    load=_load,
    needs=lambda settings: Needs(labels=True),
    built_in={"speech-detector": _built_in},
)
