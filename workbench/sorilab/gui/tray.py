"""The jobs tray: a line for each job, with its progress, the time left and Cancel."""

from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QProgressBar, QVBoxLayout, QWidget

from sorilab.gui.widgets.buttons import Button
from sorilab.gui.widgets.layout import pane, row
from sorilab.gui.widgets.text import label
from sorilab.training.jobs import Job
from sorilab.wording import duration

BAR_STEPS = 1000
MOST_LINES = 5


def time_left(job: Job[Any]) -> str:
    """An estimate, so it claims no tenths of a second."""
    if (seconds := job.seconds_left()) is None or seconds < 1:
        return ""
    rough = f"{seconds:.0f} s" if seconds < 90 else f"{seconds / 60:.0f} min"
    return f"about {rough if seconds < 3600 else duration(seconds)} left"


class JobLine(QWidget):
    def __init__(self, title: str, job: Job[Any]) -> None:
        super().__init__()
        self.job = job
        self.message = label("", "muted")
        self.message.setMinimumWidth(1)
        self.left = label("", "muted")
        self.bar = QProgressBar(maximum=BAR_STEPS, textVisible=False)
        self.bar.setFixedWidth(240)
        self.cancel = Button("Cancel", job.cancel)
        self.cancel.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        pane(row(label(title), (self.message, 1), self.left, self.bar, self.cancel), self)
        self.follow()

    def follow(self) -> None:
        stopping = self.job.stop_asked_s is not None
        self.message.setText("Stopping…" if stopping else self.job.step.message)
        self.left.setText("" if stopping else time_left(self.job))
        self.bar.setValue(round(BAR_STEPS * self.job.step.fraction))
        self.cancel.setEnabled(not stopping)


class JobsTray(QFrame):
    """It is hidden while there is no job."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("tray")
        self.lines: list[JobLine] = []
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(16, 6, 16, 6)
        self._timer = QTimer(self, interval=150)
        self._timer.timeout.connect(self._follow)
        self.hide()

    def add(self, title: str, job: Job[Any]) -> None:
        self.lines.append(JobLine(title, job))
        self._column.addWidget(self.lines[-1])
        self._timer.start()
        self._follow()

    def _follow(self) -> None:
        for line in [line for line in self.lines if line.job.done()]:
            self.lines.remove(line)
            line.hide()
            line.deleteLater()
        for line in self.lines[MOST_LINES:]:
            line.hide()
        for line in self.lines[:MOST_LINES]:
            line.follow()
            line.show()
        self.setVisible(bool(self.lines))
        if not self.lines:
            self._timer.stop()
