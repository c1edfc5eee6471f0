"""Whatever ends a take early, what was captured is kept and flagged, and earlier takes are untouched."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from sorilab.corpus.projects import check
from sorilab.corpus.subjects import subject_called
from sorilab.recording.profiles import RIGS
from sorilab.recording.sessions import new_session
from sorilab.recording.takes import record
from sorilab_projects import Project
from sorilab_projects.records.recordings import Recording
from tests.conftest import ROOT
from tests.recording.rigging import (
    compare_with_known,
    fill_the_disk,
    known_samples,
    open_sitting,
    pass_time,
    prompt_list,
    read_prompt,
    settle,
    simulated_rig,
    start_take,
    until,
)

posix_only = pytest.mark.skipif(sys.platform != "linux", reason="it sends signals and limits other processes")
ONE_SECOND_BYTES = 192_000 * 5 * 4


@pytest.fixture
def earlier(project):
    """A take from before, which must come through unchanged."""
    take = record(project, "S1", "simulated", 0.3, rig="microphone", options={"speed": 20})
    content = project.content_path(take).read_bytes()
    yield take
    assert project.content_path(take).read_bytes() == content
    assert check(Project.open(project.root)) == []


@contextmanager
def recording_command(project, device, *seconds):
    """`sorilab record`, once it has journalled a second."""
    command = [
        sys.executable,
        ROOT / "main.py",
        "record",
        project.root,
        "--subject",
        "S1",
        "--device",
        device,
    ]
    options = {
        "stderr": subprocess.PIPE,
        "stdout": subprocess.DEVNULL,
        "text": True,
        "start_new_session": True,
    }
    with subprocess.Popen([*command, *seconds], **options) as process:
        try:
            journals = project.layout.work.glob
            until(lambda: any(path.stat().st_size > ONE_SECOND_BYTES for path in journals("*.journal")))
            yield process
        finally:
            process.kill()


def recovered(project):
    """The second take, once opening the project finds it."""
    return until(lambda: Project.open(project.root).current(Recording)[1:])[0]


@pytest.mark.parametrize("mishap", ["unplug", "hang"])
def test_a_lost_device_ends_the_command_with_a_failure(project, earlier, virtual_card, mishap):
    virtual_card.feed(known_samples(0, 20 * 192_000))
    with recording_command(project, "rig", "--seconds", "60") as process:
        getattr(virtual_card, mishap)()
        message = process.communicate(timeout=90)[1]
    assert process.returncode == 1
    assert "interrupted" in message
    take = recovered(project)
    assert "interrupted" in take.flags
    assert "'rig'" in take.take.interruption
    assert take.duration_s >= 0.95
    assert compare_with_known(project, take)[2] == 0


def test_capture_ends_its_take_safely_when_the_program_is_killed(project, earlier):
    with recording_command(project, "simulated", "--seconds", "60") as process:
        process.kill()
    take = recovered(project)
    assert (take.flags, take.take.interruption) == (("interrupted",), "Sorilab was ended during the take.")
    assert take.duration_s >= 0.95


@posix_only
def test_a_take_is_recovered_when_every_process_is_killed(project, earlier):
    with recording_command(project, "simulated", "--seconds", "60") as process:
        os.killpg(process.pid, signal.SIGKILL)
    take = recovered(project)
    assert take.flags == ("interrupted",)
    assert take.duration_s >= 0.95


@posix_only
@pytest.mark.parametrize(("seconds", "code"), [((), 0), (("--seconds", "60"), 130)])
def test_ctrl_c_ends_an_open_take_and_interrupts_a_timed_one(project, seconds, code):
    with recording_command(project, "simulated", *seconds) as process:
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(90) == code
    (take,) = project.current(Recording)
    assert ("interrupted" in take.flags) == bool(code)


def kill(capture):
    os.kill(capture.pid, signal.SIGKILL)


@posix_only
@pytest.mark.parametrize(("mishap", "cause"), [(kill, "killed"), (fill_the_disk, "Cannot write")])
def test_a_sitting_raises_the_alarm_and_goes_on_at_the_same_prompt(project, earlier, mishap, cause):
    session = new_session(
        project,
        subject_called(project, "S1"),
        simulated_rig("microphone"),
        prompt_list(project, "Mama", "Papa"),
    )
    sitting = open_sitting(project, session)
    try:
        sitting.skip_checklist("practice")
        start_take(sitting)
        until(lambda: any(path.stat().st_size > 48_000 * 4 for path in project.layout.work.glob("*.journal")))
        mishap(sitting.recorder.capture)
        until(lambda: sitting.phase == "alarm", sitting.poll)
        assert cause in sitting.recorder.capture.failure
        assert not sitting.speak
        settle(sitting)
        partial = sitting.ledger.last_take("0001")
        assert "interrupted" in partial.flags
        assert partial.duration_s > 0.9
        sitting.reconnect()
        until(lambda: sitting.phase == "checklist", sitting.poll)
        sitting.skip_checklist("practice")
        read_prompt(sitting)
    finally:
        sitting.recorder.close()
    again = sitting.ledger.last_take("0001")
    assert (again.flags, again.take.number, again.take.retake_of) == ((), 2, partial.key)


@posix_only
def test_a_suspended_capture_warns_and_its_gap_is_flagged(project, virtual_card):
    virtual_card.feed(known_samples(0, 20 * 192_000))
    sitting = open_sitting(
        project,
        new_session(project, subject_called(project, "S1"), RIGS.find("doppler").replace(device="rig")),
    )
    recorder = sitting.recorder
    try:
        sitting.skip_checklist("practice")
        start_take(sitting)
        pass_time(sitting, 1.5)
        os.kill(recorder.capture.pid, signal.SIGSTOP)
        until(lambda: recorder.warnings, sitting.poll)
        assert not sitting.speak
        os.kill(recorder.capture.pid, signal.SIGCONT)
        pass_time(sitting, 2)
        assert (sitting.speak, recorder.warnings) == (True, [])
        sitting.press()
    finally:
        recorder.close()
    (take,) = project.current(Recording)
    assert ("lost samples" in take.flags) == (compare_with_known(project, take)[2] > 0)
    assert "interrupted" not in take.flags
