"""A session under way: the stage of the moment, the progress beside it, and the signals below."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QStackedWidget, QWidget

from sorilab.corpus.voice import Voice
from sorilab.gui.record.checklist_stage import ChecklistStage
from sorilab.gui.record.pause_stages import AlarmStage, BreakStage, RigCheckStage, SummaryStage
from sorilab.gui.record.progress_panel import ProgressPanel
from sorilab.gui.record.prompt_stage import PromptStage
from sorilab.gui.record.prompter import SubjectWindow
from sorilab.gui.record.signals import POLL_MS, POLLS_A_PICTURE, Signals
from sorilab.gui.record.stage import Stage
from sorilab.gui.widgets.layout import column, pane, row
from sorilab.gui.widgets.text import label
from sorilab.gui.workspace import Workspace
from sorilab.recording.sessions import take_status
from sorilab.recording.sitting import Phase, Sitting

POLLS_A_DISK_LOOK = 80


class LivePage(QWidget):
    def __init__(
        self, workspace: Workspace, sitting: Sitting, signals: Signals, finish: Callable[[], object]
    ) -> None:
        super().__init__()
        self.sitting = sitting
        self._workspace = workspace
        self.checklist = ChecklistStage(sitting, self.act)
        self.prompt = PromptStage(sitting, self.act, self._play)
        self.alarm = AlarmStage(sitting, self.act)
        self.summary = SummaryStage(sitting, self.act, finish)
        self.stages: dict[Phase, Stage] = {
            "checklist": self.checklist,
            "ready": self.prompt,
            "recording": self.prompt,
            "break": BreakStage(sitting, self.act),
            "rig check": RigCheckStage(sitting, self.act),
            "summary": self.summary,
            "alarm": self.alarm,
            "reconnecting": self.alarm,
        }
        self._stack = QStackedWidget()
        for stage in dict.fromkeys(self.stages.values()):
            self._stack.addWidget(stage)
        self.banner = label("", "badge", wrap=True)
        self.progress = ProgressPanel(sitting, self.act)
        self.signals = signals
        pane(column(self.banner, (pane(row((self._stack, 1), self.progress)), 1), self.signals), self)
        self.subject_window = SubjectWindow(self)
        self._stage: Stage | None = None
        self._shown: object = None
        self._voice: Voice | None = None
        self._polls = 0
        self._timer = QTimer(self, interval=POLL_MS)
        self._timer.timeout.connect(self._poll)

    def start(self) -> None:
        self._timer.start()
        self._refresh()

    def stop(self) -> None:
        self._timer.stop()
        self._stop_playing()
        self.subject_window.close()
        self.subject_window.deleteLater()

    def act(self, step: Callable[[], object]) -> None:
        try:
            step()
        finally:
            self._refresh()

    def _poll(self) -> None:
        recorder = self.sitting.recorder
        if self.sitting.poll() or self._state() != self._shown:
            self._refresh()
        self._polls += 1
        if self._polls % POLLS_A_DISK_LOOK == 0:
            self.progress.refresh_room()
        self.signals.follow(recorder.monitor, alive=recorder.capture.delivering)
        if self._polls % POLLS_A_PICTURE == 0 and self.isVisible():
            self.stages[self.sitting.phase].tick()

    def _warnings(self) -> list[str]:
        return [*self.sitting.recorder.warnings, *filter(None, [self.progress.warning])]

    def _state(self) -> object:
        sitting = self.sitting
        return sitting.phase, sitting.place, sitting.speak, sitting.recorder.busy, self._warnings()

    def _refresh(self) -> None:
        if self.sitting.phase == "recording":
            self._stop_playing()
        stage = self.stages[self.sitting.phase]
        if stage is not self._stage:
            self._stage = stage
            self._stack.setCurrentWidget(stage)
            stage.enter()
        stage.refresh()
        self.progress.refresh()
        self.subject_window.follow(self.sitting)
        self.banner.setText("\n".join(self._warnings()))
        self.banner.setVisible(bool(self.banner.text()))
        self._shown = self._state()

    def _play(self) -> None:
        self.sitting.hold()
        player, take = self._workspace.player, self.sitting.take_in_view
        was_playing = player.playing
        self._stop_playing()
        if was_playing or take is None:
            return
        if take.samples == 0:
            saving = take_status(take) == "checking"
            self._workspace.notify(f"{take.name} is {'still being saved' if saving else 'not saved yet'}.")
            return
        self._voice = Voice(self._workspace.project, take)
        player.play(self._voice, self._voice.rate_hz)

    def _stop_playing(self) -> None:
        if self._voice is not None:
            self._workspace.stop_playing()
            self._voice = None
