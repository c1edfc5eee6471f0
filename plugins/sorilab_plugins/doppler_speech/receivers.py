"""Finding a model's receivers among a sound's channels, and refusing what has no carrier."""

from collections.abc import Sequence

import numpy as np

from sorilab.dsp.baseband import BASEBAND_RATE_HZ, HALF_BAND_HZ, phasors
from sorilab.dsp.carrier import band_level_db, carrier_offset_hz
from sorilab.training.data import Sound, demodulated
from sorilab.wording import counted
from sorilab_plugins.doppler_speech.representation import Floats
from sorilab_projects import SorilabError

CLEARLY_WEAKER_DB = 6
DEAD_DB = 25


def receivers_in(sound: Sound, count: int) -> Floats:
    """The demodulated (samples, count) of a sound that may also have a microphone, in any place.

    The receivers are the channels with the strongest carrier. They are then demodulated by themselves,
    so that nothing in the others can change a single digit.
    """
    samples = sound.samples.reshape(len(sound.samples), -1)
    if samples.shape[1] < count:
        raise SorilabError(
            f"Channels are missing: the model was trained on a rig with {counted(count, 'receiver')}, "
            f"and this sound has {counted(samples.shape[1], 'channel')}."
        )
    signals = demodulated(Sound(samples, sound.rate_hz)).samples
    if samples.shape[1] == count or not len(signals):
        return signals[:, :count]
    levels_db = band_level_db(signals.astype(np.complex64))
    order = np.argsort(-levels_db)
    kept, left = order[count - 1], order[count]
    if levels_db[kept] - levels_db[left] < CLEARLY_WEAKER_DB or levels_db[kept] < levels_db.max() - DEAD_DB:
        levels = ", ".join(f"{level_db:.0f}" for level_db in levels_db)
        raise SorilabError(
            f"The model needs {counted(count, 'receiver')}, but the carrier does not stand out in so many: "
            f"it is at {levels} dB. A receiver may be dead. If none is, name them in "
            "`sorilab demodulate --channels`, and apply the model to its output."
        )
    return demodulated(Sound(samples[:, np.sort(order[:count])], sound.rate_hz)).samples


def chosen_columns(channels: Sequence[int], count: int) -> list[int]:
    if max(channels, default=0) > count:
        raise SorilabError(
            f"Channel {max(channels)} is missing: the takes have {counted(count, 'receiver')}."
        )
    return [channel - 1 for channel in channels] or list(range(count))


def carrier_problems(signals: Floats) -> dict[int, str]:
    """By column of demodulated (samples, receivers), what is wrong with each that is no working receiver."""
    band = signals * phasors(-HALF_BAND_HZ / BASEBAND_RATE_HZ * np.arange(len(signals)))[:, None]
    levels_db = band_level_db(band)
    return {
        column: f"Receiver {column + 1} has no carrier. Check its cable, and that it is not the microphone."
        for column, level_db in enumerate(levels_db)
        if level_db < levels_db.max() - DEAD_DB or carrier_offset_hz(band[:, column, None]) is None
    }
