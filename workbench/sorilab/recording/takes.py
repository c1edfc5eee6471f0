"""Recording with no window: listing the devices, and making one take."""

import math
import time
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from pydantic_core import to_jsonable_python

from sorilab.corpus.subjects import subject_called
from sorilab.progress import SILENT, Cancelled, Progress
from sorilab.recording.mirror import open_mirror
from sorilab.recording.profiles import DEFAULT_RIG, RIGS
from sorilab.recording.recorder import Recorder
from sorilab.recording.sessions import new_session
from sorilab_devices.capture.handle import Capture, fresh_listing
from sorilab_devices.discovery import Listing
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.prompts import Prompt
from sorilab_projects.records.recordings import Recording
from sorilab_projects.records.rigs import Rig
from sorilab_projects.records.sessions import INTERRUPTED

POLL_S = 0.05
LONGEST_TAKE_S = 24 * 3600


def devices() -> Listing:
    """The `devices` that can be recorded from now, and the `problems` that hide others."""
    return fresh_listing()


def record(
    project: Project,
    subject: str,
    device: str = "",
    seconds: float | None = None,
    *,
    rig: str | Path | Rig = DEFAULT_RIG,
    host_api: str = "",
    text: str = "",
    options: Mapping[str, object] | None = None,
    mirror: str | Path | None = None,
    progress: Progress = SILENT,
) -> Recording:
    """Records one take of at least `seconds`, or until Ctrl+C, and returns it checked.

    A new subject is added, and the checklist is stored as skipped. Faults of quality are in the take's
    `flags`. If the take is cut short, what was captured is kept, and `SorilabError` is raised.
    """
    if seconds is not None and not (math.isfinite(seconds) and 0 < seconds <= LONGEST_TAKE_S):
        raise SorilabError(
            f"A take lasts more than 0 and at most {LONGEST_TAKE_S:,} seconds, not {seconds:g}."
        )
    chosen = _chosen_rig(rig, device, host_api, options or {})
    with ExitStack() as stack:
        capture = Capture(project.root, chosen.replace(pre_roll_s=0))
        stack.callback(capture.close)
        while capture.opened is None and not capture.failure:
            progress(0, "Opening the device")
            time.sleep(POLL_S / 5)
            capture.poll()
        capture.require_open()
        copy = open_mirror(project, mirror) if mirror else None
        session = new_session(project, subject_called(project, subject), chosen)
        recorder = Recorder(project, session, capture, copy)
        stack.callback(recorder.close, "Recording was cancelled during the take.")
        recorder.aligner.skip("Recorded with no window.", None, ())
        key = recorder.start(Prompt("", text) if text else None, seconds).key
        try:
            _wait(recorder, seconds, progress)
        except (KeyboardInterrupt, Cancelled):
            if seconds is not None:
                raise
            recorder.stop()
    return _outcome(recorder, key)


def _chosen_rig(rig: str | Path | Rig, device: str, host_api: str, options: Mapping[str, object]) -> Rig:
    found = rig if isinstance(rig, Rig) else RIGS.find(rig)
    if device and device.casefold() != found.device.casefold():
        found = found.replace(device=device, host_api="", options={} if found.device else found.options)
    return found.replace(
        host_api=host_api or found.host_api, options=found.options | to_jsonable_python(options)
    )


def _wait(recorder: Recorder, seconds: float | None, progress: Progress) -> None:
    while recorder.take:
        time.sleep(POLL_S)
        recorder.poll()
        kept_s = recorder.kept_s
        progress(kept_s / seconds if seconds else 0, f"Recording, {kept_s:.0f} s")
    progress(1, "Saving and checking")


def _outcome(recorder: Recorder, key: str) -> Recording:
    recording, failure = recorder.ledger.takes.get(key), recorder.capture.failure
    if recording is None:
        raise SorilabError(f"Nothing was recorded. {failure}")
    if recorder.save_failure:
        raise SorilabError(f"{failure} {recorder.save_failure}".strip())
    if INTERRUPTED in recording.flags:
        raise SorilabError(
            f"The take was interrupted. {failure} "
            f"Its first {recording.duration_s:.1f} s are kept as {recording.name}."
        )
    if recorder.mirror and recorder.mirror.failure:
        raise SorilabError(recorder.mirror.failure)
    return recording
