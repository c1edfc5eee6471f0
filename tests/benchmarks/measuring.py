"""Clocks, and the rows that set a figure beside its peer and its goal."""

import multiprocessing
import subprocess
import sys
import time
from collections import namedtuple
from concurrent.futures import ProcessPoolExecutor

SORILAB = (sys.executable, "-m", "sorilab")
Cost = namedtuple("Cost", "cpu_s peak_mb wall_s")
STARTER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(sum(used[:2]), used.ru_maxrss / 1024, time.perf_counter() - start)
"""


def timed(work, *arguments, **options):
    """The result, and the CPU seconds that this process spent on it."""
    start = time.process_time()
    return work(*arguments, **options), time.process_time() - start


def cpu_s(work, *arguments, **options):
    return timed(work, *arguments, **options)[1]


def command_cost(*command, **options):
    """A whole command's times and peak memory. Its parent's memory counts, so that is a small process."""
    printed = subprocess.check_output([sys.executable, "-c", STARTER, *map(str, command)], **options)
    return Cost(*map(float, printed.split()))


def seconds(*command, **options):
    return command_cost(*command, **options).wall_s


def apart(work, *arguments):
    """Runs in a fresh process, which has imported and cached nothing yet."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(work, *arguments).result()


def best_of(runs, *measures):
    """The least of each measure. They take turns, so that a busy moment hits them alike."""
    return [
        min(times) for times in zip(*([measure() for measure in measures] for _ in range(runs)), strict=True)
    ]


def amount(value, unit="s"):
    """To three digits, with short times in milliseconds."""
    if unit == "s" and value < 0.1:
        value, unit = 1000 * value, "ms"
    return f"{value:,.0f} {unit}".strip() if abs(value) >= 100 else f"{value:.3g} {unit}".strip()


def goal(value, unit="", *, at_least=None, at_most=None):
    if at_least is not None:
        return f"≥ {amount(at_least, unit)}" + ", **missed**" * bool(value < at_least)
    if at_most is not None:
        return f"≤ {amount(at_most, unit)}" + ", **missed**" * bool(value > at_most)
    return ""


def versus(work, ours, peer, theirs, unit="s", *, at_least=None):
    """A cost beside a peer's. The gain is how many times smaller ours is, and the goal is on the gain."""
    return {
        "Work": work,
        "Sorilab": amount(ours, unit),
        "Peer": f"{peer}, {amount(theirs, unit)}",
        "Gain": amount(theirs / ours, "×"),
        "Goal": goal(theirs / ours, "×", at_least=at_least),
    }


def alone(work, value, unit="", *, at_least=None, at_most=None):
    """A figure that has no peer. It can stand in one table with rows of `versus`."""
    limit = goal(value, unit, at_least=at_least, at_most=at_most)
    return {"Work": work, "Sorilab": amount(value, unit), "Goal": limit}
