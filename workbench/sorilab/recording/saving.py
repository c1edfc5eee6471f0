"""A take's way into the project: its record before it starts, its file when it ends, then its check."""

import numpy as np

from sorilab.recording.checks.take import Delivery, Setup, check_take
from sorilab_projects import Project
from sorilab_projects.records.base import Record
from sorilab_projects.records.recordings import Channel, Recording
from sorilab_projects.records.sessions import CLOCK, NOT_CHECKED, Session, Take


def draft_take(session: Session, take: Take, text: str = "", *sources: Record) -> Recording:
    """The record of a take that has no samples yet. It is simulated if its session is."""
    rig = take.rig
    microphone, *receivers = rig.channel_names
    return Recording(
        name="_".join(filter(None, [session.name, take.prompt, f"t{take.number}"])),
        rate_hz=rig.rate_hz,
        channels=(Channel(name=microphone), *(Channel(name=name, sensor="ultrasonic") for name in receivers)),
        encoding=f"PCM_{rig.bits}",
        subject=session.subject,
        text=text,
        carrier_hz=rig.carrier_hz if receivers else None,
        flags=(NOT_CHECKED,),
        take=take,
        simulated=session.simulated,
        made_from=(session.id, *(source.id for source in sources)),
    )


def seal_take(project: Project, recording_id: str) -> Recording | None:
    """Stores a take whose journal has been let go. None if it ended before its first sample."""
    if not project.layout.journal(recording_id).exists() and project.find(recording_id) is None:
        return None
    return project.seal(Recording, recording_id)


def check_recording(project: Project, recording: Recording, *flags: str) -> Recording:
    """Checks a stored take, and stores the result, and any further flags, as its next version.

    The take is stored first, so a check that fails loses nothing, and what is checked is the file itself.
    """
    take = recording.take
    assert take is not None
    setup = Setup(
        rate_hz=recording.rate_hz,
        names=tuple(channel.name for channel in recording.channels),
        microphone=recording.columns("microphone")[0],
        receivers=tuple(recording.columns("ultrasonic")),
        carrier_hz=recording.carrier_hz,
        prompted=bool(recording.text),
    )
    with project.sound(recording) as sound:
        check = check_take(sound.blocks(), setup, _delivery(project, recording, take.reports_overflow))
    kept = (flag for flag in recording.flags if flag != NOT_CHECKED)
    found = tuple(dict.fromkeys([*kept, *flags, *check.flags]))
    return project.revise(recording, flags=found, take=take.replace(check=check))


def _delivery(project: Project, recording: Recording, reports_overflow: bool) -> Delivery:
    if not (ticks := project.columns(recording, CLOCK)):
        return Delivery(clock=None, overflows=None)
    block_starts = np.concatenate([[0], ticks["samples"][:-1]])
    # What was lost before the first block was never part of the take.
    overflows = [int(start) for start in block_starts[ticks["overflow"]] if start]
    clock = np.column_stack([ticks["samples"], ticks["clock_s"]])
    return Delivery(clock=clock, overflows=overflows if reports_overflow or overflows else None)
