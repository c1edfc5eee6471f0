"""Collecting garbage in the window's thread, and never for long."""

import gc

from PySide6.QtCore import QObject, QTimer

EVERY_MS = 200
THRESHOLDS = (700, 25, 100)
# So many new objects at once are a library or a project's records. They stay, and are slow to search.
BULK_OBJECTS = 20_000


def collect_garbage_here(owner: QObject) -> None:
    """Python collects in any thread it likes, and a widget destroyed off the GUI thread crashes Qt."""
    gc.disable()
    timer = QTimer(owner, interval=EVERY_MS)
    timer.timeout.connect(_collect_when_due)
    timer.start()


def let_go_of_bulk() -> None:
    """Once a project is closed, what was kept out of the search for garbage may be some."""
    gc.unfreeze()
    gc.collect()
    gc.freeze()


def _collect_when_due() -> None:
    counts = gc.get_count()
    due = [generation for generation, limit in enumerate(THRESHOLDS) if counts[generation] > limit]
    if counts[0] > BULK_OBJECTS:
        gc.freeze()
    elif due:
        gc.collect(due[-1])
