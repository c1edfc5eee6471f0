"""The description of soft-decision noise removal."""

from sorilab.training.contract import Engine, Measure, Method, Needs
from sorilab_plugins.soft_decision.paper import study
from sorilab_plugins.soft_decision.settings import BEST, PAPER, SoftDecisionSettings


def _load() -> type[Engine[SoftDecisionSettings]]:
    from sorilab_plugins.soft_decision.engine import SoftDecision

    return SoftDecision


METHOD = Method(
    name="soft-decision",
    title="Soft-decision noise removal",
    summary=(
        "Turns down each 10 ms by the chance that it holds no speech. The SEGSD baseline takes that chance "
        "from a Gaussian model; the proposal learns it from your labels with an SVM."
    ),
    settings=SoftDecisionSettings,
    presets={"best": BEST, "paper": PAPER},
    takes="noisy speech",
    gives=("audio", "probabilities"),
    load=_load,
    needs=lambda settings: Needs(labels=settings.decision == "svm"),
    measures=(
        Measure("frame_error", "Frame error (%)", higher_is_better=False),
        Measure("gaussian_frame_error", "Gaussian model's frame error (%)", higher_is_better=False),
        Measure("rows", "Training frames"),
    ),
    study=study,
)
