"""The parent's side of the capture process: starting it, hearing from it, and noticing that it is gone."""

import os
import queue
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from pickle import dumps

from sorilab_devices.capture.messages import (
    Command,
    Ended,
    Failed,
    ListDevices,
    Open,
    Opened,
    Quit,
    Start,
    Started,
    receive,
    send,
)
from sorilab_devices.capture.ring import Ring
from sorilab_devices.discovery import Listing
from sorilab_projects.errors import SorilabError
from sorilab_projects.records.rigs import Rig

STALLED_AFTER_S = 1.5
GIVEN_UP_AFTER_S = 10.0
LIST_WITHIN_S = 30.0
OPEN_WITHIN_S = 60.0
QUIT_WITHIN_S = 30.0
_LONGEST_POLL_S = 0.5

SOUND_SYSTEM_FAILED = (
    "The sound system has failed: there is no sound input. Replug the interface, or restart."
)


def _spawn() -> subprocess.Popen[bytes]:
    """A new interpreter, which `multiprocessing` would also make run the user's main script again."""
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
        "SD_ENABLE_ASIO": "1",  # often the only way to all of an interface's inputs on Windows
        "OMP_NUM_THREADS": "1",
    }
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "sorilab_devices.capture.process"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=environment,
    )


def fresh_listing() -> Listing:
    """The devices as of now. PortAudio looks for them only when it starts, so a new process asks."""
    with _spawn() as process:
        try:
            said, _ = process.communicate(dumps(ListDevices()), LIST_WITHIN_S)
        except subprocess.TimeoutExpired:
            process.kill()
            said, _ = process.communicate()
    *_, known = (
        Listing((), (), complete=False),
        *(one for one in receive(BytesIO(said)) if isinstance(one, Listing)),
    )
    return known if known.complete else replace(known, problems=(*known.problems, SOUND_SYSTEM_FAILED))


class Capture:
    """A rig that is being opened, is open, or has failed. Only `close` waits.

    Use it from one thread, and `poll` several times a second. Whatever becomes of the process, each
    `Start` is answered by one `Ended`.

    Attributes:
        opened: The device, once its first samples have arrived.
        ring: Its last seconds, from then on.
        failure: Why capture is over, unless `close` ended it.
        running: Whether the process may still have something to say.
    """

    def __init__(self, root: Path, rig: Rig) -> None:
        self.root, self.rig = root, rig
        self.opened: Opened | None = None
        self.ring: Ring | None = None
        self.failure = ""
        self.running = True
        self._process = _spawn()
        self._inbox: queue.SimpleQueue[object] = queue.SimpleQueue()
        self._unended: list[str] = []
        self._closing = False
        self._written, self._polled_at, self._still_s = 0, time.monotonic(), 0.0
        self._listener = threading.Thread(target=self._listen, name="capture", daemon=True)
        self._listener.start()
        self.send(Open(root, rig))

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def stalled(self) -> bool:
        """The process lives but delivers nothing. It may come back, with a gap that the checks will flag."""
        return (
            self.opened is not None and self.running and not self.failure and self._still_s > STALLED_AFTER_S
        )

    @property
    def delivering(self) -> bool:
        return self.opened is not None and not self.failure and not self.stalled

    def require_open(self) -> None:
        """Raises the reason why the device was refused, if it was."""
        if self.failure:
            raise SorilabError(self.failure)

    def send(self, command: Open | Command) -> None:
        assert self._process.stdin is not None
        if isinstance(command, Start):
            self._unended.append(command.recording.id)
        send(self._process.stdin, command)

    def poll(self) -> list[Started | Ended]:
        """What has happened to takes since the last call."""
        events: list[Started | Ended] = []
        gone = not self._listener.is_alive()
        while not self._inbox.empty():
            match message := self._inbox.get():
                case Opened():
                    self._join(message)
                case Failed():
                    self.failure = self.failure or message.message
                case Started():
                    events.append(message)
                case Ended():
                    events.append(message)
                    self._unended.remove(message.recording_id)
        if gone:
            self._fail(
                "The capture process was killed, or has crashed." if self.opened else SOUND_SYSTEM_FAILED
            )
            events += map(Ended, self._unended)
            self._unended, self.running = [], False
        elif self._watch() > (GIVEN_UP_AFTER_S if self.opened else OPEN_WITHIN_S):
            self._fail("The device does not answer. Check its cable and power.")
            self._process.kill()
        return events

    def close(self, reason: str = "The session was closed during the take.") -> list[Started | Ended]:
        """Waits for the process to end, and returns its last events."""
        self._closing = True
        self.send(Quit(reason))
        if self.opened:
            self._listener.join(QUIT_WITHIN_S if self._unended else STALLED_AFTER_S)
        self._process.kill()
        self._listener.join()
        return self.poll()

    def _listen(self) -> None:
        assert self._process.stdout is not None
        assert self._process.stdin is not None
        with self._process.stdout:
            for message in receive(self._process.stdout):
                self._inbox.put(message)
        self._process.wait()  # Only now has the system freed the locks of its journals.
        with suppress(OSError):
            self._process.stdin.close()

    def _join(self, opened: Opened) -> None:
        with suppress(FileNotFoundError):  # The process has died since, which is reported next.
            self.ring = Ring(self.rig.rate_hz, len(self.rig.inputs), opened.ring)
            self.opened, self._still_s = opened, 0.0

    def _fail(self, message: str) -> None:
        if not self._closing:
            self.failure = self.failure or message

    def _watch(self) -> float:
        """For how long the ring has stood still, leaving out any time for which this process did too."""
        now, written = time.monotonic(), self.ring.written if self.ring else 0
        waited_s = min(now - self._polled_at, _LONGEST_POLL_S)
        self._still_s = self._still_s + waited_s if written == self._written else 0.0
        self._written, self._polled_at = written, now
        return self._still_s
