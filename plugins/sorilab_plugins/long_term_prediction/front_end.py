"""From 8 kHz speech to voiced frames of the LPC residual, each with its past and its pitch lag."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from sorilab.dsp import lpc
from sorilab.dsp.framing import frame_count
from sorilab.dsp.lpc import Floats
from sorilab.labelling.tiers import FRAMES_PER_S
from sorilab.training.data import UNLABELLED
from sorilab_plugins.long_term_prediction.settings import (
    FRAME_SAMPLES,
    MOST_TAPS,
    RATE_HZ,
    PredictionSettings,
)

Singles = NDArray[np.float32]
Indexes = NDArray[np.intp]

PRE_EMPHASIS = 0.95
ORDER = 10
LAG_BITS = 7
SHORTEST_LAG = 20
LONGEST_LAG = SHORTEST_LAG + 2**LAG_BITS - 1
PAST_SAMPLES = LONGEST_LAG + MOST_TAPS // 2
# About a thirtieth of a 16-bit step. Anything under it counts as silence, and nothing is divided by less.
QUIETEST = 1e-6
SPEECH_RANGE_DB = 25


class Frames(NamedTuple):
    """Frames of residual as (frames, past + frame) windows, with (frames,) pitch lags in samples."""

    windows: Singles
    lags: Indexes

    @property
    def residual(self) -> Singles:
        return self.windows[:, PAST_SAMPLES:]

    def take(self, which: slice | Indexes) -> "Frames":
        return Frames(self.windows[which], self.lags[which])

    def rows(self, taps: int) -> Singles:
        """(frames, 1 + taps, samples): e(n), then e(n − P − i) with i rising from −taps // 2."""
        delays = np.pad(self.lags[:, None] + np.arange(taps) - taps // 2, ((0, 0), (1, 0)))
        shifted = sliding_window_view(self.windows, FRAME_SAMPLES, axis=1)
        rows: Singles = shifted[np.arange(len(delays))[:, None], PAST_SAMPLES - delays]
        return rows


def joined(pieces: Sequence[Frames]) -> Frames:
    return Frames(*map(np.concatenate, zip(*pieces, strict=True)))


def emphasised(samples: NDArray[np.floating]) -> Floats:
    return lpc.residual(samples, _emphasis(len(samples)), FRAME_SAMPLES)


def de_emphasised(samples: Floats) -> Floats:
    return lpc.synthesised(samples, _emphasis(len(samples)), FRAME_SAMPLES)


def lpc_filters(speech: Floats) -> Floats:
    return lpc.levinson(lpc.autocorrelation(speech, np.hamming(FRAME_SAMPLES), FRAME_SAMPLES, ORDER)).filters


@dataclass(frozen=True)
class Analysis:
    """8 kHz sound and its pre-emphasised form, under the exact LPC filters or those of a decoder."""

    samples: NDArray[np.floating]
    speech: Floats
    filters: Floats
    settings: PredictionSettings

    @classmethod
    def of(cls, samples: NDArray[np.floating], settings: PredictionSettings) -> "Analysis":
        speech = emphasised(samples)
        return cls(samples, speech, lpc_filters(speech), settings)

    @cached_property
    def windows(self) -> Singles:
        """(frames, past + frame) of residual. Re-whitening changes the past alone, never the frame."""
        if self.settings.rewhiten:
            pasts = sliding_window_view(_windows(self.speech, PAST_SAMPLES + ORDER), ORDER + 1, axis=1)
            whitened: Floats = np.einsum("tnk,tk->tn", pasts, self.filters[:, ::-1])
            return whitened.astype(np.float32)
        residual = lpc.residual(self.speech, self.filters, FRAME_SAMPLES)
        return _windows(residual, PAST_SAMPLES).astype(np.float32)

    @cached_property
    def voicing(self) -> Singles:
        """(frames,) the peak of the speech's normalised autocorrelation. No predictor has a part in it."""
        peaks: Singles = correlations(_windows(self.speech, PAST_SAMPLES).astype(np.float32)).max(axis=1)
        return peaks

    def voiced(self) -> NDArray[np.bool_]:
        audible: NDArray[np.bool_] = np.abs(self.windows[:, PAST_SAMPLES:]).max(axis=1) > QUIETEST
        return (self.voicing >= self.settings.voicing) & audible

    def frames(self, which: NDArray[np.bool_]) -> Frames:
        windows = self.windows[which]
        return Frames(windows, pitch_lags(windows, self.settings.clipping))

    def spoken_frames(self, labels: NDArray[np.int8]) -> Frames:
        """The voiced frames inside the speech, given a label for each 10 ms."""
        return self.frames(self.voiced() & inside_speech(self.samples, labels))


def inside_speech(samples: NDArray[np.floating], labels: NDArray[np.int8]) -> NDArray[np.bool_]:
    """(frames,) whether each lies wholly in labelled speech.

    A clip with no labels at all goes by level instead, so that hum in its pauses is not taken for a voice.
    """
    if (labels == UNLABELLED).all():
        powers = np.square(_windows(samples, 0)).mean(axis=1)
        loud: NDArray[np.bool_] = powers * len(powers) > powers.sum() * 10 ** (-SPEECH_RANGE_DB / 10)
        return loud
    speech = np.repeat(labels == 1, RATE_HZ // FRAMES_PER_S)[: len(samples)]
    inside: NDArray[np.bool_] = _windows(np.pad(speech, (0, len(samples) - len(speech))), 0).min(axis=1) > 0
    return inside


def correlations(windows: Singles) -> Singles:
    """(frames, lags) normalised correlation of each frame with its past, from the shortest lag up."""
    now = windows[:, None, PAST_SAMPLES:]
    reach = windows[:, PAST_SAMPLES - LONGEST_LAG : -SHORTEST_LAG]
    pasts = sliding_window_view(reach, FRAME_SAMPLES, axis=1)[:, ::-1]
    norms = np.sqrt(np.vecdot(pasts, pasts)) * np.sqrt(np.vecdot(now, now))
    values: Singles = np.vecdot(pasts, now) / np.maximum(norms, QUIETEST**2)
    return values


def pitch_lags(windows: Singles, clipping: float) -> Indexes:
    """(frames,) by centre-clipped autocorrelation, at a share of the lower peak of the past and the frame."""
    peaks = [np.abs(part).max(axis=1, keepdims=True) for part in np.hsplit(windows, [PAST_SAMPLES])]
    level = clipping * np.minimum(peaks[0], peaks[1])
    lags: Indexes = SHORTEST_LAG + correlations(windows - np.clip(windows, -level, level)).argmax(axis=1)
    return lags


def likely_lags(frames: Frames, count: int) -> Indexes:
    """(count, frames) lags worth trying: the pitch lag, then the best correlated neighbourhoods."""
    if count == 1:
        return frames.lags[None]
    shares = np.pad(np.maximum(correlations(frames.windows), 0) ** 2, ((0, 0), (1, 1)))
    scores = shares[:, 1:-1] + 0.7 * (shares[:, :-2] + shares[:, 2:])
    scores[np.arange(len(scores)), frames.lags - SHORTEST_LAG] = np.inf
    return SHORTEST_LAG + np.argsort(-scores, axis=1, kind="stable")[:, :count].T


def _emphasis(samples: int) -> Floats:
    return np.tile([1, -PRE_EMPHASIS], (frame_count(samples, FRAME_SAMPLES), 1))


def _windows(samples: NDArray[np.generic], past_samples: int) -> Floats:
    count = frame_count(len(samples), FRAME_SAMPLES)
    padded = np.pad(np.asarray(samples, np.float64), (past_samples, 2 * FRAME_SAMPLES))
    return sliding_window_view(padded, past_samples + FRAME_SAMPLES)[::FRAME_SAMPLES][:count]
