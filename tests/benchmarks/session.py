"""A long session in the real window, by keyboard alone: does the last take save as fast as the first?

python -m tests.benchmarks.session [PROMPTS [RIG]]

Each prompt is one short word, on the simulated rig. The `microphone` rig is the sterner test, since
compressing five channels would hide a cost that grows with the project.
"""

import os
import sys
import tempfile
import time
from itertools import product
from pathlib import Path
from statistics import median

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from sorilab.gui.garbage import collect_garbage_here
from sorilab.gui.window import Window
from sorilab.recording.recorder import Recorder
from sorilab_projects import Project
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


def longest_turn(application):
    """The most CPU time that the window's thread has spent between two turns of its event loop."""
    state = {"at": time.thread_time(), "longest": 0.0}

    def turn():
        state["longest"] = max(state["longest"], time.thread_time() - state["at"])
        state["at"] = time.thread_time()

    QTimer(application, interval=5, timeout=turn).start()
    return state


def main(folder, prompts=1000, rig="microphone"):
    prompts = int(prompts)
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ["SORILAB_HOME"] = str(folder / "home")
    application, window, project = QApplication([]), Window(), Project.create(folder / "project")
    collect_garbage_here(application)
    prompt_list(project, *(WORDS[n % len(WORDS)] for n in range(prompts)))
    window.show_project(project)
    window.show()
    live = start(set_up(window, rig=rig, speed=16 if rig == "microphone" else 4, seed=1))
    go_through_checklist(live)
    saves, keys, turns = timed_saves(), [], longest_turn(application)
    while live.sitting.phase != "summary":
        if live.sitting.phase == "checklist":
            go_through_checklist(live)
        press(window, "Space")
        wait(lambda: live.prompt.prompter.speak)
        pass_time(live, 1.5)
        before = time.thread_time()
        press(window, "Space")
        keys.append(time.thread_time() - before)
    until(lambda: not live.sitting.recorder.busy, application.processEvents, timeout_s=3600)
    print(f"simulated takes: {dict(live.sitting.ledger.counts())}")
    some = max(prompts // 20, 1)
    for name, costs in (
        ("saving and checking, for each second of sound", saves),
        ("the key that stops", keys),
    ):
        first, last = 1e3 * median(costs[:some]), 1e3 * median(costs[-some:])
        print(f"{name}: {first:.1f} ms of CPU in the first {some} takes, {last:.1f} ms in the last {some}")
    print(f"longest turn of the window's thread: {1e3 * turns['longest']:.0f} ms of CPU")
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), *sys.argv[1:])
