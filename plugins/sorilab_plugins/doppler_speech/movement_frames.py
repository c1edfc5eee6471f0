"""The frames of `best`: the mouth's echo without the clutter, and the skin's vibration, every 10 ms."""

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage

from sorilab.dsp.baseband import BASEBAND_RATE_HZ, HALF_BAND_HZ, Baseband, phasors
from sorilab.dsp.framing import frames
from sorilab.dsp.stft import Stft, power
from sorilab_plugins.doppler_speech.representation import Floats, Moments, Representation, steadied

HOP = BASEBAND_RATE_HZ // 100
MARGIN_FRAMES = 4
COMPRESSION = 0.3
MOUTHED_SHARE = 0.35
LEAST_REACH = 0.5  # of the training takes' mean; a mouth that hardly moves must not be blown up into speech

# The columns of a receiver's frame.
ECHO, SPEED, REACH, SIDEBANDS, VIBRATION = slice(0, 2), slice(2, 4), 4, slice(5, 16), slice(16, 37)
_SIDEBAND_BINS = np.arange(-5, 6)  # of 12.5 Hz
_VIBRATION_BINS, _NOISE_BINS = slice(5, 26), slice(32, 55)  # 78 to 390 Hz, and 500 to 850 Hz
_PHASE_FEATURES = 7


def _hann(size: int) -> Floats:
    window = np.hanning(size + 2)[1:-1]
    return np.asarray(window / window.sum(), np.float32)


_MIXING = _hann(2 * HOP) * phasors(-HALF_BAND_HZ / BASEBAND_RATE_HZ * np.arange(2 * HOP))
_CLUTTER = _hann(161)  # 0.8 s: slower than a syllable, quicker than the head's sway


def moving_echo(signal: Floats) -> Baseband:
    """The baseband at 200 Hz without what stands still, in units of the carrier and turned to its phase.

    That also takes out the channel's gain, the generator's level and phase, and the cables' delays.
    """
    band = frames(steadied(signal, 2 * HOP), 2 * HOP, HOP // 2)[4:-4] @ _MIXING
    clutter = ndimage.convolve1d(band, _CLUTTER, mode="nearest")
    level = np.abs(clutter) + 1e-12
    return np.asarray((band - clutter) * clutter.conj() / (level * level.mean()), np.complex64)


def _vibration(signal: Floats) -> Floats:
    """(frames, bins): the power at a voice's pitch on both sides of the carrier, over the noise."""
    framed = frames(steadied(signal, MARGIN_FRAMES * HOP), 256, HOP)[MARGIN_FRAMES:-MARGIN_FRAMES]
    # The squared window keeps the mouth's far stronger echo out of these bins.
    powers = power(fft.rfft(framed * (256 * _hann(256)) ** 2))
    folded = powers[:, 64:] + powers[:, 64::-1]
    over_noise: Floats = folded[:, _VIBRATION_BINS] / (np.median(folded[:, _NOISE_BINS]) + 1e-20)
    return over_noise


def _softened(products: Baseband) -> Baseband:
    """A product of two echoes, brought back to the size of one."""
    return np.asarray(products / np.sqrt(np.abs(products) + 1e-3), np.complex64)


class MovementFrames(Representation):
    span = 80
    two_way = True
    hop_s = 0.01
    shortest_s = 0.3
    bins = 257
    stft = Stft(512, 160, "hann")

    def _analysed(self, signal: Floats) -> NDArray[np.floating]:
        echo = moving_echo(signal)
        early, late = np.pad(echo, (0, len(echo) % 2), "edge").reshape(-1, 2).T
        middle, speed = (early + late) / 2, 5 * (late - early)
        # An RMS that weighs each moment by its power, so that pauses do not lower it.
        powers = power(echo).astype(np.float64)
        reach = np.full(len(middle), np.sqrt(powers @ powers / (powers.sum() + 1e-30)) + 1e-9)
        sidebands = np.abs(fft.fft(frames(echo, 16, 2) * _hann(16))[:, _SIDEBAND_BINS])
        return np.column_stack(
            [middle.real, middle.imag, speed.real, speed.imag, reach, sidebands, _vibration(signal)]
        )

    def input_count(self, receivers: int) -> int:
        return receivers * (2 * _PHASE_FEATURES + len(_SIDEBAND_BINS)) + VIBRATION.stop - VIBRATION.start

    def inputs(self, analysed: Floats, moments: Moments, rng: np.random.Generator | None = None) -> Floats:
        """Each take is scaled by how far its own echo swings.

        A head that sits 2 mm further back turns the echo by half a circle. So most of the phase features
        are products in which that cancels, and training turns the rest at random.
        """
        batch, count, receivers, _ = analysed.shape
        gains = 1 / np.maximum(analysed[..., REACH], LEAST_REACH * moments.mean[:, REACH])
        vibration, turns = analysed[..., VIBRATION].mean(axis=2), np.zeros(1)
        if rng:
            gains *= rng.lognormal(0, 0.12, (batch, 1, receivers))
            turns = rng.random((batch, 1, 1)) + rng.normal(0, 0.04, (batch, 1, receivers))
            # A mouth that makes no sound has no vibration, and the model must speak for it all the same.
            vibration *= rng.lognormal(0, 1, (batch, 1, 1)) * (rng.random((batch, 1, 1)) > MOUTHED_SHARE)
        turning = gains * phasors(turns)
        echo, speed = (analysed[..., part].view(np.complex64)[..., 0] * turning for part in (ECHO, SPEED))
        before, after = ((np.arange(count) + shift).clip(0, count - 1) for shift in (-2, 2))
        pairs = [(speed, echo), *((one[:, after], one[:, before]) for one in (echo, speed))]
        pairs += [(one, np.roll(one, 1, axis=2)) for one in (echo, speed)]
        phases = np.dstack([echo, speed, *(_softened(first * second.conj()) for first, second in pairs)])
        sidebands = np.log1p(100 * analysed[..., SIDEBANDS] * gains[..., None]) / 1.5 - 1
        voicing = np.log(np.maximum(vibration / 8, 1)) / 3
        return np.dstack([2 * phases.view(np.float32), sidebands.reshape(batch, count, -1), voicing])

    def targets(self, voice: Floats) -> Floats:
        return np.asarray(np.abs(self.stft.forward(voice)) ** COMPRESSION, np.float32)

    def magnitudes(self, targets: Floats) -> Floats:
        expanded: Floats = targets.clip(0) ** (1 / COMPRESSION)
        return expanded
