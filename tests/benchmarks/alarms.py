"""How long after each mishap, in mid-take on the virtual card, the alarm is raised. Linux only."""

import os
import signal
import tempfile
import time

from sorilab.corpus.subjects import subject_called
from sorilab.recording.profiles import RIGS
from sorilab.recording.sessions import new_session
from sorilab_projects import Project
from tests.recording.rigging import (
    fill_the_disk,
    known_samples,
    open_sitting,
    pass_time,
    start_take,
    until,
)
from tests.virtual_card import VirtualCard

MISHAPS = {
    "unplugged device": lambda card, capture: card.unplug(),
    "hung device": lambda card, capture: card.hang(),
    "full disk": lambda card, capture: fill_the_disk(capture),
    "killed capture": lambda card, capture: os.kill(capture.pid, signal.SIGKILL),
}


def alarm_delay_s(project, card, mishap):
    card.feed(known_samples(0, 8 * 192_000))
    rig = RIGS.find("doppler").replace(device="rig")
    sitting = open_sitting(project, new_session(project, subject_called(project, "S1"), rig))
    sitting.skip_checklist("benchmark")
    start_take(sitting)
    pass_time(sitting, 2)
    mishap(card, sitting.recorder.capture)
    began = time.monotonic()
    until(lambda: sitting.phase == "alarm", sitting.poll)
    delay_s = time.monotonic() - began
    (take,) = sitting.recorder.close() or sitting.ledger.takes.values()
    assert "interrupted" in take.flags
    card.reset()
    return delay_s


def main():
    with VirtualCard() as card, tempfile.TemporaryDirectory() as folder:
        os.environ.update(card.environment)
        project = Project.create(folder)
        for name, mishap in MISHAPS.items():
            slowest_s = max(alarm_delay_s(project, card, mishap) for _ in range(3))
            print(f"{name:17} {slowest_s:.2f} s, the slowest of three (target: 2)")


if __name__ == "__main__":
    main()
