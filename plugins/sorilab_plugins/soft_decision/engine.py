"""Soft-decision noise removal on the training bench."""

from collections.abc import Sequence

from sorilab.training.contract import Arrays, Engine, Figure, Output, Run, Trained
from sorilab.training.data import Data, Example, Sound
from sorilab_plugins.soft_decision.analysis import Analysis
from sorilab_plugins.soft_decision.learning import assess_baseline, train_svm
from sorilab_plugins.soft_decision.plots import GAUSSIAN, SVM, absence_figure
from sorilab_plugins.soft_decision.settings import SoftDecisionSettings
from sorilab_plugins.soft_decision.svm import Svm


class SoftDecision(Engine[SoftDecisionSettings]):
    """The baseline and the proposal differ in the speech probability alone."""

    training_threads = 1

    def __init__(self, settings: SoftDecisionSettings, weights: Arrays) -> None:
        super().__init__(settings, weights)
        self._svm = Svm.from_arrays(weights) if settings.decision == "svm" else None

    @classmethod
    def train(cls, settings: SoftDecisionSettings, data: Data, run: Run) -> Trained:
        return (train_svm if settings.decision == "svm" else assess_baseline)(settings, data, run)

    def apply(self, sound: Sound) -> Output:
        analysis = Analysis(sound, self.settings)
        presence = self._svm.presence(analysis.features()) if self._svm else analysis.gaussian_presence()
        return Output(audio=analysis.cleaned(presence), probabilities=analysis.on_label_grid(presence))

    def explain(self, example: Example) -> Sequence[Figure]:
        analysis = Analysis(example.given, self.settings)
        presences = {SVM: self._svm.presence(analysis.features())} if self._svm else {}
        presences[GAUSSIAN] = analysis.gaussian_presence()
        return [
            absence_figure(example, {name: analysis.on_label_grid(one) for name, one in presences.items()})
        ]
