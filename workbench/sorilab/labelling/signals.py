"""What the editor draws and plays of one recording, read only for the span that is asked for."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sorilab.corpus.voice import AUDIBLE_RATE_HZ, Voice
from sorilab.dsp.spectrogram import Sliceable, Spectrogram, spectrogram
from sorilab.labelling.doppler_sound import DopplerSound
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.recordings import Recording

# A spectrogram needs every sample of the view, so it is drawn only up to both of these.
SPECTROGRAM_LIMIT_S = 120
SPECTROGRAM_LIMIT_SAMPLES = 6_000_000
DOPPLER_WINDOW_S = 0.05
DOPPLER_CENTRE_HZ = 1000
OVERVIEW_BINS = 1000
# In the recording's samples. More would only fall out of the processor's cache.
READ_AT_ONCE = 1 << 18


class Envelope(NamedTuple):
    """The least and greatest sample from each of `starts` up to the next. Zoomed in, both are the sample."""

    starts: NDArray[np.int64]
    lows: NDArray[np.float32]
    highs: NDArray[np.float32]

    @property
    def peaks(self) -> NDArray[np.float32]:
        return np.maximum(-self.lows, self.highs)


class Signals:
    """An open recording. One thread may draw it while others play it. Close it when neither does."""

    def __init__(self, project: Project, recording: Recording) -> None:
        self.recording = recording
        self.microphones = recording.columns("microphone")
        self._project = project
        self._sound = project.sound(recording)
        self._voices: dict[int, Voice] = {}
        self._recents: dict[Voice | DopplerSound, _Recent] = {}
        self.dopplers = {
            column: DopplerSound(self._sound, column, recording.carrier_hz)
            for column in recording.columns("ultrasonic")
        }

    def close(self) -> None:
        self._sound.close()
        for voice in self._voices.values():
            voice.close()

    @property
    def spectrogram_limit_s(self) -> int:
        return min(SPECTROGRAM_LIMIT_S, SPECTROGRAM_LIMIT_SAMPLES // self.recording.rate_hz)

    @cached_property
    def overview(self) -> Envelope:
        return self.envelope(0, self.recording.samples, OVERVIEW_BINS)

    @cached_property
    def loud_level(self) -> float:
        """The amplitude of the take's loud parts, past any lone click. Pictures are scaled by it."""
        peaks = self.overview.peaks
        return max(float(np.quantile(peaks, 0.98)), float(peaks.max()) / 30, 1e-6) if peaks.size else 1.0

    def envelope(self, start: int, stop: int, bins: int) -> Envelope:
        """The outline of all microphone channels together, or of the first channel if there is none."""
        each = [self._sound.envelope(column, start, stop, bins) for column in self.microphones or [0]]
        lows, highs = (np.nan_to_num([part[side] for part in each], posinf=1, neginf=-1) for side in (1, 2))
        return Envelope(each[0][0], lows.min(axis=0), highs.max(axis=0))

    def audible(self, column: int | None = None) -> Voice | DopplerSound:
        """The microphones, or the ultrasonic channel in `column` demodulated. Never a raw carrier."""
        if column is not None:
            return self.dopplers[column]
        if not self.microphones:
            return next(iter(self.dopplers.values()))
        # Slow playback would bring a carrier that leaks into the microphone down to where it is heard.
        return self._voice(32_000 if self.dopplers else AUDIBLE_RATE_HZ)

    def spectrogram(self, start: int, stop: int, columns: int, window_s: float, top_hz: int) -> Spectrogram:
        # The resampler's filter droops in the last twentieth of its band.
        voice = self._voice(round(2.25 * top_hz / 1000) * 1000)
        return spectrogram(
            self._recent(voice), voice.rate_hz, *self._seconds(start, stop), columns, window_s
        ).emphasised()

    def doppler(self, column: int, start: int, stop: int, columns: int) -> Spectrogram:
        """Frequencies are shifts from the carrier: positive while the mouth approaches."""
        sound = self.dopplers[column]
        picture = spectrogram(
            self._recent(sound), sound.rate_hz, *self._seconds(start, stop), columns, DOPPLER_WINDOW_S
        )
        return picture._replace(
            low_hz=picture.low_hz - DOPPLER_CENTRE_HZ, high_hz=picture.high_hz - DOPPLER_CENTRE_HZ
        )

    def _recent(self, sound: Voice | DopplerSound) -> "_Recent":
        piece = READ_AT_ONCE * sound.rate_hz // self.recording.rate_hz
        return self._recents.setdefault(sound, _Recent(sound, piece))

    def _seconds(self, start: int, stop: int) -> tuple[float, float]:
        if stop - start > self.spectrogram_limit_s * self.recording.rate_hz:
            raise SorilabError(f"Zoom in to {self.spectrogram_limit_s} s or less to see this.")
        return start / self.recording.rate_hz, stop / self.recording.rate_hz

    def _voice(self, highest_rate_hz: int) -> Voice:
        rate_hz = min(highest_rate_hz, self.recording.rate_hz)
        if rate_hz not in self._voices:
            self._voices[rate_hz] = Voice(self._project, self.recording, rate_hz)
        return self._voices[rate_hz]


class _Recent:
    """A sound that keeps its last slice, so that panning and zooming read only what comes into view."""

    def __init__(self, sound: Sliceable, piece_samples: int) -> None:
        self._sound, self._piece = sound, piece_samples
        self._start = 0
        self._kept: NDArray[np.floating] = np.zeros(0, np.float32)

    def __len__(self) -> int:
        return len(self._sound)

    def __getitem__(self, span: slice) -> NDArray[np.floating]:
        start, stop, _ = span.indices(len(self))
        first = min(max(self._start, start), stop)
        last = min(max(self._start + len(self._kept), first), stop)
        known = self._kept[first - self._start : last - self._start] if first < last else self._kept[:0]
        self._kept = np.concatenate([*self._read(start, first), known, *self._read(last, stop)])
        self._start = start
        return self._kept

    def _read(self, start: int, stop: int) -> list[NDArray[np.floating]]:
        return [self._sound[at : min(at + self._piece, stop)] for at in range(start, stop, self._piece)]
