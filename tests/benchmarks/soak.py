"""One long take through PortAudio: is it bit-exact, and what does capture cost? Linux only.

python -m tests.benchmarks.soak [MINUTES]
"""

import os
import resource
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

from sorilab.corpus.subjects import subject_called
from sorilab.recording.profiles import RIGS
from sorilab.recording.sessions import new_session
from sorilab_projects import Project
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


def main(minutes):
    with VirtualCard() as card, tempfile.TemporaryDirectory() as folder:
        os.environ.update(card.environment)
        threading.Thread(target=feed, args=[card], daemon=True).start()
        project = Project.create(folder)
        rig = RIGS.find("doppler").replace(device="rig", pre_roll_s=0)
        sitting = open_sitting(project, new_session(project, subject_called(project, "S1"), rig))
        recorder = sitting.recorder
        until(lambda: recorder.monitor.peaks_db[1] > -6, sitting.poll)
        sitting.skip_checklist("benchmark")
        start_take(sitting)
        began, (cpu_before_s, _), memory_mb = time.monotonic(), usage(recorder.capture.pid), []
        while (elapsed_s := time.monotonic() - began) < 60 * minutes and sitting.phase == "recording":
            time.sleep(0.5)
            sitting.poll()
            cpu_s, resident_mb = usage(recorder.capture.pid)
            memory_mb.append(resident_mb)
        sitting.press()
        print(f"capture: {100 * (cpu_s - cpu_before_s) / elapsed_s:.1f} % of a core (target: under 5)")
        early_mb = memory_mb[len(memory_mb) // 10]
        print(f"its memory: {early_mb:.0f} MB after a tenth, {memory_mb[-1]:.0f} MB at the end", flush=True)
        cpu_before_s = time.process_time()
        (take,) = recorder.close()
        saving_s, peak_mb = time.process_time() - cpu_before_s, resource.getrusage(0).ru_maxrss / 1e3
        print(f"saving and checking: {saving_s:.0f} s of CPU, with a peak of {peak_mb:.0f} MB")
        right, silent, wrong = compare_with_known(project, take)
        print(f"{take.duration_s:.0f} s: {right:,} samples exact, {silent:,} silent")
        print(f"samples that are changed or follow a gap: {wrong:,}")
        for detector in take.take.check.gap_detectors[:2]:  # The others need a carrier, and this is noise.
            print(f"gaps by the {detector.name}: {detector.gaps}")


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 30)
