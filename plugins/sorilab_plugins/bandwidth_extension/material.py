"""The speech that an estimator learns from and is scored on."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from sorilab.dsp.telephone import Channel, received
from sorilab.progress import Progress
from sorilab.training.data import Clip, Side
from sorilab_plugins.bandwidth_extension.bands import (
    WIDE_HZ,
    Floats,
    LowBand,
    estimated_envelopes_db,
    high_prediction,
    high_vectors,
    true_envelopes_db,
)
from sorilab_plugins.bandwidth_extension.distortion import rms_db
from sorilab_plugins.bandwidth_extension.reception import is_wide_band
from sorilab_projects.errors import SorilabError

VALIDATION_CLIPS = 20


class Pair(NamedTuple):
    """The low band as it was received, and the true (frames, 11) vectors of the high band."""

    low: LowBand
    vectors: Floats

    @classmethod
    def of(cls, wide: Floats, narrow: Floats) -> "Pair":
        low = LowBand(narrow)
        return cls(low, high_vectors(high_prediction(wide), low))


def wide_band_speech(clips: Sequence[Clip], side: str, progress: Progress) -> Iterator[Floats]:
    """Each clip at 16 kHz. Silence and upsampled narrow-band speech would teach that nothing is missing."""
    found = False
    for clip in progress.each(clips, f"Reading the {side} speech"):
        if is_wide_band(speech := clip.voice(WIDE_HZ)):
            found = True
            yield speech
    if not found:
        raise SorilabError(
            f"The {side} speech is silent or has nothing above 4 kHz, so there is no high band to learn. "
            "Import or record wide-band speech."
        )


class Validation:
    """Some clips of the validation side, through each channel."""

    def __init__(self, side: Side, channels: Sequence[Channel], progress: Progress) -> None:
        self.lows: list[LowBand] = []
        true_db = []
        for speech in islice(wide_band_speech(side.in_turns(), "validation", progress), VALIDATION_CLIPS):
            own_db = true_envelopes_db(speech)
            for channel in channels:
                self.lows.append(low := LowBand(received(speech, WIDE_HZ, channel)))
                true_db.append(own_db[: len(low.densities)])
        self._true_db = np.concatenate(true_db)

    def lsd_db(self, vectors: Sequence[Floats]) -> float:
        """The RMS LSD of estimates for `lows`."""
        residual_db = np.concatenate([low.residual_db for low in self.lows])
        return rms_db(estimated_envelopes_db(np.concatenate(vectors), residual_db) - self._true_db)
