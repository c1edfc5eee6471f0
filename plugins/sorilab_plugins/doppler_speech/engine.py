"""A trained Doppler model: its speech, and its scores."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch

from sorilab.training.contract import Arrays, Curve, Engine, Figure, Output, Run, Trained, part_of
from sorilab.training.data import Data, Example, Sound
from sorilab.training.measures import measure
from sorilab.training.pieces import fitted
from sorilab_plugins.doppler_speech import learning, measures
from sorilab_plugins.doppler_speech.distortion import mel_cepstral_distortion_db
from sorilab_plugins.doppler_speech.material import levelled
from sorilab_plugins.doppler_speech.networks import load_weights, new_network
from sorilab_plugins.doppler_speech.phase import with_phase
from sorilab_plugins.doppler_speech.receivers import carrier_problems, receivers_in
from sorilab_plugins.doppler_speech.representation import SPEECH_RATE_HZ, Floats
from sorilab_plugins.doppler_speech.scales import Scales, sitting
from sorilab_plugins.doppler_speech.settings import DopplerSettings
from sorilab_projects import SorilabError

MEAN = "mean"


class DopplerSpeech(Engine[DopplerSettings]):
    def __init__(self, settings: DopplerSettings, weights: Arrays) -> None:
        super().__init__(settings, weights)
        self._scales = scales = Scales.stored(settings, weights)
        self._representation = scales.representation
        self._networks: dict[str, torch.nn.Module] = {}
        for name in settings.networks:
            self._networks[name] = new_network(name, settings, scales.representation, len(scales.columns))
            load_weights(self._networks[name], part_of(weights, name))
        self._names = list(self._networks) or [MEAN]

    @classmethod
    def train(cls, settings: DopplerSettings, data: Data, run: Run) -> Trained:
        return learning.learn(settings, data, run)

    @classmethod
    def training_s(cls, settings: DopplerSettings, speech_s: float) -> float:
        return learning.training_s(settings, speech_s)

    def output_rate_hz(self, input_rate_hz: int) -> int:
        return SPEECH_RATE_HZ

    def apply(self, sound: Sound) -> Output:
        """Takes the receivers as recorded or demodulated, with or without the microphone beside them."""
        return self._output(self._names[0], sound)

    def named_outputs(self, example: Example) -> Mapping[str, Output]:
        return {_title(name): self._output(name, example.given) for name in self._names}

    def measure(self, example: Example, output: Output) -> Mapping[str, float]:
        met = self.weights["sessions"].tolist()
        if sitting(example.clip) in met:
            group = measures.SAME_SESSION
        else:
            known = any(one.startswith(f"{example.clip.speaker}/") for one in met)
            group = measures.NEW_SESSION if known else measures.NEW_SUBJECT
        outputs = [output, *(self._output(name, example.given) for name in self._names[1:])]
        voice = levelled(example.clean.at(SPEECH_RATE_HZ))
        return {
            prefix + group + key: value
            for prefix, one in zip(("", measures.SECOND), outputs, strict=False)
            for key, value in self._scores(voice, one).items()
        }

    def explain(self, example: Example) -> Sequence[Figure]:
        """Whether the networks find the harmonics of a vowel, and when they are wrong."""
        representation, standardised = self._representation, self._scales.speech.standardised
        true = representation.targets(levelled(example.clean.at(SPEECH_RATE_HZ)))
        made = {_title(name): self._spectra(name, example.given)[: len(true)] for name in self._names}
        loudest = int(true.sum(axis=1).argmax())
        khz = representation.stft.frequencies_hz(SPEECH_RATE_HZ) / 1000
        time_s = (np.arange(len(true)) + 0.5) * representation.hop_s
        spectra = [
            Curve(title, khz, 20 * np.log10(representation.magnitudes(frames[loudest, None])[0].clip(1e-3)))
            for title, frames in (made | {"True": true}).items()
        ]
        errors = [
            Curve(title, time_s, np.sqrt(np.square(standardised(frames) - standardised(true)).mean(axis=1)))
            for title, frames in made.items()
        ]
        return [
            Figure(f"Spectrum at {time_s[loudest]:.2f} s", "Frequency (kHz)", "Level (dB)", spectra),
            Figure("Error", "Time (s)", "Normalised RMSE", errors),
        ]

    def _output(self, name: str, sound: Sound) -> Output:
        spectra = self._spectra(name, sound)
        length = round(len(sound.samples) * SPEECH_RATE_HZ / sound.rate_hz)
        samples = with_phase(self._representation.magnitudes(spectra), self._representation.stft, length)
        return Output(audio=Sound(samples, SPEECH_RATE_HZ), features=spectra)

    @torch.inference_mode()
    def _spectra(self, name: str, sound: Sound) -> Floats:
        """The (frames, bins) of speech that a network predicts."""
        signals = receivers_in(sound, self._scales.receivers)
        analysed = self._representation.analysed(signals)
        for column, problem in carrier_problems(signals).items():
            if column in self._scales.columns:
                raise SorilabError(problem)
        if name == MEAN:
            return np.tile(self._scales.speech.mean, (len(analysed), 1))
        earlier = np.arange(1 - self._representation.span, 1) + np.arange(len(analysed))[:, None]
        examples = analysed[None] if self._representation.two_way else analysed[earlier.clip(0)]
        spectra = self._networks[name](self._scales.inputs(examples)).flatten(0, 1)
        return self._scales.speech.restored(spectra.cpu().numpy())

    def _scores(self, voice: Floats, output: Output) -> dict[str, float]:
        assert output.audio is not None
        assert output.features is not None
        true = self._representation.targets(voice)[: len(output.features)]
        errors = (output.features[: len(true)] - true) / self._scales.speech.deviation
        made = fitted(output.audio, Sound(voice, SPEECH_RATE_HZ), SPEECH_RATE_HZ)
        return {
            measures.RMSE: float(np.sqrt(np.square(errors).mean())),
            measures.STOI: measure(voice, made, SPEECH_RATE_HZ, ["stoi"]).values.get("stoi", np.nan),
            measures.MCD: mel_cepstral_distortion_db(voice, made),
        }


def _title(name: str) -> str:
    return "Mean" if name == MEAN else name.upper()
