"""A trained Doppler model: its speech, and its scores."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import torch

from sorilab.training.contract import Arrays, Curve, Engine, Figure, Output, Run, Trained, part_of
from sorilab.training.data import Clip, Data, Example, Sound
from sorilab.training.measures import MEASURES, measure
from sorilab.training.pieces import fitted
from sorilab.training.tensors import load_weights
from sorilab_plugins.doppler_speech import learning, timing
from sorilab_plugins.doppler_speech.distortion import mel_cepstral_distortion_db
from sorilab_plugins.doppler_speech.material import holds_speech, levelled
from sorilab_plugins.doppler_speech.measures import (
    GROUPS,
    MCD,
    NEW_SESSION,
    NEW_SUBJECT,
    RMSE,
    SAME_SESSION,
    SECOND,
    STOI,
)
from sorilab_plugins.doppler_speech.networks import new_network
from sorilab_plugins.doppler_speech.phase import with_phase
from sorilab_plugins.doppler_speech.receivers import carrier_problems, layout_advice, receivers_in
from sorilab_plugins.doppler_speech.representation import SPEECH_RATE_HZ, Floats
from sorilab_plugins.doppler_speech.scales import Scales, session_key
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
        return timing.training_s(settings, speech_s)

    def output_rate_hz(self, input_rate_hz: int) -> int:
        return SPEECH_RATE_HZ

    def apply(self, sound: Sound) -> Output:
        """Takes the receivers as recorded or demodulated, with or without the microphone beside them."""
        return self._output(self._names[0], sound)

    def named_outputs(self, example: Example) -> Mapping[str, Output]:
        return {_title(name): self._output(name, example.given) for name in self._names}

    def measure(self, example: Example, output: Output) -> Mapping[str, float]:
        outputs = [output, *(self._output(name, example.given) for name in self._names[1:])]
        voice, scores = _voice(example), {}
        for prefix, one in zip(self._prefixes(example.clip), outputs, strict=False):
            assert one.audio is not None
            assert one.features is not None
            made = fitted(one.audio, Sound(voice, SPEECH_RATE_HZ), SPEECH_RATE_HZ)
            scores[prefix + RMSE] = self._rmse(voice, one.features)
            scores[prefix + STOI] = measure(voice, made, SPEECH_RATE_HZ, ["stoi"]).values.get("stoi", np.nan)
            scores[prefix + MCD] = mel_cepstral_distortion_db(voice, made)
        return scores if holds_speech(voice) else dict.fromkeys(scores, np.nan)

    def measure_directly(self, example: Example, keys: Collection[str]) -> Mapping[str, float] | None:
        """The paper's score needs no phase, whose rebuilding would take half of a quick study's time."""
        if any(key in MEASURES or key.endswith((STOI, MCD)) for key in keys):
            return None
        voice = _voice(example)
        return {
            prefix + RMSE: self._rmse(voice, self._spectra(name, example.given))
            if holds_speech(voice)
            else np.nan
            for prefix, name in zip(self._prefixes(example.clip), self._names, strict=False)
        }

    def explain(self, example: Example) -> Sequence[Figure]:
        """Whether the networks find the harmonics of a vowel, and when they are wrong."""
        representation, standardised = self._representation, self._scales.speech.standardised
        true = representation.targets(_voice(example))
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
            Figure(
                f"Error, {GROUPS[self._prefixes(example.clip)[0]]}", "Time (s)", "Normalised RMSE", errors
            ),
        ]

    def _output(self, name: str, sound: Sound) -> Output:
        spectra = self._spectra(name, sound)
        length = round(len(sound.samples) * SPEECH_RATE_HZ / sound.rate_hz)
        samples = with_phase(self._representation.magnitudes(spectra), self._representation.stft, length)
        return Output(audio=Sound(samples, SPEECH_RATE_HZ), features=spectra)

    @torch.inference_mode()
    def _spectra(self, name: str, sound: Sound) -> Floats:
        """The (frames, bins) of speech that a network predicts."""
        signals = receivers_in(sound, self.weights["layout"])
        analysed = self._representation.analysed(signals)
        for column, problem in carrier_problems(signals).items():
            if column in self._scales.columns:
                raise SorilabError(f"{problem} {layout_advice(self.weights['layout'])}")
        if name == MEAN:
            return np.tile(self._scales.speech.mean, (len(analysed), 1))
        earlier = np.arange(1 - self._representation.span, 1) + np.arange(len(analysed))[:, None]
        examples = analysed[None] if self._representation.two_way else analysed[earlier.clip(0)]
        spectra = self._networks[name](self._scales.inputs(examples)).flatten(0, 1)
        return self._scales.speech.restored(spectra.cpu().numpy())

    def _prefixes(self, clip: Clip) -> tuple[str, str]:
        """How the keys of the first and the second network's scores begin, for this take."""
        met = self.weights["sessions"].tolist()
        known = any(one.startswith(f"{clip.speaker}/") for one in met)
        group = SAME_SESSION if session_key(clip) in met else NEW_SESSION if known else NEW_SUBJECT
        return group, SECOND + group

    def _rmse(self, voice: Floats, spectra: Floats) -> float:
        true = self._representation.targets(voice)[: len(spectra)]
        return float(np.sqrt(np.square((spectra[: len(true)] - true) / self._scales.speech.deviation).mean()))


def _voice(example: Example) -> Floats:
    return levelled(example.clean.at(SPEECH_RATE_HZ))


def _title(name: str) -> str:
    return "Mean" if name == MEAN else name.upper()
