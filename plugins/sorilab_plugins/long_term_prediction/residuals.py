"""The paper's figure of one example: speech, its LPC residual, and what long-term prediction leaves."""

import numpy as np

from sorilab.training.contract import Curve, Figure
from sorilab.training.data import Samples
from sorilab_plugins.long_term_prediction.codebook import Codebook
from sorilab_plugins.long_term_prediction.front_end import PAST_SAMPLES, QUIETEST, Analysis
from sorilab_plugins.long_term_prediction.settings import FRAME_SAMPLES, RATE_HZ

SHOWN_FRAMES = 3


def residual_figure(codebook: Codebook, samples: Samples) -> Figure:
    """The three loudest voiced frames in a row of 8 kHz sound, whatever its gain."""
    analysis = Analysis.of(samples, codebook.settings)
    voiced = analysis.voiced()
    if not voiced.any():
        return Figure("This clip has no voiced frame", "Time (s)", "Amplitude")
    frames = analysis.frames(voiced)
    residual = analysis.windows[:, PAST_SAMPLES:]
    final = residual.copy()
    final[voiced] -= codebook.predictions(frames, codebook.choose(frames))
    loudness = voiced * np.log1p(np.abs(residual).mean(axis=1) / QUIETEST)
    start = FRAME_SAMPLES * int(np.convolve(loudness, np.ones(SHOWN_FRAMES), "valid").argmax())
    shown = np.arange(start, min(start + SHOWN_FRAMES * FRAME_SAMPLES, len(samples)))
    speech, before, after = samples[shown], residual.ravel()[shown], final.ravel()[shown]
    # Both residuals share one scale, so that what the predictor took away can be seen.
    speech_peak, peak = (max(float(np.abs(one).max()), QUIETEST) for one in (speech, before))
    times_s = shown / RATE_HZ
    stacked = [
        Curve("Speech", times_s, speech / speech_peak + 4),
        Curve("LPC residual", times_s, before / peak + 2),
        Curve("Final residual", times_s, after / peak),
    ]
    return Figure("Speech and its residuals", "Time (s)", "Amplitude (stacked)", stacked)
