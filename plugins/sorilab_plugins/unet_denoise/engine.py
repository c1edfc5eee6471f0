"""Training a noise remover, and applying it to sound of any rate."""

import time
from collections.abc import Mapping, Sequence

import numpy as np
import torch

from sorilab.dsp.resampling import resample
from sorilab.dsp.stft import power
from sorilab.training.arithmetic import best_device, quick_arithmetic
from sorilab.training.contract import Arrays, Engine, Figure, Output, Run, Trained
from sorilab.training.data import Data, Example, Samples, Sound
from sorilab.training.measures import measure
from sorilab.training.shipped import shipped_weights
from sorilab.training.tensors import load_weights, seeded
from sorilab_plugins.unet_denoise import figures
from sorilab_plugins.unet_denoise.mask_network import BLOCK_FRAMES, MaskNetwork
from sorilab_plugins.unet_denoise.mixtures import PATCH_SAMPLES, Batch
from sorilab_plugins.unet_denoise.network import Network
from sorilab_plugins.unet_denoise.paper_network import PaperNetwork
from sorilab_plugins.unet_denoise.settings import BUILT_IN, DenoiseSettings
from sorilab_plugins.unet_denoise.spectra import FREQUENCIES_HZ, HOP_SAMPLES, RATE_HZ, STFT
from sorilab_plugins.unet_denoise.training import Training

TOP_BAND = (FREQUENCIES_HZ > 6000) & (FREQUENCIES_HZ < 7400)


def new_network(settings: DenoiseSettings, seed: int = 0) -> Network:
    with seeded(seed):
        network = MaskNetwork(settings.cutoff_hz) if settings.network == "mask" else PaperNetwork(settings)
    return network.to(best_device())


class Denoiser(Engine[DenoiseSettings]):
    def __init__(self, settings: DenoiseSettings, weights: Arrays) -> None:
        super().__init__(settings, weights)
        self._network = new_network(settings)
        load_weights(self._network, weights)

    @classmethod
    def train(cls, settings: DenoiseSettings, data: Data, run: Run) -> Trained:
        network = new_network(settings, run.seed)
        if run.start_from or settings.from_built_in:
            load_weights(network, run.start_from or shipped_weights(BUILT_IN))
        spectra = figures.average_spectra(data.train, settings.cutoff_hz)
        training = Training(network, settings, data, run)
        training.finish()
        best = training.best
        scores = {
            "validation_loss": best.validation_loss,
            "validation_snr_db": best.snr_db,
            "validation_rmse": best.rmse,
        }
        plots = [spectra, *figures.by_epoch(training.history, settings.epoch_steps)]
        return Trained(training.best_weights, scores, plots)

    @classmethod
    def training_s(cls, settings: DenoiseSettings, speech_s: float) -> float:
        """From the second of two trial updates, since the first also prepares the kernels."""
        network = new_network(settings)
        sounds = np.random.default_rng(0).standard_normal((2, settings.patches, PATCH_SAMPLES), np.float32)
        for _ in range(2):
            started_s = time.perf_counter()
            network.loss(Batch(*sounds)).backward()
        return (time.perf_counter() - started_s) * settings.epochs * settings.epoch_steps

    def apply(self, sound: Sound) -> Output:
        """Keeps the rate. What lies above the network's 8 kHz is turned down as much as 6 to 7.4 kHz is."""
        peak = float(np.abs(sound.samples).max(initial=0))
        if not peak:
            return Output(audio=sound)
        samples = sound.samples / peak
        # The padding keeps a sound of a few samples from vanishing at the lower rate.
        noisy = resample(np.pad(samples, (0, sound.rate_hz // RATE_HZ)), sound.rate_hz, RATE_HZ)
        # The networks pool frames, and a last group filled with silence would pass for a drop in the noise.
        noisy = np.pad(noisy, (0, -len(noisy) % (BLOCK_FRAMES * HOP_SAMPLES)), "reflect")
        with torch.inference_mode(), quick_arithmetic():
            kept = self._network(self._network.spectra(noisy[None]))[0].cpu().numpy()

        def like_input(narrow: Samples) -> Samples:
            return resample(np.pad(narrow, (0, 8)), RATE_HZ, sound.rate_hz)[: len(samples)]

        restored = like_input(STFT.inverse(kept, len(noisy)))
        if sound.rate_hz > RATE_HZ:
            after, before = (power(spectra[:, TOP_BAND]).sum(1) for spectra in (kept, STFT.forward(noisy)))
            centres = (np.arange(len(after)) + 0.5) * HOP_SAMPLES * sound.rate_hz / RATE_HZ
            gains = np.interp(np.arange(len(samples)), centres, np.sqrt(after / (before + 1e-20)).clip(0, 1))
            restored += gains * (samples - like_input(noisy))
        return Output(audio=Sound(restored * peak, sound.rate_hz))

    def measure(self, example: Example, output: Output) -> Mapping[str, float]:
        """The paper's "SNR" as far as it can be read: how little was taken from the mixture."""
        assert output.audio is not None
        scores = measure(example.given.samples, output.audio.samples, example.given.rate_hz, ["snr_db"])
        return {f"paper_{key}": value for key, value in scores.values.items()}

    def explain(self, example: Example) -> Sequence[Figure]:
        restored = self.apply(example.given).audio
        assert restored is not None
        sounds = {"Clean": example.clean, "Noisy": example.given, "Restored": restored}
        return [
            draw(name, sound)
            for draw in (figures.waveform, figures.mel_picture)
            for name, sound in sounds.items()
        ]
