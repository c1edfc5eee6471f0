"""From sound to the evidence for speech in each frame, and from a speech probability back to sound."""

import numpy as np
from numpy.typing import NDArray

from sorilab.dsp.stft import power
from sorilab.labelling.tiers import FRAMES_PER_S
from sorilab.training.data import Sound
from sorilab_plugins.soft_decision import look_ahead, segsd
from sorilab_plugins.soft_decision.channels import DECIDING_CHANNELS, Estimate, Grid, layout
from sorilab_plugins.soft_decision.gains import gaussian_presence
from sorilab_plugins.soft_decision.settings import SoftDecisionSettings
from sorilab_plugins.soft_decision.smoothing import smoothed

Presence = NDArray[np.float32]  # the chance of speech in each of an analysis's frames

# Against the sound's peak sample. It keeps every ratio finite, and makes an empty band no evidence.
POWER_FLOOR = 1e-10
CONTEXT_MEMORY = 0.85
# Near this size of log Λ, compression turns from linear to logarithmic.
LINEAR_LOG_RATIO = 0.1


class Analysis:
    """One sound's spectra and what the tracker makes of them. No result depends on the sound's level.

    Frames of digital silence are left out, as a tracker would take them for the noise.
    """

    def __init__(self, sound: Sound, settings: SoftDecisionSettings) -> None:
        self._sound = sound
        self._settings = settings
        self._layout = layout(sound.rate_hz, settings.band_hz)
        self._peak = np.abs(sound.samples).max(initial=0) or np.float32(1)
        self._spectra = self._layout.stft.forward(sound.samples / self._peak)
        bin_power = power(self._spectra)
        sounding = bin_power.any(axis=1)
        self._sounding = slice(None) if sounding.all() else sounding
        bin_power = bin_power[self._sounding]
        bin_power += POWER_FLOOR
        tracker = look_ahead if settings.look_ahead else segsd
        self._estimate = (
            tracker.estimate(bin_power, self._layout, settings)
            if len(bin_power)
            else Estimate(bin_power @ self._layout.pooling, bin_power)
        )

    def gaussian_presence(self) -> Presence:
        return gaussian_presence(self._estimate.log_ratios, self._settings.prior_odds)

    def features(self) -> Grid:
        """The SVM's input: 16 compressed log Λ, and with look-ahead, their means over nearby frames.

        Channels above the sound's Nyquist frequency are zero, which is no evidence either way.
        """
        log_ratios = self._estimate.log_ratios[:, :DECIDING_CHANNELS]
        compressed = np.zeros((len(log_ratios), DECIDING_CHANNELS), np.float32)
        # Twice, or the differences among loud frames, which are all plainly speech, would fill the kernel.
        compressed[:, : log_ratios.shape[1]] = np.arcsinh(np.arcsinh(log_ratios / LINEAR_LOG_RATIO))
        if not self._settings.look_ahead:
            return compressed
        return np.hstack([compressed, smoothed(compressed, CONTEXT_MEMORY)])

    def on_label_grid(self, values: NDArray[np.float32]) -> NDArray[np.float32]:
        """Rows of this analysis as one for each 10 ms of the sound, with zeros for digital silence."""
        whole = np.zeros((len(self._spectra), *values.shape[1:]), np.float32)
        whole[self._sounding] = values
        # At 22,050 Hz and the like, the hop is not quite 10 ms.
        hops_a_frame = self._sound.rate_hz / FRAMES_PER_S / self._layout.stft.hop_samples
        nearest = ((np.arange(self._sound.frames) + 0.5) * hops_a_frame).astype(int)
        return whole.take(nearest, axis=0, mode="clip")

    def cleaned(self, presence: Presence) -> Sound:
        """X̂ = P(speech) G Y, with both factors under one floor. It uses the spectra up, so call it once."""
        least = self._settings.probability_floor
        gains = self._estimate.gains
        gains *= (least + (1 - least) * presence)[:, None]
        np.maximum(gains, 10 ** (self._settings.floor_db / 20), out=gains)
        self._spectra[self._sounding] *= gains
        samples = self._layout.stft.inverse(self._spectra, len(self._sound.samples))
        samples *= self._peak
        return Sound(samples, self._sound.rate_hz)
