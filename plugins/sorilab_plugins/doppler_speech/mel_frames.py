"""The paper's frames: 16 mel bands of each receiver, and 128 magnitudes of speech, every 100 ms."""

import numpy as np
from numpy.typing import NDArray

from sorilab.dsp.baseband import BASEBAND_RATE_HZ
from sorilab.dsp.mel import mel_bands
from sorilab.dsp.stft import Stft, power
from sorilab_plugins.doppler_speech.representation import Floats, Moments, Representation, steadied

BANDS = 16
DOPPLER_STFT = Stft(BASEBAND_RATE_HZ // 5, BASEBAND_RATE_HZ // 10, "rectangular")
SPECTRA_A_HOP = 20
_WEIGHTS = mel_bands(DOPPLER_STFT.frequencies_hz(BASEBAND_RATE_HZ), BANDS)


class MelFrames(Representation):
    span = 5
    two_way = False
    hop_s = 0.1
    shortest_s = 0.6
    bins = 128
    stft = Stft(256, 80, "hann")

    def _analysed(self, signal: Floats) -> NDArray[np.floating]:
        spectra = DOPPLER_STFT.forward(steadied(signal, 2 * DOPPLER_STFT.hop_samples))[2:-2]
        bands: Floats = np.log(np.abs(spectra) @ _WEIGHTS + 1e-12)
        return bands

    def input_count(self, receivers: int) -> int:
        return BANDS * receivers

    def inputs(self, analysed: Floats, moments: Moments, rng: np.random.Generator | None = None) -> Floats:
        return moments.standardised(analysed).reshape(*analysed.shape[:2], -1)

    def targets(self, voice: Floats) -> Floats:
        """Each bin's RMS over the hop, without the bin at 0 Hz."""
        powers = power(self.stft.forward(voice))[:, 1:]
        starts = np.arange(0, len(powers), SPECTRA_A_HOP)
        counts = np.diff(starts, append=len(powers)).astype(np.float32)
        magnitudes: Floats = np.sqrt(np.add.reduceat(powers, starts) / counts[:, None])
        return magnitudes

    def magnitudes(self, targets: Floats) -> Floats:
        """Straight lines from each hop's middle to the next."""
        places = ((np.arange(len(targets) * SPECTRA_A_HOP) + 0.5) / SPECTRA_A_HOP - 0.5).clip(0)
        before, along = places.astype(int), (places % 1).astype(np.float32)[:, None]
        known = np.pad(np.vstack([targets, targets[-1:]]).clip(0), ((0, 0), (1, 0)))
        between: Floats = known[before] * (1 - along) + known[before + 1] * along
        return between
