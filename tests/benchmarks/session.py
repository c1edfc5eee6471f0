"""A long session in the real window, by keyboard alone: does the last take save as fast as the first?

Each prompt is one short word, on the simulated rig. The `microphone` rig is the sterner test, since
compressing five channels would hide a cost that grows with the project.
"""

import tempfile
import time
from itertools import product
from pathlib import Path
from statistics import median

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from sorilab.recording.recorder import Recorder
from sorilab_projects import Project
from tests.benchmarks.measuring import alone
from tests.benchmarks.watching import STALL_LIMIT_S, display, opened
from tests.gui.driving import press
from tests.gui.record.operator import go_through_checklist, pass_time, set_up, start, wait
from tests.recording.rigging import prompt_list, until

WORDS = ["".join(letters) for letters in product("mnlbd", "aiuo", "mnlbd", "aiuo")]


def timed_saves():
    """The CPU time of each take's saving and checking, for each second of its sound."""
    costs, save = [], Recorder._save

    def timed(recorder, recording_id):
        before = time.thread_time()
        recording = save(recorder, recording_id)
        costs.append((time.thread_time() - before) / recording.duration_s)
        return recording

    Recorder._save = timed
    return costs


def longest_turn(window):
    """The most CPU time that the window's thread has spent between two turns of its event loop."""
    state = {"at": time.thread_time(), "longest": 0.0}

    def turn():
        state["longest"] = max(state["longest"], time.thread_time() - state["at"])
        state["at"] = time.thread_time()

    QTimer(window, interval=5, timeout=turn).start()
    return state


def read_aloud(window):
    live = start(set_up(window, rig="microphone", speed=16, seed=1))
    go_through_checklist(live)
    saves, turns = timed_saves(), longest_turn(window)
    while live.sitting.phase != "summary":
        press(window, "Space")
        wait(lambda: live.prompt.prompter.speak)
        pass_time(live, 1.5)
        press(window, "Space")
    until(lambda: not live.sitting.recorder.busy, QApplication.processEvents, timeout_s=3600)
    return saves, turns["longest"]


def session(prompts):
    with display(), tempfile.TemporaryDirectory() as scratch:
        project = Project.create(Path(scratch, "project"))
        prompt_list(project, *(WORDS[n % len(WORDS)] for n in range(prompts)))
        with opened(project) as window:
            saves, longest_s = read_aloud(window)
    some = prompts // 20
    yield alone(f"Saving and checking a second of sound, first {some} takes", median(saves[:some]), "s")
    yield alone(f"The same, last {some} takes", median(saves[-some:]), "s")
    yield alone("Longest turn of the window's thread", longest_s, "s", at_most=STALL_LIMIT_S)


def thousand_prompts():
    return session(1000)
