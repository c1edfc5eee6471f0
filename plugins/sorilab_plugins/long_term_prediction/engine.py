"""Long-term prediction on the training bench."""

import math
from collections.abc import Mapping, Sequence

from sorilab.training.contract import Arrays, Engine, Figure, Output, Run, Trained
from sorilab.training.data import Data, Example, Sound
from sorilab_plugins.long_term_prediction import learning
from sorilab_plugins.long_term_prediction.assessment import assessed, coded_snr_db
from sorilab_plugins.long_term_prediction.codebook import gains_db
from sorilab_plugins.long_term_prediction.coder import Coder, Encoded
from sorilab_plugins.long_term_prediction.front_end import Analysis
from sorilab_plugins.long_term_prediction.residuals import residual_figure
from sorilab_plugins.long_term_prediction.settings import RATE_HZ, PredictionSettings
from sorilab_projects import SorilabError


class LongTermPrediction(Engine[PredictionSettings]):
    """A codebook of predictors, and the coder around it. Its sound is what a decoder would play."""

    context_s = 1.0

    def __init__(self, settings: PredictionSettings, weights: Arrays) -> None:
        super().__init__(settings, weights)
        self.codebook = learning.opened(settings, weights)
        self._coder = Coder(self.codebook)

    @classmethod
    def train(cls, settings: PredictionSettings, data: Data, run: Run) -> Trained:
        part = run.progress.part
        frames = learning.both_sides(data, settings, run, part(0, 0.3))
        codebook, history = learning.learnt(frames, settings, run, part(0.3, 0.9))
        scores, figures = assessed(codebook, frames, data, history, part(0.9, 1))
        return Trained(learning.weights_of(codebook), scores, figures)

    def encode(
        self, sound: Sound, residual_bits: int | None = None, sensitive_share: float | None = None
    ) -> Encoded:
        """Codes mono sound of any rate at 8 kHz, with the model's own bit rate unless another is given."""
        if sound.samples.ndim != 1:
            raise SorilabError("The coder takes one channel at a time.")
        return self._coder.encode(
            self._coder.plan(sound.at(RATE_HZ)),
            self.settings.residual_bits if residual_bits is None else residual_bits,
            self.settings.sensitive_share if sensitive_share is None else sensitive_share,
        )

    def decode(self, bits: bytes) -> Sound:
        """The 8 kHz sound of a bit stream that this model encoded."""
        return self._coder.decode(bits)

    def apply(self, sound: Sound) -> Output:
        encoded = self.encode(sound)
        return Output(audio=encoded.sound, bits=encoded.bits)

    def measure(self, example: Example, output: Output) -> Mapping[str, float]:
        samples = example.given.at(RATE_HZ)
        frames = Analysis.of(samples, self.settings).spoken_frames(example.clip.speech())
        gains = gains_db(self.codebook.choose(frames).left)
        values = {"gain_db": float(gains.mean()) if len(gains) else math.nan}
        if output.bits is not None and output.audio is not None:
            encoded = Encoded(output.bits, output.audio)
            values |= {"coded_snr_db": coded_snr_db(samples, encoded), "kbit_s": encoded.kbit_s}
        return values

    def explain(self, example: Example) -> Sequence[Figure]:
        return [residual_figure(self.codebook, example.given.at(RATE_HZ))]
