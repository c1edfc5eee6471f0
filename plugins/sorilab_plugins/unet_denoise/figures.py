"""The paper's plots, as plain data."""

from collections.abc import Sequence

import numpy as np

from sorilab.dsp.framing import frames
from sorilab.dsp.mel import mel, mel_bands
from sorilab.dsp.stft import Stft, power
from sorilab.training.contract import Curve, Figure, Picture
from sorilab.training.data import Samples, Side, Sound
from sorilab.training.waveforms import waveform_curve
from sorilab_plugins.unet_denoise.settings import NO_CUTOFF_HZ
from sorilab_plugins.unet_denoise.spectra import RATE_HZ
from sorilab_plugins.unet_denoise.training import Epoch

DISPLAY = Stft(512, 128, "hann")
AVERAGED_CLIPS = 60
PEAK_S = 0.1
MEL_BANDS = 80
MEL_RANGE_DB = (-100.0, -30.0)


def average_spectra(side: Side, cutoff_hz: int) -> Figure:
    """Speech and noise at the same level, which shows what the first step gains and what it costs."""
    rng = np.random.default_rng(0)
    clips = [side.speech[i] for i in rng.permutation(len(side.speech))[:AVERAGED_CLIPS]]
    noises = [side.noises[i] for i in rng.permutation(len(side.noises))[:AVERAGED_CLIPS]]
    hz = DISPLAY.frequencies_hz(RATE_HZ)
    curves = [
        Curve("Speech", hz, _mean_spectrum_db([clip.voice(RATE_HZ) for clip in clips])),
        Curve(
            "Noise",
            hz,
            _mean_spectrum_db([side.noise_for(clips[0], n, 4 * RATE_HZ, RATE_HZ, rng) for n in noises]),
        ),
    ]
    if cutoff_hz < NO_CUTOFF_HZ:
        span_db = np.array([min(curve.y.min() for curve in curves), max(curve.y.max() for curve in curves)])
        curves.append(Curve(f"Cut-off, {cutoff_hz:,} Hz", np.full(2, float(cutoff_hz)), span_db))
    return Figure("Average spectra of speech and noise", "Frequency (Hz)", "Power (dB)", curves)


def by_epoch(history: Sequence[Epoch], epoch_steps: int) -> list[Figure]:
    steps, training, validation, snr_db, rmse = np.array(history).T
    epochs = steps / epoch_steps
    losses = [Curve("Training", epochs[1:], training[1:]), Curve("Validation", epochs[1:], validation[1:])]
    return [
        Figure("Loss by epoch", "Epoch", "Loss", losses),
        Figure("SNR by epoch", "Epoch", "SNR (dB)", [Curve("Validation", epochs, snr_db)]),
        Figure("RMSE by epoch", "Epoch", "RMSE", [Curve("Validation", epochs, rmse)]),
    ]


def mean_peak(sound: Sound) -> float:
    """The mean of the largest magnitude in each 100 ms."""
    size = round(PEAK_S * sound.rate_hz)
    return float(np.abs(frames(sound.samples, size, size)).max(axis=1).mean())


def waveform(name: str, sound: Sound) -> Figure:
    samples, peak = waveform_curve(name, sound), mean_peak(sound)
    curves = [samples, Curve(f"Mean peak, {peak:.3f}", samples.x[[0, -1]], np.full(2, peak))]
    return Figure(f"{name} waveform", "Time (s)", "Amplitude", curves)


def mel_picture(name: str, sound: Sound) -> Figure:
    """Held to one range of levels, so that the same colour means the same level in every picture."""
    bands = power(DISPLAY.forward(sound.at(RATE_HZ))) @ mel_bands(DISPLAY.frequencies_hz(RATE_HZ), MEL_BANDS)
    levels_db = np.clip(10 * np.log10(bands / DISPLAY.window.sum() ** 2 + 1e-20), *MEL_RANGE_DB)
    picture = Picture(levels_db, len(sound.samples) / sound.rate_hz, float(mel(RATE_HZ / 2)))
    return Figure(f"{name} mel spectrogram", "Time (s)", "Pitch (mel)", picture=picture)


def _mean_spectrum_db(sounds: Sequence[Samples]) -> Samples:
    spectra = [power(DISPLAY.forward(sound)).mean(axis=0) for sound in sounds if sound.any()]
    return np.asarray(10 * np.log10(np.mean([s / s.sum() for s in spectra], axis=0) + 1e-6), np.float32)
