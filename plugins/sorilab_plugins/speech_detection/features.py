"""What the refiner sees of a stretch of sound. Nothing here depends on how loud it was recorded."""

from typing import NamedTuple

import numpy as np

from sorilab.dsp.framing import frames
from sorilab.dsp.mel import mel_bands
from sorilab.dsp.stft import Stft, power
from sorilab_plugins.speech_detection import silero
from sorilab_plugins.speech_detection.silero import Floats, Weights

RATE_HZ = 16_000
FRAME_SAMPLES = 160
STEP_FRAMES = 3
"""Silero is stepped every 30 ms instead of its usual 32, so that its steps lie on the label grid."""
BANDS = 40
BAND_FEATURES = 2 * BANDS
STATE_FEATURES = 2 * 128 + 1

_STFT = Stft(400, FRAME_SAMPLES, "hann")
_MEL = mel_bands(_STFT.frequencies_hz(RATE_HZ), BANDS, 60.0, 7600.0)
_LOUD_POWER = 8.0
"""The mean band power that the loud frames are scaled to, about that of speech at -22 dBov."""
_LEAST_POWER = 1e-6
"""Sound whose loud frames are weaker than this is not amplified further."""


class Features(NamedTuple):
    """Two views of the same sound, padded to whole steps."""

    bands: Floats
    """(frames, 80): each mel band's level against the loud frames, then against its own noise floor."""
    states: Floats
    """(frames / 3, 257): Silero's encoding and recurrent state, and last a quarter of its logit."""

    def with_context(self, steps: int) -> "Features":
        """Mirrored at both ends, so that the first and last frames have something to either side."""
        return Features(
            np.pad(self.bands, ((steps * STEP_FRAMES,) * 2, (0, 0)), mode="symmetric"),
            np.pad(self.states, ((steps, steps), (0, 0)), mode="symmetric"),
        )


def describe(samples: Floats, weights: Weights) -> Features:
    """The features of (samples,) at 16 kHz. Levels are judged over all of it, so keep it near 10 s."""
    step_samples = STEP_FRAMES * FRAME_SAMPLES
    sound = np.pad(samples - samples.mean(), (0, -len(samples) % step_samples), mode="symmetric")
    bands = power(_STFT.forward(sound)) @ _MEL
    loudness = bands.mean(axis=1)
    # A single word in a long silence never reaches the percentile, so the peak has a say too.
    gain = _LOUD_POWER / max(np.percentile(loudness, 95), loudness.max() / 20, _LEAST_POWER)
    bels = np.log10(bands * np.float32(gain) + 1e-6)
    excess = bels - np.percentile(bels, 10, axis=0).astype(np.float32)

    chunks = frames(sound * np.float32(np.sqrt(gain)), silero.CHUNK_SAMPLES, step_samples)
    heard = silero.listen(chunks, weights)
    return Features(
        np.hstack([bels / 2 + 0.75, excess / 2 - 0.5]),
        np.hstack([np.log1p(heard.encoded), heard.states, heard.logits[:, None] / 4]),
    )
