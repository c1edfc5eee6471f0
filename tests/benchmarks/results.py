"""Coverage of the intervals on simulated tests, and the whole commands beside a pandas script."""

import sys
import tempfile
from itertools import count
from pathlib import Path

from sorilab_projects import Project
from tests.benchmarks.corpora import data
from tests.benchmarks.measuring import SORILAB, alone, best_of, command_cost, versus
from tests.listening.analysis import simulation

RUNS = 4000
# What a lab writes today. It treats votes as independent, and neither checks nor stores them.
PANDAS = """
import itertools, sys
import pandas, scipy.stats
scores = pandas.read_csv(sys.argv[1]).groupby("system")["score"]
print(scores.agg(["mean", "sem", "count"]).to_json())
groups = [group.to_numpy() for _, group in scores]
print([scipy.stats.ttest_ind(a, b).pvalue for a, b in itertools.combinations(groups, 2)])
"""


def coverage():
    headings = ("95 % interval covers", "False findings", "Naive covers", "Naive false findings")
    for name, design in simulation.DESIGNS.items():
        rates = simulation.rates(design, RUNS, seed=1)
        met = 0.93 <= rates[0] <= 0.97
        yield {
            "Design (simulated)": name,
            **{heading: f"{100 * rate:.1f} %" for heading, rate in zip(headings, rates, strict=True)},
            "Goal": "93 to 97 %" + ", **missed**" * (not met),
        }


def speed():
    header, *rows = (data() / "ratings" / "vcc2018_ratings.csv").read_text().splitlines()
    for copies in (1, 10):
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, "votes.csv")
            # Each copy has listeners of its own.
            copied = (row.replace(",R", f",{copy}R") for copy in range(copies) for row in rows)
            path.write_text("\n".join([header, *copied]))
            yield from _commands(path, f"{len(rows) * copies:,} votes")


def _commands(path, votes):
    root, names = Project.create(path.with_name("project")).root, count()
    importing, results, peer = best_of(
        3,
        lambda: command_cost(*SORILAB, "listen", "import", root, path, "--name", next(names)),
        lambda: command_cost(*SORILAB, "listen", "results", root, "0", "--json"),
        lambda: command_cost(sys.executable, "-c", PANDAS, path),
    )
    yield versus(f"`listen import`, {votes}", importing.cpu_s, "pandas", peer.cpu_s, at_least=2)
    yield versus(f"`listen results`, {votes}", results.cpu_s, "pandas", peer.cpu_s, at_least=2)
    yield versus(
        "Peak memory of the two", max(importing.peak_mb, results.peak_mb), "pandas", peer.peak_mb, "MB"
    )
    export = command_cost(*SORILAB, "listen", "export", root, "0", path.with_name("report"))
    yield alone(f"`listen export`, {votes}", export.cpu_s, "s")
