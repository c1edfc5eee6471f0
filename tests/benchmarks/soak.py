"""One long take through PortAudio: is it bit-exact, and what does capture cost? Linux only."""

import os
import resource
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from sorilab.corpus.subjects import subject_called
from sorilab.recording.profiles import RIGS
from sorilab.recording.sessions import new_session
from sorilab_projects import Project
from tests.benchmarks.measuring import alone, timed
from tests.recording.rigging import compare_with_known, known_samples, open_sitting, start_take, until
from tests.virtual_card import VirtualCard

PIECE = 19_200


def feed(card):
    form = ("-d", "rig", "--rate=192000", "--channels=5", "--format=s32le")
    pipe = card.pacat(*form, stdin=subprocess.PIPE, bufsize=0).stdin
    with suppress(BrokenPipeError):
        for start in count(0, PIECE):
            pipe.write(known_samples(start, PIECE).tobytes())


def usage(pid):
    """CPU seconds and resident megabytes."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    ticks, pages = int(fields[11]) + int(fields[12]), int(fields[21])
    return ticks / os.sysconf("SC_CLK_TCK"), pages * resource.getpagesize() / 1e6


@contextmanager
def taking():
    """The card, and a sitting that has just begun a take of known samples from it."""
    with VirtualCard() as card, tempfile.TemporaryDirectory() as folder:
        os.environ.update(card.environment)
        threading.Thread(target=feed, args=[card], daemon=True).start()
        project = Project.create(folder)
        rig = RIGS.find("doppler").replace(device="rig", pre_roll_s=0)
        sitting = open_sitting(project, new_session(project, subject_called(project, "S1"), rig))
        until(lambda: sitting.recorder.monitor.peaks_db[1] > -6, sitting.poll)
        sitting.skip_checklist("benchmark")
        start_take(sitting)
        yield card, sitting


def soak(minutes):
    with taking() as (_, sitting):
        recorder = sitting.recorder
        began, (cpu_before_s, _), memory_mb = time.monotonic(), usage(recorder.capture.pid), []
        while (elapsed_s := time.monotonic() - began) < 60 * minutes and sitting.phase == "recording":
            time.sleep(0.5)
            sitting.poll()
            cpu_s, resident_mb = usage(recorder.capture.pid)
            memory_mb.append(resident_mb)
        sitting.press()
        (take,), saving_s = timed(recorder.close)
        peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
        right, _, wrong = compare_with_known(recorder.project, take)
    yield alone("Samples of 5 × 192 kHz that are exact", right)
    yield alone("Samples that are changed or follow a gap", wrong, at_most=0)
    yield alone("Capture, of one core", 100 * (cpu_s - cpu_before_s) / elapsed_s, "%", at_most=5)
    yield alone("Its memory after a tenth", memory_mb[len(memory_mb) // 10], "MB")
    yield alone("Its memory at the end", memory_mb[-1], "MB")
    yield alone("Saving and checking, CPU time", saving_s, "s")
    yield alone("Saving and checking, peak memory", peak_mb, "MB")


def minute():
    return soak(1)


def half_hour():
    return soak(30)
