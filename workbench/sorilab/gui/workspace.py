"""What every screen shares: the open project, background work, the player, notices and navigation."""

from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from sorilab.failures import explain
from sorilab.gui.preferences import chosen_output, set_preference
from sorilab.training.jobs import Job, LocalPool
from sorilab_projects import Project

if TYPE_CHECKING:
    from sorilab_devices.player import Player

T = TypeVar("T")
Level = Literal["info", "warning", "error"]
ScreenName = Literal["project", "record", "label", "train", "listen", "results"]

WATCH_EVERY_MS = 1500


@dataclass(frozen=True)
class _Sequel:
    """What to do in the GUI thread when some work ends."""

    title: str
    on_done: Callable[[Any], object] | None
    on_failure: Callable[[BaseException], object] | None


class Workspace(QObject):
    """One open project in one window.

    Signals:
        changed: The project has other records than before, through this window or another program.
        job_started: The title and the `Job`.
        noticed: A message for the user, and its level.
        navigated: The screen asked for, and the key of the record to show there or "".
    """

    changed = Signal()
    job_started = Signal(str, object)
    noticed = Signal(str, str)
    navigated = Signal(str, str)
    _ended = Signal(object)

    def __init__(self, project: Project, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.project = project
        self._pool = LocalPool()
        self._threads = ThreadPoolExecutor(3, "background")
        self._pending: dict[Future[Any], _Sequel] = {}
        self._player: Player | None = None
        self._stamp = self._folder_stamp()
        self._ended.connect(self._follow_up, Qt.ConnectionType.QueuedConnection)
        self._watch = QTimer(self, interval=WATCH_EVERY_MS)
        self._watch.timeout.connect(self.look_for_changes)
        self._watch.start()

    @property
    def player(self) -> "Player":
        if self._player is None:
            from sorilab_devices.player import Player

            self._player = Player(chosen_output())
        return self._player

    def play_through(self, output: str | None) -> None:
        """Stops any sound, and remembers the output on this computer."""
        set_preference("output", output or "")
        self.player.close()
        self.player.device = output

    @property
    def idle(self) -> bool:
        """No job or background call is under way, or waiting to report."""
        return not self._pending

    def running_jobs(self) -> list[str]:
        return [sequel.title for future, sequel in self._pending.items() if isinstance(future, Job)]

    def run(
        self,
        title: str,
        work: Callable[..., T],
        on_done: Callable[[T], object] | None = None,
        on_failure: Callable[[BaseException], object] | None = None,
    ) -> Job[T]:
        """Runs `partial(verb, project, ...)` in a worker process, shown in the tray with Cancel.

        The callbacks run in the GUI thread. A failure is shown to the user, and then passed to
        `on_failure`, as is the `CancelledError` of a cancelled job.
        """
        job = self._pool.submit(work)
        self._expect(job, _Sequel(title, on_done, on_failure))
        self.job_started.emit(title, job)
        return job

    def background(
        self,
        work: Callable[[], T],
        on_done: Callable[[T], object] | None = None,
        on_failure: Callable[[BaseException], object] | None = None,
    ) -> Future[T]:
        """Like `run`, in a thread and not in the tray: for reading or storing that takes a moment."""
        future = self._threads.submit(work)
        self._expect(future, _Sequel("", on_done, on_failure))
        return future

    def notify(self, message: str, level: Level = "info") -> None:
        """Shows a message without taking the keyboard. Warnings and errors stay until dismissed."""
        self.noticed.emit(message, level)

    def go_to(self, screen: ScreenName, key: str = "") -> None:
        self.navigated.emit(screen, key)

    def stop_playing(self) -> None:
        if self._player is not None:
            self._player.stop()

    def look_for_changes(self) -> None:
        """Emits `changed` if there is any. It runs on a timer too; call it after storing something."""
        before, self._stamp = self._stamp, self._folder_stamp()
        if before != self._stamp:
            self.changed.emit()

    def close(self) -> None:
        """Cancels the jobs, and waits for what is being stored."""
        self._watch.stop()
        self._pending.clear()
        self._pool.shutdown(cancel_futures=True)
        self._threads.shutdown()
        if self._player is not None:
            self._player.close()
        self.project.close()

    def _expect(self, future: Future[T], sequel: _Sequel) -> None:
        self._pending[future] = sequel
        future.add_done_callback(self._ended.emit)

    def _follow_up(self, future: Future[Any]) -> None:
        if (sequel := self._pending.pop(future, None)) is None:
            return
        self.look_for_changes()
        error = CancelledError() if future.cancelled() else future.exception()
        if error is None:
            if sequel.on_done:
                sequel.on_done(future.result())
            return
        if not isinstance(error, CancelledError):
            self.notify(
                f"{sequel.title} failed. {explain(error)}" if sequel.title else explain(error), "error"
            )
        elif sequel.title:
            self.notify(f"{sequel.title} was cancelled. What it had stored is kept.")
        if sequel.on_failure:
            sequel.on_failure(error)

    def _folder_stamp(self) -> list[int]:
        stamp = []
        for shelf in self.project.shelves.values():
            with suppress(OSError):
                stamp.append(shelf.edition())
        return stamp


class Reader:
    """Background readings, one at a time: of those asked for meanwhile, only the newest is made.

    A reading that has been overtaken is still shown, or nothing would be for as long as a job goes on
    storing. So call `forget` first where the question has changed, and not just the project.
    """

    def __init__(self, workspace: Workspace, on_failure: Callable[[], object] = lambda: None) -> None:
        self._workspace, self._on_failure = workspace, on_failure
        self._waiting: tuple[Callable[[], Any], Callable[[Any], object]] | None = None
        self._running = self._wanted = False

    def ask(self, read: Callable[[], T], show: Callable[[T], object]) -> None:
        self._waiting = (read, show)
        self._start()

    def forget(self) -> None:
        """What was asked for so far is not shown."""
        self._waiting, self._wanted = None, False

    def _start(self) -> None:
        if self._running or self._waiting is None:
            return
        (read, show), self._waiting = self._waiting, None
        self._running = self._wanted = True
        self._workspace.background(
            read, partial(self._end, show), partial(self._end, lambda _: self._on_failure())
        )

    def _end(self, show: Callable[[Any], object], outcome: object) -> None:
        self._running, wanted = False, self._wanted
        self._start()
        if wanted:
            show(outcome)
