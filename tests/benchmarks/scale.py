"""Everyday commands on a project of 10,000 takes, beside the same on one of 100."""

import shutil
import tempfile
from functools import partial
from pathlib import Path

import sorilab
from tests.benchmarks.corpora import new_file, project_of
from tests.benchmarks.measuring import SORILAB, amount, best_of, goal, seconds

SIZES = (100, 10_000)
RECORD = ("--subject", "S0", "--device", "simulated", "--seconds", 1)
COMMANDS = {
    "`list`": lambda project: ("list", project.root),
    "`list --json`": lambda project: ("list", project.root, "--json"),
    "`status`": lambda project: ("status", project.root),
    "`import`, one file": lambda project: ("import", project.root, new_file(project)),
    "`record`, one second": lambda project: ("record", project.root, *RECORD),
}


def run(words, project):
    return seconds(*SORILAB, *words(project))


def commands():
    with tempfile.TemporaryDirectory() as scratch:
        projects = [
            sorilab.open(shutil.copytree(project_of(takes).root, Path(scratch, str(takes))))
            for takes in SIZES
        ]
        for title, words in COMMANDS.items():
            small_s, large_s = best_of(5, *(partial(run, words, project) for project in projects))
            yield {
                "Command": title,
                **{
                    f"{takes:,} takes": amount(one)
                    for takes, one in zip(SIZES, (small_s, large_s), strict=True)
                },
                "Ratio": amount(large_s / small_s, "×"),
                "Goal": goal(large_s / small_s, "×", at_most=2),
            }
