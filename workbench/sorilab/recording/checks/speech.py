"""The microphone: is there speech, is it loud and clean enough, and is all of it in the take?"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy.fft
from numpy.typing import NDArray

from sorilab.dsp.levels import decibels
from sorilab.recording.checks.setup import Piece, Setup
from sorilab.recording.checks.tally import Tally
from sorilab_projects.records.checks import Finding

FRAME_S = 0.02
BAND_HZ = (100, 8000)  # without rumble, mains hum and a leaking carrier
QUIET_DBOV = -45.0
LOWEST_SNR_DB = 20.0
DEAD_DBOV = -95.0
DEAD_S = 5.0
# A frame is speech if it is this far over the pauses, and within the second figure of the loudest.
OVER_NOISE_DB, SPEECH_RANGE_DB = 8.0, 30.0
SHORTEST_SPEECH_S = 0.1
SMALLEST_UNPROMPTED_SHARE = 0.1  # less may be a cough or a chair in a take that is meant to be silent
EDGE_FRAMES = 5  # longer than the silence in a stop consonant
EDGE_UNDER_SPEECH_DB = 15.0


class Levels(NamedTuple):
    """Of the speech alone, None where there is none, and of the pauses."""

    speech_dbov: float | None
    noise_dbov: float


def _is_cut(loud: NDArray[np.bool_]) -> bool:
    """By the frames from an end of the take inwards. A lone loud frame further in is a key or a pedal."""
    return bool(loud[0] or loud.sum() > 1)


class SpeechCheck:
    """It goes by levels alone, and so takes any loud sound for speech.

    P.56's active level would not do here: it counts noise as speech, and needs the whole take at once.
    """

    def __init__(self, setup: Setup, column: int) -> None:
        self._setup, self._column = setup, column
        self._size = round(FRAME_S * setup.rate_hz)
        window = np.hanning(self._size)
        self._window = (window * np.sqrt(2 / self._size / np.sum(window**2))).astype(np.float32)
        self._frames = Tally()
        self._first = self._last = np.zeros(0)
        self._samples = self._alive_until = 0
        self._died_at: int | None = None

    def add(self, piece: Piece, start: int) -> None:
        levels_db = self._frame_levels_db(piece[self._column])
        self._frames.add(levels_db)
        self._first = levels_db[:EDGE_FRAMES] if start == 0 else self._first
        self._last = levels_db[-EDGE_FRAMES:]
        self._samples = start + piece.shape[1]
        if (levels_db > DEAD_DBOV).any():
            self._alive_until = self._samples
        elif self._died_at is None and self._samples - self._alive_until >= DEAD_S * self._setup.rate_hz:
            self._died_at = self._alive_until

    def levels(self) -> Levels:
        noise = self._frames.mean_power(high_db=self._frames.quantile_db(0.05) + 4)
        noise_db = float(decibels(noise))
        # A click is loud, but too short to set the level of the speech.
        shortest = SHORTEST_SPEECH_S / FRAME_S
        loudest_db = self._frames.quantile_db(max(1 - shortest / max(self._frames.count(), 1), 0))
        lowest_db = max(noise_db + OVER_NOISE_DB, loudest_db - SPEECH_RANGE_DB)
        if not self._setup.prompted:
            shortest = max(shortest, SMALLEST_UNPROMPTED_SHARE * min(self._frames.count(), 60 / FRAME_S))
        if self._frames.count(lowest_db) < shortest:
            return Levels(None, round(noise_db, 1))
        return Levels(
            round(float(decibels(self._frames.mean_power(lowest_db) - noise)), 1), round(noise_db, 1)
        )

    def findings(self) -> Iterator[Finding]:
        if self._died_at is not None or (self._frames.count() and not self._alive_until):
            since = f" from {self._died_at / self._setup.rate_hz:.0f} s" if self._died_at else ""
            message = (
                f"“{self._setup.names[self._column]}” hears nothing{since}, not even the room. "
                "Check its cable and its phantom power."
            )
            yield Finding(flag="dead channel", message=message, sample=self._died_at)
            return
        speech_db, noise_db = self.levels()
        if speech_db is not None:
            yield from self._faults_of_speech(speech_db, noise_db)
        elif noise_db > QUIET_DBOV:
            message = f"No speech stands out from a noise of {noise_db:.0f} dBov. Find what makes it."
            yield Finding(flag="low SNR", message=message)
        elif self._setup.prompted:
            yield Finding(
                flag="too quiet", message="No speech was heard. Record it again, or check the gain."
            )

    def _faults_of_speech(self, speech_db: float, noise_db: float) -> Iterator[Finding]:
        if speech_db < QUIET_DBOV:
            message = (
                f"The speech is at {speech_db:.1f} dBov, under {QUIET_DBOV:.0f}. "
                "Raise the gain, or move the microphone closer."
            )
            yield Finding(flag="too quiet", message=message)
        if speech_db - noise_db < LOWEST_SNR_DB:
            message = (
                f"The speech is {speech_db - noise_db:.1f} dB over the noise, less than {LOWEST_SNR_DB:.0f}. "
                "Quieten the room, or move the microphone closer."
            )
            yield Finding(flag="low SNR", message=message)
        if not self._setup.prompted:
            return
        loud_db = max(speech_db - EDGE_UNDER_SPEECH_DB, noise_db + OVER_NOISE_DB)
        if _is_cut(self._first > loud_db):
            message = "The take starts during speech. Ask the subject to wait for the light."
            yield Finding(flag="cut-off speech", message=message, sample=0)
        if _is_cut(self._last[::-1] > loud_db):
            message = "The take ends during speech. Let the subject finish before you stop."
            yield Finding(flag="cut-off speech", message=message, sample=self._samples - 1)

    def _frame_levels_db(self, samples: NDArray[np.float32]) -> NDArray[np.float64]:
        frames = samples[: len(samples) // self._size * self._size].reshape(-1, self._size)
        frames = (frames - frames.mean(axis=1, keepdims=True)) * self._window
        low, high = (round(edge_hz * FRAME_S) for edge_hz in BAND_HZ)
        return decibels(np.sum(np.abs(scipy.fft.rfft(frames)[:, low:high]) ** 2, axis=1))
