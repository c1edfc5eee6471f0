"""Journalling takes on a thread of its own, so that a slow disk holds up no meter and loses no sample."""

import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from sorilab_devices.capture.messages import Ended
from sorilab_devices.contract import Block
from sorilab_projects.errors import SorilabError
from sorilab_projects.journal import Journal
from sorilab_projects.records.recordings import Recording
from sorilab_projects.records.sessions import CLOCK, INTERRUPTED, NOT_CHECKED, TRUE_SPEECH, Span, Tick

# A power cut costs at most this much of a take. A killed process costs nothing that was written.
SYNC_EVERY_S = 1.0
# About half a minute. Past that the reading of the device waits, which raises the alarm.
BACKLOG_BLOCKS = 1500


class TakeJournal:
    """One take on its way to the disk. Until it ends well it is flagged, so a crash needs no last word."""

    def __init__(self, root: Path, recording: Recording) -> None:
        self.recording = recording
        self._journal = Journal(root, recording.replace(flags=(INTERRUPTED,)))
        self._samples = self._synced = 0
        self._first_clock_s: float | None = None
        self._ticks: list[Tick] = []
        self._speech_edges: list[int] = []

    def append(self, block: Block) -> None:
        narrow = self.recording.encoding == "PCM_16"
        self._journal.append_samples((block.samples >> 16).astype(np.int16) if narrow else block.samples)
        if block.speech is not None:
            edges = np.flatnonzero(np.diff(block.speech, prepend=len(self._speech_edges) % 2 == 1))
            self._speech_edges += (self._samples + edges).tolist()
        if self._first_clock_s is None:
            self._first_clock_s = block.clock_s
        self._samples += len(block.samples)
        self._ticks.append(Tick(self._samples, block.clock_s - self._first_clock_s, bool(block.overflow)))
        if self._samples - self._synced >= SYNC_EVERY_S * self.recording.rate_hz:
            self._confirm()

    def end(self, interruption: str) -> None:
        assert self.recording.take is not None
        if self._samples == 0:
            self._journal.discard()
            return
        try:
            self._confirm()
            edges = [*self._speech_edges, self._samples]
            if spans := list(map(Span, edges[:-1:2], edges[1::2])):
                self._journal.append_rows(TRUE_SPEECH, spans)
            flags = (INTERRUPTED,) if interruption else (NOT_CHECKED,)
            self._journal.end(flags=flags, take=self.recording.take.replace(interruption=interruption))
        finally:
            self._journal.abandon()

    def _confirm(self) -> None:
        """Adding rows syncs the journal, and with it the samples before them."""
        self._journal.append_rows(CLOCK, self._ticks)
        self._ticks, self._synced = [], self._samples


class Writer:
    """Its methods return at once. After a failure it keeps what it has, and writes no more."""

    def __init__(self, root: Path, tell: Callable[[Ended], None]) -> None:
        self.failure = ""
        self._root, self._tell = root, tell
        self._take: TakeJournal | None = None
        self._steps: queue.Queue[Callable[[], None] | None] = queue.Queue(BACKLOG_BLOCKS)
        self._thread = threading.Thread(target=self._work, name="journal")
        self._thread.start()

    def begin(self, recording: Recording) -> None:
        self._steps.put(partial(self._begin, recording))

    def append(self, block: Block) -> None:
        self._steps.put(partial(self._append, block))

    def end(self, interruption: str = "") -> None:
        self._steps.put(partial(self._end, interruption))

    def close(self) -> None:
        """Waits until everything is written."""
        self._steps.put(None)
        self._thread.join()

    def _work(self) -> None:
        while step := self._steps.get():
            try:
                if not self.failure:
                    step()
            except Exception as error:
                known = isinstance(error, SorilabError)
                self.failure = str(error) if known else f"A take could not be written: {error!r}"
                with suppress(SorilabError):
                    self._end(self.failure)

    def _begin(self, recording: Recording) -> None:
        self._take = TakeJournal(self._root, recording)

    def _append(self, block: Block) -> None:
        assert self._take is not None
        self._take.append(block)

    def _end(self, interruption: str) -> None:
        take, self._take = self._take, None
        if take is not None:
            try:
                take.end(interruption)
            finally:
                self._tell(Ended(take.recording.id))
