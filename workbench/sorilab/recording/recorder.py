"""An open rig recording for one session: takes are started here, and followed until they are safe."""

import shutil
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from sorilab.failures import explain
from sorilab.recording.alignment import Aligner
from sorilab.recording.mirror import Mirror
from sorilab.recording.monitor import Monitor
from sorilab.recording.saving import check_recording, draft_take, seal_take
from sorilab.recording.sessions import Ledger, store_session
from sorilab_devices.capture.handle import Capture
from sorilab_devices.capture.messages import Ended, Start, Started, Stop
from sorilab_projects import Project
from sorilab_projects.records.base import Record
from sorilab_projects.records.prompts import Prompt
from sorilab_projects.records.recordings import Recording
from sorilab_projects.records.sessions import REJECTED, Session, Take
from sorilab_projects.records.subjects import Subject

# Until the session has takes of its own to go by.
USUAL_TAKE_S = 6.0
# Shown, and never stored: the journal of such a take has its true flags.
NOT_SAVED = "not saved yet"


class Room(NamedTuple):
    """What still fits on the disk: takes like this session's, or seconds of one long take."""

    takes: int
    seconds: float


class Recorder:
    """No method but `close` waits for the device, for saving or for checks. Call `poll` often.

    Attributes:
        take: The take that has been started and not yet stopped.
        started_s: The monitor's time when its samples began to be kept, and the light said speak.
    """

    def __init__(
        self, project: Project, session: Session, capture: Capture, mirror: Project | None = None
    ) -> None:
        """`capture` has opened. The session is stored now, if it is new or its rig has changed."""
        assert capture.opened is not None
        assert capture.ring is not None
        device = capture.opened.device
        rig = capture.rig.replace(device=device.name, host_api=device.host_api)
        self.project, self.capture = project, capture
        self.session = store_session(project, session.replace(rig=rig), device.simulated)
        self.ledger = Ledger(project, self.session)
        self.aligner = Aligner(project, self.session)
        self.monitor = Monitor(rig, capture.ring)
        self.mirror = Mirror(project, mirror) if mirror else None
        self.take: Recording | None = None
        self.started_s: float | None = None
        self._unsaved: dict[str, str] = {}
        self._rejected: set[str] = set()
        self._unended: set[str] = set()
        self._saver = ThreadPoolExecutor(1, "saver")
        self._saving: dict[str, Future[Recording | None]] = {}
        self._sizes: list[int] = []
        self.keep(project.latest(Subject, session.subject), self.session)
        self.keep(
            *filter(None, [self.aligner.reference]), *self.ledger.takes.values(), *self.ledger.skips.values()
        )
        for recording in self.ledger.takes.values():
            if recording.take and recording.take.check is None:  # recovered after a crash
                self._saving[recording.key] = self._saver.submit(check_recording, project, recording)

    @property
    def busy(self) -> bool:
        """Whether a take is still being captured, saved or checked."""
        return bool(self._unended or self._saving)

    @property
    def kept_s(self) -> float:
        """For how long the light has said speak. It is right even if `poll` has not been called lately."""
        if self.started_s is None or self.capture.ring is None:
            return 0.0
        return self.capture.ring.written / self.session.rig.rate_hz - self.started_s

    @property
    def save_failure(self) -> str:
        """Why a take is still only a journal, if one is."""
        names = ", ".join(self.ledger.takes[key].name for key in self._unsaved)
        causes = " ".join(dict.fromkeys(self._unsaved.values()))
        kept = "What was captured is kept, and is saved when the project is next opened."
        return f"{names} could not be saved yet. {causes} {kept}" if names else ""

    @property
    def warnings(self) -> list[str]:
        """What is wrong now without having ended the recording."""
        stalled = "No samples are arriving. Wait a moment." if self.capture.stalled else ""
        return list(filter(None, [stalled, self.save_failure, self.mirror.failure if self.mirror else ""]))

    def start(self, prompt: Prompt | None, seconds: float | None = None) -> Recording:
        """Starts a take under the current alignment. With `seconds`, it stops by itself."""
        opened, alignment = self.capture.opened, self.aligner.current
        assert opened is not None
        assert alignment is not None
        code = prompt.code if prompt else ""
        earlier = self.ledger.last_take(code) if prompt else None
        take = Take(
            session=self.session.key,
            prompt=code,
            number=self.ledger.take_count(code) + 1,
            retake_of=earlier.key if earlier else None,
            alignment=alignment.id,
            rig=self.session.rig,
            driver=opened.device.driver,
            reports_overflow=opened.reports_overflow,
        )
        self.take = draft_take(self.session, take, prompt.text if prompt else "", alignment)
        self._unended.add(self.take.id)
        self.ledger.note_take(self.take)
        self.capture.send(Start(self.take, None if seconds is None else int(seconds * self.take.rate_hz) + 1))
        return self.take

    def stop(self, *, rejected: bool = False) -> None:
        """Ends the take after its post-roll. A rejected take is kept too, and flagged."""
        if self.take is None:
            return
        if rejected:
            self._rejected.add(self.take.id)
        if self.started_s is not None:
            self.aligner.note_take(self.monitor.carrier_levels_db(self.kept_s))
        self.capture.send(Stop())
        self.take = self.started_s = None

    def keep(self, *records: Record) -> None:
        """Has stored records copied to the mirror, if there is one."""
        if self.mirror:
            self.mirror.add(records)

    def reconnect(self) -> None:
        """Opens the same device again, after it has failed, and tries again to save what could not be."""
        self._follow([*self.capture.close(), *map(Ended, self._unsaved)])
        self._unsaved = {}
        self.capture = Capture(self.capture.root, self.session.rig)

    def poll(self) -> list[Recording]:
        """Catches up with the device, and returns the takes that have been checked since the last call."""
        opening = self.capture.ring is None
        events = self.capture.poll()
        if opening and self.capture.ring:
            self.monitor = Monitor(self.session.rig, self.capture.ring)
        self.monitor.update()
        self._follow(events)
        return self._collect()

    def room(self) -> Room:
        """A take stands on the disk twice while it is saved: as its journal and as its file."""
        try:
            free_bytes = shutil.disk_usage(self.project.root).free
        except OSError:
            return Room(0, 0.0)
        bytes_per_s = self.session.rig.bytes_per_s
        take_bytes = sum(self._sizes) / len(self._sizes) if self._sizes else USUAL_TAKE_S * bytes_per_s
        return Room(max(int(free_bytes / take_bytes) - 3, 0), free_bytes / (2 * bytes_per_s))

    def close(self, reason: str = "The session was closed during the take.") -> list[Recording]:
        """Releases the device, and waits until every take is stored, checked and mirrored."""
        self._follow(self.capture.close(reason))
        self.monitor.close()
        self._saver.shutdown()
        checked = self._collect()
        if self.mirror:
            self.mirror.close()
        return checked

    def _follow(self, events: list[Started | Ended]) -> None:
        for event in events:
            current = self.take is not None and event.recording_id == self.take.id
            if isinstance(event, Started):
                self.started_s = self.monitor.time_s if current else self.started_s
                continue
            if current:
                self.take = self.started_s = None
            self._unended.discard(event.recording_id)
            self._saving[event.recording_id] = self._saver.submit(self._save, event.recording_id)

    def _save(self, recording_id: str) -> Recording | None:
        if (recording := seal_take(self.project, recording_id)) is None:
            return None
        self.keep(recording)
        further_flags = [REJECTED] if recording_id in self._rejected else []
        checked = check_recording(self.project, recording, *further_flags)
        if not checked.flags:  # False starts are short, and would promise too much room.
            self._sizes.append(self.project.content_path(checked).stat().st_size)
        return checked

    def _collect(self) -> list[Recording]:
        checked = []
        for key in [key for key, saving in self._saving.items() if saving.done()]:
            try:
                recording = self._saving.pop(key).result()
            except Exception as error:
                self._unsaved[key] = explain(error)
                self.ledger.note_take(self.ledger.takes[key].replace(flags=(NOT_SAVED,)))
                continue
            if recording is None:
                self.ledger.forget_take(key)
            else:
                self.ledger.note_take(recording)
                self.keep(recording)
                checked.append(recording)
        return checked
