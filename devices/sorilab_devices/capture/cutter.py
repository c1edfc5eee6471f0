"""Cutting takes out of a stream that never stops."""

from collections import deque
from collections.abc import Callable

from sorilab_devices.capture.messages import Start, Started
from sorilab_devices.capture.writer import Writer
from sorilab_devices.contract import Block, Stream
from sorilab_projects.records.rigs import Rig


class Cutter:
    """Takes begin and end between blocks, so pre-roll and post-roll are at least as long as the rig asks.

    Between takes it holds the pre-roll in memory, and nothing else.
    """

    def __init__(self, rig: Rig, stream: Stream, writer: Writer, tell: Callable[[Started], None]) -> None:
        self.recording = False
        self.rolling_out = False
        """The take has been stopped and is in its post-roll. The next one waits for that."""
        self._rig, self._stream, self._writer, self._tell = rig, stream, writer, tell
        self._recent: deque[Block] = deque()
        self._recent_samples = 0
        self._samples_left: int | None = None

    def start(self, command: Start) -> None:
        recording = command.recording
        assert recording.take is not None
        self._writer.begin(
            recording.replace(take=recording.take.replace(pre_roll_samples=self._recent_samples))
        )
        for block in self._recent:
            self._writer.append(block)
        self.recording, self._samples_left = True, command.samples
        self._stream.cue(recording.text)
        self._tell(Started(recording.id))

    def stop(self) -> None:
        if self.recording:
            self.rolling_out, self._samples_left = True, round(self._rig.post_roll_s * self._rig.rate_hz)

    def feed(self, block: Block) -> None:
        self._recent.append(block)
        self._recent_samples += len(block.samples)
        pre_roll = self._rig.pre_roll_s * self._rig.rate_hz
        while self._recent and self._recent_samples - len(self._recent[0].samples) >= pre_roll:
            self._recent_samples -= len(self._recent.popleft().samples)
        if not self.recording:
            return
        self._writer.append(block)
        if self._samples_left is not None:
            self._samples_left -= len(block.samples)
            if self._samples_left <= 0:
                self.end()
                self._stream.cue(None)

    def end(self, interruption: str = "") -> None:
        if self.recording:
            self._writer.end(interruption)
        self.recording = self.rolling_out = False
