"""What a user does on each screen, in a project of 100 takes and in one of 10,000."""

import shutil
import tempfile
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt

import sorilab
from sorilab.gui.theme import apply_theme
from tests.benchmarks.corpora import kept, new_file, project_of
from tests.benchmarks.measuring import amount, apart, goal
from tests.benchmarks.watching import STALL_LIMIT_S, display, opened, pause, watch
from tests.gui.driving import click, open_screen, press

SIZES = (100, 10_000)
RUNS = 3
READING_S = 3


def with_products(takes):
    """Beside the takes stand the demo's model and sat tests."""

    def fill(project):
        sorilab.merge(project, project_of(takes).root)
        with tempfile.TemporaryDirectory() as folder:
            sorilab.merge(project, sorilab.demo(Path(folder, "demo")).root)

    return kept(f"{takes}-products", fill)


def turning(screen, tabs):
    for tab in (*range(1, tabs.count()), 0):
        yield f"{screen}: turn to a tab", partial(tabs.setCurrentIndex, tab)


def gestures(window):
    """In the order of a visit. A title that comes again is the same gesture once more."""
    project, screen = window.workspace.project, window.screens["project"]
    table = screen.recordings.table
    for text in ("s0 river", "s1 boat"):
        yield "Project: search", partial(screen.search.setText, text)
        yield "Project: clear the search", screen.search.clear
    yield "Project: sort", partial(table.horizontalHeader().setSortIndicator, 0, Qt.SortOrder.DescendingOrder)
    yield "Project: select a take", partial(table.selectRow, 3)
    yield "Project: select all", table.selectAll
    yield "Project: select a take", partial(table.selectRow, 4)
    yield from turning("Project", screen.tabs)
    for _ in range(3):
        work = partial(sorilab.import_sounds, project, new_file(project))
        yield "Project: import a file", partial(window.workspace.run, "Importing", work)
    yield "Record: first show", partial(open_screen, window, "record")
    yield "Label: first show", partial(open_screen, window, "label")
    label = window.screens["label"]
    for _ in range(3):
        yield "Label: edit", lambda: [press(window, key) for key in ("Ctrl+A", "S")]
        yield "Label: accept, and show the next", partial(press, window, "Return")
    yield "Label: search", partial(label.queue.filter.setText, "s0")
    yield "Train: first show", partial(open_screen, window, "train")
    yield from turning("Train", window.screens["train"].tabs)
    yield "Listen: first show", partial(open_screen, window, "listen")
    yield "Listen: open the builder", partial(click, window.screens["listen"], "New test")
    yield from turning("Listen", window.screens["listen"].tabs)
    yield "Results: first show", partial(open_screen, window, "results")
    yield from turning("Results", window.screens["results"].tabs)
    for name in window.rail.buttons:
        yield "Go back to a screen", partial(open_screen, window, name)
    yield "Change the theme", partial(apply_theme, "dark")
    yield "Open another project", partial(window.open_folder, project.root.with_name("other"), new=True)


def visit(root):
    """For each gesture, the mean seconds that it took and its longest stall."""
    seen = {}
    with (
        tempfile.TemporaryDirectory() as scratch,
        opened(sorilab.open(shutil.copytree(root, Path(scratch, "project")))) as window,
    ):
        watch(window, lambda: None)
        seen["Idle, after the start"] = [(None, pause(window, READING_S))]
        for title, gesture in gestures(window):
            taken_s, stall_s = watch(window, gesture)
            seen.setdefault(title, []).append((taken_s, max(stall_s, pause(window, 0.2))))
    return {
        title: (all(taken) and sum(taken) / len(taken), max(stalls))
        for title, (taken, stalls) in ((title, zip(*pairs, strict=True)) for title, pairs in seen.items())
    }


def screens():
    roots = [with_products(takes).root for takes in SIZES]
    with display():
        visits = [apart(visit, root) for root in roots * RUNS]
    for title in visits[0]:
        row = {"Gesture": title}
        stalls_s = []
        for place, takes in enumerate(SIZES):
            taken_s, stall_s = map(
                min, zip(*(one[title] for one in visits[place :: len(SIZES)]), strict=True)
            )
            row[f"{takes:,} takes"] = amount(taken_s) if taken_s else ""
            stalls_s.append(stall_s)
        limit = goal(max(stalls_s), "s", at_most=STALL_LIMIT_S)
        yield row | {"Longest stall": " / ".join(map(amount, stalls_s)), "Goal": limit}
