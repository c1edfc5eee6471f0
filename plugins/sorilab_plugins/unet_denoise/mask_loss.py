"""What the masking network is trained to lower: four distances between restored and clean sound.

Two of them follow the hearing models behind PESQ and STOI, so those measures favour this network over
one that was not trained so. The other two hold the spectrum and the waveform, which those models forgive.
All take speech whose active level is one.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from sorilab_plugins.unet_denoise.spectra import FREQUENCIES_HZ, HOP_SAMPLES, WINDOW_SAMPLES, powers

COMPRESSION = 0.3
PHASE_SHARE = 0.3
SYLLABLE_FRAMES = 20
ENVELOPE_FRAMES = 24
HEARING_BANDS = 49
LISTENING_POWER = 3.5e9
"""The power in 350 to 3,250 Hz of speech at a usual listening level, on the scale of `THRESHOLD_DB`."""
THRESHOLD_DB = {16: 77, 95: 37, 190: 20, 350: 7, 500: 1, 1000: -3, 3000: -6, 8000: -3}

WEIGHTS = {"spectrum": 20.0, "waveform": 0.05, "disturbance": 0.8, "envelopes": 6.0}


class MaskLoss(nn.Module):
    window: Tensor
    bark_bands: Tensor
    widths_bark: Tensor
    thresholds: Tensor
    exponents: Tensor
    speech_band: Tensor
    third_octaves: Tensor

    def __init__(self) -> None:
        super().__init__()
        hz = FREQUENCIES_HZ
        edges_bark = 6.5 * np.arcsinh(np.r_[hz - hz[1] / 2, hz[-1]] / 650)
        steps = np.arange(HEARING_BANDS)
        band = np.searchsorted(0.31 * steps + 0.00235 * steps**2, edges_bark[1:])
        members = (band[:, None] == np.unique(band)).astype(float)
        widths_bark = np.diff(edges_bark) @ members
        centres_hz = hz @ members / members.sum(0)
        high_pass = hz**4 / (hz**4 + 100.0**4)
        tables = {
            "window": np.hanning(WINDOW_SAMPLES + 1)[:-1] / np.sqrt(3 * WINDOW_SAMPLES / 8),
            "bark_bands": members * high_pass[:, None] * 0.32 / widths_bark,
            "widths_bark": widths_bark,
            "thresholds": 10 ** (np.interp(centres_hz, [*THRESHOLD_DB], [*THRESHOLD_DB.values()]) / 10),
            "exponents": 0.23 * np.clip(6 / (widths_bark.cumsum() - widths_bark / 2 + 2), 1, 2) ** 0.15,
            "speech_band": (hz > 350) & (hz < 3250),
            "third_octaves": np.round(3 * np.log2(np.maximum(hz, 1) / 150))[:, None] == np.arange(15),
        }
        for name, table in tables.items():
            self.register_buffer(name, torch.tensor(table, dtype=torch.float32), persistent=False)

    def forward(self, restored: Tensor, clean: Tensor) -> Tensor:
        """The loss of (batch, samples)."""
        spectra, target = self.spectra(restored), self.spectra(clean)
        power, target_power = powers(spectra) + 1e-7, powers(target) + 1e-7
        error = (restored - clean).square().mean(1)
        return (
            WEIGHTS["spectrum"] * _compressed_distance(spectra, target, power, target_power)
            + WEIGHTS["waveform"] * 10 * (1 + 1e4 * error).log10().mean()
            + WEIGHTS["disturbance"] * self.disturbance(power, target_power).mean()
            + WEIGHTS["envelopes"] * self.envelope_mismatch(power, target_power)
        )

    def spectra(self, sounds: Tensor) -> Tensor:
        """Analysed afresh, since masked spectra need not be those of any sound."""
        spectra: Tensor = torch.fft.rfft(sounds.unfold(1, WINDOW_SAMPLES, HOP_SAMPLES) * self.window)
        return spectra

    def disturbance(self, power: Tensor, target_power: Tensor) -> Tensor:
        """(batch,) audible difference in loudness, after ITU-T P.862: added sound annoys more than lost."""
        # The least level keeps a stretch with little or no speech from being heard turned right up.
        level = (target_power @ self.speech_band).mean(1).clamp(min=30)[:, None, None]
        heard, target = (p @ self.bark_bands * (LISTENING_POWER / level) for p in (power, target_power))
        colour = (heard.mean(1, keepdim=True) + 1e3) / (target.mean(1, keepdim=True) + 1e3)
        target = target * colour.detach().clamp(0.5, 2)
        target_total = target.sum(-1, keepdim=True)
        gain = (target_total + 5e3) / (heard.sum(-1, keepdim=True) + 5e3)
        heard = heard * (0.8 * gain + 0.2 * torch.cat([gain[:, :1], gain[:, :-1]], 1)).clamp(3e-4, 5)
        loudness, target_loudness = self._loudness(heard), self._loudness(target)
        masked = 0.25 * torch.minimum(loudness, target_loudness)
        audible = ((loudness - target_loudness).abs() - masked).relu() * self.widths_bark
        added = ((heard + 50) / (target + 50)) ** 1.2
        added = added.clamp(max=12) * (added - 2.5).clamp(0, 1)
        quietness = ((target_total[..., 0] + 1e5) / 1e7) ** -0.04
        either_way = (audible.square().sum(-1) * self.widths_bark.sum() + 1e-4).sqrt()
        return 0.1 * _over_time(either_way * quietness) + 0.0309 * _over_time(
            (audible * added).sum(-1) * quietness
        )

    def envelope_mismatch(self, power: Tensor, target_power: Tensor) -> Tensor:
        """One less the correlation of third-octave envelopes over 384 ms, where there is speech."""
        envelopes, target = (
            (p @ self.third_octaves).sqrt().unfold(1, ENVELOPE_FRAMES, ENVELOPE_FRAMES // 4)
            for p in (power, target_power)
        )
        speaking = (target.square().mean((2, 3)) > 0.1).float()
        envelopes, target = (e - e.mean(-1, keepdim=True) for e in (envelopes, target))
        spread = ((envelopes.square().sum(-1) + 1e-3) * (target.square().sum(-1) + 1e-3)).sqrt()
        correlation = ((envelopes * target).sum(-1) + 1e-3) / spread
        return ((1 - correlation.mean(-1)) * speaking).sum() / (speaking.sum() + 1)

    def _loudness(self, density: Tensor) -> Tensor:
        """Zwicker's law, in sones a Bark."""
        above = (density + self.thresholds) ** self.exponents - (2 * self.thresholds) ** self.exponents
        return 0.1866 * above.relu()


def _compressed_distance(spectra: Tensor, target: Tensor, power: Tensor, target_power: Tensor) -> Tensor:
    """The squared distance of spectra whose magnitudes are compressed, counting phase in part."""
    size, target_size = ((COMPRESSION / 2 * p.log()).exp() for p in (power, target_power))
    cosine = (spectra.real * target.real + spectra.imag * target.imag) * (power * target_power).rsqrt()
    return ((size - target_size).square() + 2 * PHASE_SHARE * size * target_size * (1 - cosine)).mean()


def _over_time(frames: Tensor) -> Tensor:
    """(batch,) of (batch, frames), in which a syllable counts about as its worst frames do."""
    # The cap leaks, so that the worst frames still have a gradient.
    capped = frames - 0.9 * (frames - 45).relu()
    syllables = functional.avg_pool1d(capped**6, SYLLABLE_FRAMES, SYLLABLE_FRAMES // 2) + 1e-6
    return (syllables ** (1 / 3)).mean(1).sqrt()
