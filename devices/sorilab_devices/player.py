"""Playback through one output stream that stays open, so that no clip loses its start or its end."""

import threading
import time
from collections import deque
from contextlib import suppress
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from sorilab_devices.playhead import Playhead, Resampled, Run, Source, Track
from sorilab_devices.portaudio import portaudio
from sorilab_projects.errors import SorilabError

LATENCY_S = 0.1
"""How long Python may be busy elsewhere without a gap, and so how long a switch takes to be heard."""

DEAD_AFTER_S = 3.0
"""A device that has been unplugged may stay "active" and simply stop asking for samples."""


class _Stream(Protocol):
    def close(self) -> None: ...


class _Times(Protocol):
    currentTime: float
    outputBufferDacTime: float


class _Status(Protocol):
    output_underflow: bool


def outputs() -> list[str]:
    """The names that a `Player` takes. Each ends in its host API, since Windows lists a device under all."""
    sounddevice = portaudio()
    host_apis = sounddevice.query_hostapis()
    cards = (card for card in sounddevice.query_devices() if card["max_output_channels"])
    return [f"{card['name']}, {host_apis[card['hostapi']]['name']}" for card in cards]


class Player:
    """Plays one source at a time, sample for sample where the card accepts its rate.

    Call it from one thread, and poll its properties on a timer. PortAudio starts at the first `play`.
    A thread of the player reads the source ahead, so it may be hours long and on disk.
    """

    def __init__(self, device: str | None = None, latency_s: float = LATENCY_S) -> None:
        self.device = device
        self.latency_s = latency_s
        self.failure: str | None = None
        """Why the last source stopped early, if it could not be read."""
        self._lock = threading.Lock()
        self._stream: _Stream | None = None
        self._closed = threading.Event()
        self._playhead = Playhead(1)
        self._source_hz = self._stream_hz = 1
        self._track: Track | None = None
        self._span: tuple[int, int] | None = None
        self._start = 0
        self._runs: deque[tuple[float, Run]] = deque(maxlen=1024)
        self._called_at = self._supplied_until = 0.0
        self._underruns = 0

    def play(
        self,
        source: Source,
        rate_hz: int,
        start: int = 0,
        loop: bool = False,
        span: tuple[int, int] | None = None,
    ) -> None:
        """Plays from sample `start` to the end of `span`, or of the source, and round again if `loop`."""
        if self._stream is None or rate_hz != self._source_hz or self.stalled:
            self._open(rate_hz)
        self._span = span
        self._start = self._to_stream(max(start, span[0] if span else 0))
        self._request(source, loop, self._start)

    def switch(self, source: Source) -> None:
        """Goes on with another source of the same rate at the same position, or from the start if idle."""
        if self._track is None:
            raise SorilabError("Nothing has been played yet, so there is nothing to switch from.")
        if self._playhead.upcoming() and not self.stalled:
            self._start = self._playhead.position
            self._request(source, self._track.loop, None)
        else:
            self.play(source, self._source_hz, loop=self._track.loop, span=self._span)

    def stop(self) -> None:
        """Fades out. The stream stays open."""
        with self._lock:
            self._playhead.change_to(None)

    def close(self) -> None:
        """Releases the device. A later `play` opens it again."""
        stream, self._stream = self._stream, None
        self._closed.set()
        if stream is not None:
            # Closing a dead device can hang, and must not take the caller with it.
            closing = threading.Thread(target=stream.close, name="player-close", daemon=True)
            closing.start()
            closing.join(DEAD_AFTER_S)
        with self._lock:
            self._playhead = Playhead(1)
            self._runs.clear()

    @property
    def playing(self) -> bool:
        """True until the last sample has left the loudspeaker."""
        with self._lock:
            ends_at = self._runs[-1][0] + self._runs[-1][1].samples / self._stream_hz if self._runs else 0.0
            return not self.stalled and (bool(self._playhead.upcoming()) or time.monotonic() < ends_at)

    @property
    def position(self) -> int:
        """The sample of the source that is being heard, or where it stopped."""
        run, into = self._heard_run()
        return self._to_source(self._start if run is None else run.position + into)

    @property
    def heard(self) -> int:
        """How many samples have been heard since the last `play` or `switch`, loops included."""
        run, into = self._heard_run()
        return 0 if run is None else self._to_source(run.played_before + into)

    @property
    def underruns(self) -> int:
        """How often sound has been interrupted since the player was made."""
        return self._underruns

    @property
    def stalled(self) -> bool:
        """Whether the device has stopped asking for samples. The next `play` opens it again."""
        return self._stream is not None and time.monotonic() - self._called_at > DEAD_AFTER_S

    def _to_stream(self, samples: int) -> int:
        return -(-samples * self._stream_hz // self._source_hz)

    def _to_source(self, samples: int) -> int:
        return samples * self._source_hz // self._stream_hz

    def _heard_run(self) -> tuple[Run | None, int]:
        now = time.monotonic()
        with self._lock:
            for heard_at, run in reversed(self._runs):
                if run.track is self._track and heard_at <= now:
                    return run, min(round((now - heard_at) * self._stream_hz), run.samples)
        return None, 0

    def _request(self, source: Source, loop: bool, position: int | None) -> None:
        if self._stream_hz != self._source_hz:
            source = Resampled(source, self._source_hz, self._stream_hz)
        first, last = map(self._to_stream, self._span) if self._span else (0, len(source))
        track = Track(source, max(first, 0), min(last, len(source)), loop)
        self._track, self.failure = track, None
        if track.last <= track.first:
            self.stop()
            return
        track.read_ahead(self._start, blocks=2)
        with self._lock:
            self._playhead.change_to(track, position)

    def _open(self, rate_hz: int) -> None:
        self.close()
        sounddevice = portaudio()
        try:
            card = sounddevice.query_devices(self.device, "output")
            channels = min(2, card["max_output_channels"])
            self._source_hz, self._stream_hz = rate_hz, round(card["default_samplerate"])
            with suppress(sounddevice.PortAudioError):
                sounddevice.check_output_settings(self.device, channels, "float32", samplerate=rate_hz)
                self._stream_hz = rate_hz
            self._playhead, self._supplied_until = Playhead(self._stream_hz), 0.0
            stream = sounddevice.OutputStream(
                self._stream_hz,
                device=self.device,
                channels=channels,
                dtype="float32",
                latency=self.latency_s,
                dither_off=True,
                callback=self._callback,
            )
            self._stream, self._called_at = stream, time.monotonic()
            stream.start()
        except (sounddevice.PortAudioError, ValueError) as error:
            self.close()
            what = f"the output “{self.device}” cannot be opened" if self.device else "no output was found"
            others = ", ".join(f"“{name}”" for name in outputs() if name != self.device)
            choice = f", or choose one of {others}" if others else ""
            raise SorilabError(
                f"Sound cannot be played: {what}. Connect headphones or a loudspeaker{choice}. ({error})"
            ) from error
        self._closed = threading.Event()
        threading.Thread(
            target=self._read_ahead, args=[self._closed], name="player-read", daemon=True
        ).start()

    def _read_ahead(self, closed: threading.Event) -> None:
        while not closed.wait(0.05):
            with self._lock:
                upcoming = self._playhead.upcoming()
            for track, position in upcoming:
                try:
                    track.read_ahead(position)
                except Exception as error:
                    # A source that has been replaced may well be closed while it still fades out.
                    if track is self._track:
                        self.failure = f"The sound could not be read: {error}"
                        self.stop()

    def _callback(self, out: NDArray[np.float32], frames: int, times: _Times, status: _Status) -> None:
        now = self._called_at = time.monotonic()
        # Some host APIs give no times.
        delay_s = times.outputBufferDacTime - times.currentTime if times.currentTime else self.latency_s
        heard_at = now + max(delay_s, 0.0)
        with self._lock:
            playhead = self._playhead
            was_playing, starved = playhead.track is not None, playhead.starved
            self._runs.extend((heard_at + run.offset / self._stream_hz, run) for run in playhead.fill(out))
            # Some never flag a gap, so the clock is asked too: had the card played all that it was given?
            ran_dry = status.output_underflow or now > self._supplied_until
            self._underruns += (was_playing and ran_dry) or playhead.starved > starved
        self._supplied_until = heard_at + frames / self._stream_hz
