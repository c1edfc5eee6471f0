"""Coverage of the intervals on simulated tests, and the whole commands' time beside a pandas script.

Needs SORILAB_TEST_DATA, and pandas for the peer. `speed` or `coverage` as an argument runs that half.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from sorilab_projects import Project
from tests.listening.analysis import simulation

RUNS = 4000
SORILAB = [sys.executable, str(Path(__file__).parents[2] / "main.py")]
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
    print(f"Simulated, {RUNS} tests each: coverage, false findings; the same for the naive interval")
    for name, design in simulation.DESIGNS.items():
        print(f"{name:20}", *(f"{100 * rate:5.1f} %" for rate in simulation.rates(design, RUNS, seed=1)))


def cost(*command):
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return f"{usage.ru_utime + usage.ru_stime:.2f} s, {usage.ru_maxrss // 1024} MB"


def speed():
    source = Path(os.environ["SORILAB_TEST_DATA"]) / "ratings" / "vcc2018_ratings.csv"
    header, *rows = source.read_text().splitlines()
    with tempfile.TemporaryDirectory() as scratch:
        root = Project.create(Path(scratch) / "project").root
        for times in (1, 10):
            name, path = f"x{times}", Path(scratch) / f"x{times}.csv"
            with path.open("w") as file:  # Each copy has listeners of its own.
                print(header, file=file)
                for copy in range(times):
                    print(*(row.replace(",R", f",{copy}R") for row in rows), sep="\n", file=file)
            print(f"{len(rows) * times:,} votes: CPU time and peak memory")
            print("  listen import ", cost(*SORILAB, "listen", "import", root, path))
            print("  listen results", cost(*SORILAB, "listen", "results", root, name, "--json"))
            print("  listen export ", cost(*SORILAB, "listen", "export", root, name, Path(scratch) / name))
            print("  pandas        ", cost(sys.executable, "-c", PANDAS, path))


if __name__ == "__main__":
    for half in (speed, coverage):
        if half.__name__ in sys.argv or len(sys.argv) == 1:
            half()
