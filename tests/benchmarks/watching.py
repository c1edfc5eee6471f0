"""The real window on a virtual display, with a watch on how long its thread fails to answer."""

import os
import subprocess
import tempfile
import time
from contextlib import contextmanager
from itertools import pairwise

from PySide6.QtCore import QEventLoop, Qt, QTimer

from sorilab.gui.application import start_window

STALL_LIMIT_S = 0.1
TICK_MS = 2


@contextmanager
def display():
    """Starts Xvfb, gives the user no preferences, and yields the server's process id."""
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1366x768x24"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
        tempfile.TemporaryDirectory() as home,
    ):
        number = server.stdout.readline().strip()
        os.environ.update(DISPLAY=f":{number}", QT_QPA_PLATFORM="xcb", SORILAB_HOME=home)
        try:
            yield server.pid
        finally:
            server.terminate()


def settled(window):
    label = window.screens.get("label")
    return (
        window.isEnabled() and window.workspace.idle and not (label and label.editor.canvas.pictures.waiting)
    )


def watch(window, action, until=lambda: True):
    """Seconds until the action's work is done and painted, and the longest that an event had to wait."""
    loop, ticks = QEventLoop(), []

    def tick():
        ticks.append(time.perf_counter())
        if len(ticks) == 1:
            action()
        elif settled(window) and until():
            window.repaint()
            ticks.append(time.perf_counter())
            timer.stop()
            loop.quit()

    timer = QTimer(interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer, timeout=tick)
    timer.start()
    loop.exec()
    errors = [message for message, level in window.notices.history if level == "error"]
    assert not errors, errors
    return ticks[-1] - ticks[0], max(later - earlier for earlier, later in pairwise(ticks))


def pause(window, seconds):
    """Does nothing, as a user does between gestures, and gives the longest stall meanwhile."""
    end = time.perf_counter() + seconds
    return watch(window, lambda: None, lambda: time.perf_counter() > end)[1]


@contextmanager
def opened(project):
    window = start_window(project)
    window.activateWindow()
    try:
        yield window
    finally:
        window.close()
