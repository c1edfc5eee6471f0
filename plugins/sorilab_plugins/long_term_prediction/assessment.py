"""A trained codebook's scores and figures: its gain, its ceiling, its sensitivity and how well it codes."""

import math

import numpy as np

from sorilab.dsp.levels import decibels
from sorilab.dsp.lpc import Floats
from sorilab.progress import Progress
from sorilab.training.contract import Curve, Figure
from sorilab.training.data import Data, Samples, Side
from sorilab.training.measures import measure
from sorilab_plugins.long_term_prediction.codebook import Codebook, gains_db
from sorilab_plugins.long_term_prediction.coder import Coder, Encoded, Plan
from sorilab_plugins.long_term_prediction.front_end import Frames
from sorilab_plugins.long_term_prediction.learning import GAIN, SIDES
from sorilab_plugins.long_term_prediction.settings import RATE_HZ

SCORED_FRAMES, CEILING_FRAMES = 10_000, 1000
CODED_S, CODED_EACH_S = 24, 2
PLOTTED_BITS = (1, 2, 3, 4)
PLOTTED_SHARE = 0.5
LEAST_SENSITIVITY_DB = -30


def coded_snr_db(samples: Samples, encoded: Encoded) -> float:
    """The workbench's segmental SNR, against the 8 kHz sound that the encoder was given."""
    key = "segmental_snr_db"
    return measure(samples, encoded.sound.samples, RATE_HZ, [key]).values.get(key, math.nan)


def assessed(
    codebook: Codebook, frames: tuple[Frames, Frames], data: Data, history: Floats, progress: Progress
) -> tuple[dict[str, float], list[Figure]]:
    settings = codebook.settings
    progress(0, "Scoring")
    gains = [gains_db(codebook.choose(_thinned(side, SCORED_FRAMES)).left).mean() for side in frames]
    progress(0.2, "Fitting a predictor to each frame")
    sample = _thinned(frames[1], CEILING_FRAMES)
    choice = codebook.choose(sample)
    ceiling = codebook.ceiling(codebook.all_summarised(sample._replace(lags=choice.lags)), choice.cells)
    bounds = codebook.bounds()
    measured = codebook.measured_sensitivities(sample, choice, np.random.default_rng(0))
    progress(0.3, "Coding")
    coder = Coder(codebook)
    training, validation = map(_excerpts, data)
    plan = coder.plan(validation)
    own_rate = settings.residual_bits, settings.sensitive_share
    scores = {
        "training_gain_db": gains[0],
        "validation_gain_db": gains[1],
        # The same frames under both, so that the sample's luck cancels.
        "ceiling_db": gains[1] + np.mean(gains_db(ceiling) - gains_db(choice.left)),
        "mean_sensitivity": bounds.mean(),
        "highest_sensitivity": bounds.max(),
        "measured_sensitivity": measured.max(),
        "training_snr_db": coded_snr_db(training, coder.encode(coder.plan(training), *own_rate)),
        "validation_snr_db": coded_snr_db(validation, coder.encode(plan, *own_rate)),
        "voiced_frames": len(frames[0].lags),
    }
    share = settings.sensitive_share or PLOTTED_SHARE
    rates = [
        _rate_curve("Equal bits", coder, plan, validation, 0, progress.part(0.4, 0.7)),
        _rate_curve(
            f"Sensitive {share:.0%}: a bit more", coder, plan, validation, share, progress.part(0.7, 1)
        ),
    ]
    return {key: float(value) for key, value in scores.items()}, [
        _learning_figure(history),
        _sensitivity_figure(bounds, measured, settings.bound),
        Figure("Closed loop", "Bit rate (kbit/s)", "Segmental SNR (dB)", rates),
    ]


def _thinned(frames: Frames, most: int) -> Frames:
    return frames.take(slice(None, None, math.ceil(len(frames.lags) / most)))


def _excerpts(side: Side) -> Samples:
    """About `CODED_S` seconds, from the middle of as many speakers' clips as that allows."""
    clips = side.in_turns()[: CODED_S // CODED_EACH_S]
    half = CODED_S * RATE_HZ // len(clips) // 2
    voices = (clip.voice(RATE_HZ) for clip in clips)
    return np.concatenate([voice[max(len(voice) // 2 - half, 0) :][: 2 * half] for voice in voices])


def _rate_curve(
    name: str, coder: Coder, plan: Plan, samples: Samples, share: float, progress: Progress
) -> Curve:
    coded = [coder.encode(plan, bits, share) for bits in progress.each(PLOTTED_BITS, "Coding")]
    return Curve(name, *np.array([(one.kbit_s, coded_snr_db(samples, one)) for one in coded]).T)


def _learning_figure(history: Floats) -> Figure:
    rounds = np.arange(len(history), dtype=float)
    curves = [Curve(name.capitalize(), rounds, gains) for name, gains in zip(SIDES, history.T, strict=True)]
    return Figure("Learning", "Round", GAIN, curves)


def _sensitivity_figure(bounds: Floats, measured: Floats, alpha: float) -> Figure:
    order = np.argsort(bounds)
    places = np.arange(1.0, len(bounds) + 1)
    used = measured[order] > 0
    curves = [
        Curve("Bound", places, decibels(bounds[order], LEAST_SENSITIVITY_DB)),
        Curve("Highest measured", places[used], decibels(measured[order][used], LEAST_SENSITIVITY_DB)),
    ]
    if alpha:
        curves.append(Curve("α", places[[0, -1]], decibels([alpha, alpha], LEAST_SENSITIVITY_DB)))
    return Figure("Sensitivities", "Predictor, by its bound", "Sensitivity ρ (dB)", curves)
