"""Finding a model's receivers among a sound's channels, and refusing what has no carrier."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sorilab.dsp.baseband import BASEBAND_RATE_HZ, HALF_BAND_HZ, turned
from sorilab.dsp.carrier import band_level_db, carrier_offset_hz
from sorilab.training.data import Clip, Sound, demodulated
from sorilab.wording import counted
from sorilab_plugins.doppler_speech.representation import Floats
from sorilab_projects import SorilabError

DEAD_DB = 25


def usual_layout(clips: Sequence[Clip], receivers: int) -> NDArray[np.bool_]:
    """Which channels were receivers in most of the takes. Where they do not say, the microphone is first."""
    [(layout, _)] = Counter(clip.ultrasonic for clip in clips).most_common(1)
    return np.array(layout or (False, *[True] * receivers))


def receivers_in(sound: Sound, layout: NDArray[np.bool_]) -> Floats:
    """The demodulated (samples, receivers) of a sound that has the rig's channels, or its receivers alone.

    The microphone is dropped unread, so that nothing in it can change a single digit.
    """
    samples = sound.samples if sound.samples.ndim == 2 else sound.samples[:, None]
    if samples.shape[1] == len(layout):
        samples = samples[:, layout]
    elif samples.shape[1] != layout.sum():
        cause = (
            "Channels are missing" if samples.shape[1] < layout.sum() else "The channels are of another rig"
        )
        raise SorilabError(
            f"{cause}: the model takes {counted(int(layout.sum()), 'receiver')}, and this sound has "
            f"{counted(samples.shape[1], 'channel')}. {layout_advice(layout)}"
        )
    return demodulated(Sound(samples, sound.rate_hz)).samples


def layout_advice(layout: NDArray[np.bool_]) -> str:
    places = ", ".join(map(str, np.flatnonzero(layout) + 1))
    return (
        f"Give a file of {counted(len(layout), 'channel')} with the receivers in {places}, or pick the "
        "receivers out first with `sorilab demodulate --channels`."
    )


def chosen_columns(channels: Sequence[int], count: int) -> list[int]:
    if max(channels, default=0) > count:
        raise SorilabError(
            f"Channel {max(channels)} is missing: the takes have {counted(count, 'receiver')}."
        )
    return [channel - 1 for channel in channels] or list(range(count))


def carrier_problems(signals: Floats) -> dict[int, str]:
    """By column of demodulated (samples, receivers), what is wrong with each that is no working receiver."""
    band = turned(signals, 0, -HALF_BAND_HZ / BASEBAND_RATE_HZ)
    levels_db = band_level_db(band)
    return {
        column: f"Receiver {column + 1} has no carrier: it is dead, or it is the microphone."
        for column, level_db in enumerate(levels_db)
        if level_db < levels_db.max() - DEAD_DB or carrier_offset_hz(band[:, column, None]) is None
    }
