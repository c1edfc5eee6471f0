"""Everyday work on a project of 10,000 takes, beside the same work on one of 100."""

import itertools
import shutil
import tempfile
import time
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication

import sorilab
from sorilab.gui.application import collect_garbage_here
from sorilab.gui.window import Window
from tests.benchmarks.corpora import project_of
from tests.benchmarks.measuring import SORILAB, best_of, seconds
from tests.benchmarks.start import WINDOW, until_ready
from tests.corpus.sounds import write_noise

SIZES = (100, 10_000)
SEEDS = itertools.count()


def new_file(root):
    write_noise(path := root.parent / "S0" / "new.wav", next(SEEDS), samples=80000)
    return path


def timed(window, action):
    """Until the window has settled and is painted."""
    start = time.perf_counter()
    action()
    while not window.workspace.idle:
        QApplication.processEvents()
        time.sleep(0.001)
    window.repaint()
    return time.perf_counter() - start


def filtering(window):
    search = window.screens["project"].search
    search.clear()
    return timed(window, lambda: search.setText("s0 river"))


def adding(window):
    window.screens["project"].search.clear()
    project = window.workspace.project
    work = partial(sorilab.import_sounds, project, new_file(project.root))
    return timed(window, lambda: window.workspace.run("Importing", work))


def main():
    application = QApplication([])
    collect_garbage_here(application)
    with tempfile.TemporaryDirectory() as scratch:
        roots = [shutil.copytree(project_of(takes).root, Path(scratch, str(takes))) for takes in SIZES]
        windows = {root: Window() for root in roots}
        for root, window in windows.items():
            window.show()
            timed(window, partial(window.show_project, sorilab.open(root)))
        record = ("--subject", "S0", "--device", "simulated", "--seconds", 1)
        for name, measure in {
            "command: list": lambda root: seconds(*SORILAB, "list", root),
            "command: list --json": lambda root: seconds(*SORILAB, "list", root, "--json"),
            "command: import one file": lambda root: seconds(*SORILAB, "import", root, new_file(root)),
            "command: record 1 s": lambda root: seconds(*SORILAB, "record", root, *record),
            "window: start and list": lambda root: until_ready(WINDOW, root),
            "window: filter": lambda root: filtering(windows[root]),
            "window: import one file": lambda root: adding(windows[root]),
        }.items():
            small, large = best_of(5, *(partial(measure, root) for root in roots))
            print(
                f"{name}: {small:.3f} s and {large:.3f} s, {large / small:.1f}x (target: at most 2x)",
                flush=True,
            )
        for window in windows.values():
            window.close()


if __name__ == "__main__":
    main()
