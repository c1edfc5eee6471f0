"""Mishaps in mid-take on the virtual card: how soon the alarm comes, and what a stall costs. Linux only."""

import os
import signal
import time

from tests.benchmarks.measuring import alone
from tests.benchmarks.soak import taking
from tests.recording.rigging import compare_with_known, fill_the_disk, pass_time, until

MISHAPS = {
    "an unplugging": lambda card, capture: card.unplug(),
    "a hung device": lambda card, capture: card.hang(),
    "a full disk": lambda card, capture: fill_the_disk(capture),
    "a killed capture": lambda card, capture: os.kill(capture.pid, signal.SIGKILL),
}


def alarm_delay_s(mishap):
    with taking() as (card, sitting):
        pass_time(sitting, 1)
        mishap(card, sitting.recorder.capture)
        began = time.monotonic()
        until(lambda: sitting.phase == "alarm", sitting.poll)
        delay_s = time.monotonic() - began
        (take,) = sitting.recorder.close() or sitting.ledger.takes.values()
    assert "interrupted" in take.flags
    return delay_s


def gaps_after(frozen_s):
    with taking() as (_, sitting):
        pass_time(sitting, 1)
        os.kill(sitting.recorder.capture.pid, signal.SIGSTOP)
        time.sleep(frozen_s)
        os.kill(sitting.recorder.capture.pid, signal.SIGCONT)
        pass_time(sitting, 2)
        sitting.press()
        (take,) = sitting.recorder.close()
        gaps = compare_with_known(sitting.recorder.project, take)[2]
    assert not gaps or "lost samples" in take.flags
    return gaps


def mishaps():
    for name, mishap in MISHAPS.items():
        yield alone(f"Alarm after {name}", max(alarm_delay_s(mishap) for _ in range(2)), "s", at_most=2)
    yield alone("Gaps after capture is frozen for 0.5 s", gaps_after(0.5), at_most=0)
    yield alone("The same for 2 s; the take is flagged", gaps_after(2))
