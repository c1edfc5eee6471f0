"""The guided check of a rig, within a session or before there is any subject."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from sorilab.gui.record.meters import signed
from sorilab.gui.record.signals import POLL_MS, Signals
from sorilab.gui.widgets.buttons import Button
from sorilab.gui.widgets.empty_state import EmptyState
from sorilab.gui.widgets.layout import Card, column, pane
from sorilab.recording.monitor import Monitor
from sorilab.recording.rig_check import RigChecker
from sorilab_devices.capture.handle import Capture


class RigGuide(EmptyState):
    """What the operator should do now, and in the end the verdict."""

    def __init__(self, close: Callable[[], object], again: Callable[[], object]) -> None:
        close_button = Button("Cancel", close, key="Esc", tip="Leave the rig check")
        again_button = Button("Check again", again)
        super().__init__("tune-vertical", "", "", close_button, again_button)
        self._close, self._again = close_button, again_button
        self.advice.setFixedWidth(720)
        self.progress = QProgressBar(maximum=100, textVisible=False)

    def follow(self, checker: RigChecker) -> None:
        result = checker.result
        self.progress.setValue(round(100 * checker.fraction))
        self._again.setVisible(result is not None)
        self._close.setText("Close  (Esc)" if result else "Cancel")
        if result is None:
            self.set_icon("tune-vertical")
            self.title.setText(checker.instruction)
            self.advice.setText("The check goes on by itself.")
            return
        figures = f"Room noise {result.room_noise_dbfs:.0f} dBFS."
        if result.levels_db:
            figures += f" Receivers {', '.join(f'{level:.1f}' for level in result.levels_db)} dBFS."
        if result.problems:
            self.set_icon("alert-outline", "warning")
        else:
            self.set_icon("check-circle-outline", "good")
        self.title.setText("The rig needs attention" if result.problems else "The rig is good")
        self.advice.setText("\n".join([signed(figures), *result.problems]))


class RigCheckPage(QWidget):
    """Checks an open rig, and stores nothing. `close` is called on leaving, or when the device fails."""

    def __init__(self, capture: Capture, signals: Signals, close: Callable[[], object]) -> None:
        super().__init__()
        assert capture.ring is not None
        self.capture, self._close = capture, close
        self._monitor = Monitor(capture.rig, capture.ring)
        self.guide, self._signals = RigGuide(close, self._begin), signals
        pane(column((Card("", (self.guide, 1), self.guide.progress), 1), self._signals), self)
        self._timer = QTimer(self, interval=POLL_MS)
        self._timer.timeout.connect(self._poll)
        self._timer.start()
        self._begin()

    def stop(self) -> None:
        self._timer.stop()
        self._monitor.close()

    def _begin(self) -> None:
        self._checker = RigChecker(self.capture, self._monitor)
        self.guide.follow(self._checker)

    def _poll(self) -> None:
        self.capture.poll()
        if self.capture.failure:
            self._close()
            return
        self._monitor.update()
        self._checker.update()
        self.guide.follow(self._checker)
        self._signals.follow(self._monitor, alive=self.capture.delivering)
