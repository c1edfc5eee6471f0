"""From starting the process to a window that shows the project's takes, beside importing its libraries."""

import subprocess
import sys
import time
from functools import partial

from tests.benchmarks.corpora import project_of
from tests.benchmarks.measuring import amount, best_of, goal
from tests.benchmarks.watching import display

LIBRARIES = "import PySide6.QtWidgets, pyqtgraph, h5py, os; print(flush=True); os._exit(0)"
WINDOW = """
import os
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from sorilab.cli.main import main

def look():
    [window] = [widget for widget in QApplication.topLevelWidgets() if hasattr(widget, "screens")]
    if window.screens["project"].recordings.table.rows:
        window.repaint()
        print(flush=True)
        os._exit(0)
    QTimer.singleShot(2, look)

run = QApplication.exec
QApplication.exec = lambda *_: (QTimer.singleShot(0, look), run())
main()
"""


def until_ready(script, *arguments):
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, "-c", script, *arguments], stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        return time.perf_counter() - start


def window():
    sizes = (10, 10_000)
    windows = [partial(until_ready, WINDOW, project_of(takes).root) for takes in sizes]
    with display():
        libraries_s, *times_s = best_of(9, partial(until_ready, LIBRARIES), *windows)
    yield {"Work": "Importing PySide6, pyqtgraph and h5py", "Time": amount(libraries_s)}
    for takes, time_s in zip(sizes, times_s, strict=True):
        ratio = time_s / libraries_s
        yield {
            "Work": f"The window with {takes:,} takes",
            "Time": amount(time_s),
            "Against the import": amount(ratio, "×"),
            "Goal": goal(ratio, "×", at_most=2),
        }
