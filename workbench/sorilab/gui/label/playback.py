"""Playing stretches of the open take, and following the sound with the playhead."""

from PySide6.QtCore import QObject, QTimer, Signal

from sorilab.gui.workspace import Workspace
from sorilab.labelling.signals import Signals

SPEEDS = (1.0, 0.75, 0.5, 0.25)
FOLLOW_EVERY_MS = 20


class Playback(QObject):
    """Positions are the recording's samples, counted by the player and never by a clock of ours.

    Attributes:
        column: The ultrasonic channel that is played, demodulated, or None for the microphone.
        speed: Under 1 the sound is slower and lower, as on tape, which smears no boundary.

    Signals:
        reached: The sample that is being heard, or None once the sound has ended.
    """

    reached = Signal(object)

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self.column: int | None = None
        self.speed = 1.0
        self.looping = False
        self._workspace = workspace
        self._playing: tuple[Signals, float, float] | None = None
        self._samples_each = 1.0
        self._timer = QTimer(self, interval=FOLLOW_EVERY_MS)
        self._timer.timeout.connect(self._follow)

    @property
    def position(self) -> int | None:
        return round(self._workspace.player.position * self._samples_each) if self._playing else None

    def play(self, signals: Signals, start: float, stop: float, resume_at: float | None = None) -> None:
        source = signals.audible(self.column)
        self._samples_each = signals.recording.rate_hz / source.rate_hz
        first, last, begin = (round(time / self._samples_each) for time in (start, stop, resume_at or start))
        rate_hz = round(source.rate_hz * self.speed)
        self._workspace.player.play(source, rate_hz, begin, self.looping, (max(first, 0), last))
        self._playing = signals, start, stop
        self._timer.start()
        self.reached.emit(self.position)

    def carry_on(self) -> None:
        """Makes a change of speed, channel or looping heard at once."""
        if self._playing:
            self.play(*self._playing, resume_at=self.position)

    def stop(self) -> None:
        if self._playing:
            self._workspace.stop_playing()
            self._end()

    def _follow(self) -> None:
        player = self._workspace.player
        if player.playing:
            self.reached.emit(self.position)
            return
        self._end()
        if player.failure or player.stalled:
            self._workspace.notify(player.failure or "The sound device stopped. Is it unplugged?", "warning")

    def _end(self) -> None:
        self._playing = None
        self._timer.stop()
        self.reached.emit(None)
