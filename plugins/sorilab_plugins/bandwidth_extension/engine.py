"""Bandwidth extension on the training bench."""

from collections.abc import Mapping, Sequence

import numpy as np

from sorilab.dsp.telephone import NARROW_HZ, received
from sorilab.labelling.tiers import FRAMES_PER_S
from sorilab.training.contract import Engine, Figure, Output, Run, Trained
from sorilab.training.data import Data, Example, Sound
from sorilab_plugins.bandwidth_extension import network
from sorilab_plugins.bandwidth_extension.bands import (
    HIGH_BINS,
    WIDE_HZ,
    Floats,
    LowBand,
    estimated_envelopes_db,
    true_envelopes_db,
)
from sorilab_plugins.bandwidth_extension.distortion import hiss_percent, rms_db, speech_frames
from sorilab_plugins.bandwidth_extension.hmm_estimator import MFCCS, HmmEstimator, mfccs
from sorilab_plugins.bandwidth_extension.hmm_training import hmm_training_s, train_hmm
from sorilab_plugins.bandwidth_extension.plots import envelope_figures, states_figure
from sorilab_plugins.bandwidth_extension.reception import at_wide_rate
from sorilab_plugins.bandwidth_extension.settings import ExtensionSettings
from sorilab_plugins.bandwidth_extension.synthesis import missing_band


class Extender(Engine[ExtensionSettings]):
    """Every estimator has the same analysis and synthesis. `features` are (frames, 81) envelopes in dB."""

    context_s = 3.0

    @classmethod
    def train(cls, settings: ExtensionSettings, data: Data, run: Run) -> Trained:
        if settings.estimator != "network":
            return train_hmm(settings, data, run)
        from sorilab_plugins.bandwidth_extension.network_training import train_network

        return train_network(settings, data, run)

    @classmethod
    def training_s(cls, settings: ExtensionSettings, speech_s: float) -> float | None:
        return None if settings.estimator == "network" else hmm_training_s(settings, speech_s)

    def output_rate_hz(self, input_rate_hz: int) -> int:
        return WIDE_HZ

    def apply(self, sound: Sound) -> Output:
        wide = at_wide_rate(sound)
        wanted_db = np.zeros((0, HIGH_BINS), np.float32)
        if len(wide):
            low = LowBand(wide[::2])
            wanted_db = self._envelopes_db(low)
            wide = wide + missing_band(low, wanted_db, len(wide))
        length = round(len(sound.samples) * WIDE_HZ / sound.rate_hz)
        return Output(audio=Sound(wide[:length], WIDE_HZ), features=wanted_db)

    def measure(self, example: Example, output: Output) -> Mapping[str, float]:
        original = example.clean.at(WIDE_HZ)
        by_telephone = self.apply(Sound(received(original, WIDE_HZ, "telephone"), NARROW_HZ))
        assert output.features is not None
        frames = len(output.features)
        true_db = true_envelopes_db(original)[:frames]
        sounds = filter(None, (output.audio, by_telephone.audio))
        audio_db, telephone_db = (true_envelopes_db(sound.samples)[:frames] - true_db for sound in sounds)
        return {
            "envelope_lsd_db": rms_db(output.features - true_db),
            "audio_lsd_db": rms_db(audio_db),
            "speech_lsd_db": rms_db(audio_db[speech_frames(original)[:frames]]),
            "telephone_lsd_db": rms_db(telephone_db),
            "hiss_percent": hiss_percent(audio_db),
        }

    def explain(self, example: Example) -> Sequence[Figure]:
        low = LowBand(at_wide_rate(example.given)[::2])
        estimated_db = self._envelopes_db(low)
        true_db = true_envelopes_db(example.clean.at(WIDE_HZ))[: len(estimated_db)]
        figures = envelope_figures(low, true_db, estimated_db)
        if self.settings.estimator != "network":
            estimator = HmmEstimator.from_arrays(self.weights)
            weights, means, _ = estimator.model.mixtures
            [(_, alphas)] = estimator.estimates([mfccs(low)])
            gains = np.sum(weights * means[..., MFCCS], axis=0)
            figures.append(states_figure(alphas, gains, len(true_db) / FRAMES_PER_S))
        return figures

    def _envelopes_db(self, low: LowBand) -> Floats:
        if self.settings.estimator == "network":
            vectors = network.estimate(network.features(low), self.weights)
        else:
            [(vectors, _)] = HmmEstimator.from_arrays(self.weights).estimates([mfccs(low)])
        return estimated_envelopes_db(vectors, low.residual_db)
