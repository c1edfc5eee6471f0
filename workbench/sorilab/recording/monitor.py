"""What the open stream sounds like now: peaks, carrier levels, and whether someone is speaking."""

import numpy as np
import soxr
from numpy.typing import NDArray

from sorilab.dsp.baseband import BASEBAND_RATE_HZ, Demodulator
from sorilab.dsp.carrier import band_level_db
from sorilab.dsp.levels import decibels
from sorilab.recording.checks.channels import CLIPPING_LEVEL
from sorilab_devices.capture.ring import Ring
from sorilab_projects.records.rigs import Rig
from sorilab_projects.sound import to_floats

VOICE_RATE_HZ = 16_000
HISTORY_S = 8
FRAME_S = 0.05
SILENCE_DB = -120.0
SPEECH_OVER_ROOM_DB = 15.0
# A muted or digitally silent input would make every rustle count as speech.
QUIETEST_ROOM_DB = -75.0


class Monitor:
    """Follows the ring. Its time is counted in samples, so it holds for a device of any speed.

    Attributes:
        peaks_db: Each channel's peak in the samples of the last update.
        clipped: Whether each channel has clipped since `clipped` was last cleared.
        voice: The last seconds of the microphone at 16 kHz, without the ultrasound that it also hears.
        band: The last seconds of the receivers' baseband, (samples, receivers) at 4 kHz.
        band_samples: How much baseband there has been in all.
    """

    def __init__(self, rig: Rig, ring: Ring) -> None:
        receivers = len(rig.receiver_inputs)
        self.peaks_db = np.full(1 + receivers, SILENCE_DB)
        self.clipped = np.zeros(1 + receivers, bool)
        self.voice = np.zeros(0, np.float32)
        self.band = np.zeros((0, receivers), np.complex64)
        self.band_samples = 0
        self._ring, self._rig, self._read = ring, rig, 0
        self._to_voice = soxr.ResampleStream(rig.rate_hz, VOICE_RATE_HZ, 1, quality="LQ")
        self._demodulator: Demodulator | None = None

    @property
    def time_s(self) -> float:
        """Since the stream was opened."""
        return self._read / self._rig.rate_hz

    def update(self) -> None:
        expected = self._read
        block, self._read = self._ring.read(expected)
        if len(block) == 0:
            return
        by_channel = to_floats(np.ascontiguousarray(block.T))
        peaks = np.abs(by_channel).max(axis=1)
        self.peaks_db = decibels(peaks**2, SILENCE_DB)
        self.clipped |= peaks >= CLIPPING_LEVEL
        voice = self._to_voice.resample_chunk(by_channel[0])
        self.voice = np.concatenate([self.voice, voice])[-HISTORY_S * VOICE_RATE_HZ :]
        if self._rig.receiver_inputs:
            # After a stall of this process, a seam in the baseband would look like a gap in the take.
            if self._demodulator is None or self._read - len(block) > expected:
                self._demodulator = Demodulator(self._rig.rate_hz, self._rig.carrier_hz, self.band.shape[1])
                self.band = self.band[:0]
            band = self._demodulator.process(by_channel[1:].T)
            self.band = np.concatenate([self.band, band])[-HISTORY_S * BASEBAND_RATE_HZ :]
            self.band_samples += len(band)

    def close(self) -> None:
        """Frees the resampler, which complains on standard error if it is still there when Python exits."""
        self._read, self._to_voice = self._ring.written, None

    def carrier_levels_db(self, last_s: float = 0.5) -> tuple[float, ...]:
        """Each receiver's carrier level. The median is not moved by a passing gesture."""
        size = round(FRAME_S * BASEBAND_RATE_HZ)
        count = min(len(self.band) // size, max(round(last_s / FRAME_S), 1))
        if count == 0:
            return ()
        levels_db = band_level_db(self.band[-count * size :].reshape(count, size, -1))
        return tuple(np.median(levels_db, axis=0).clip(SILENCE_DB).round(2).tolist())

    def voice_levels_db(self, last_s: float = HISTORY_S) -> NDArray[np.float64]:
        """The microphone's RMS level in each frame of the last seconds."""
        size = round(FRAME_S * VOICE_RATE_HZ)
        count = min(len(self.voice) // size, round(last_s / FRAME_S))
        return decibels(
            self.voice[len(self.voice) - count * size :].reshape(count, size).var(axis=1), SILENCE_DB
        )

    def speech(self, last_s: float) -> NDArray[np.bool_]:
        """Which frames of the last seconds stand out from the room's noise."""
        levels_db = self.voice_levels_db()
        if len(levels_db) == 0:
            return np.zeros(0, bool)
        room_db = max(float(np.percentile(levels_db, 5)), QUIETEST_ROOM_DB)
        return levels_db[max(len(levels_db) - round(last_s / FRAME_S), 0) :] > room_db + SPEECH_OVER_ROOM_DB
