"""Runs the benchmarks whose tables the manual shows, each in a process of its own, and prints the tables.

A page asks for a table with the lines `<!-- benchmark: MODULE.FUNCTION -->` and `<!-- end -->`. The function
yields the rows, each a dict from heading to text. `long` after the name marks one that takes many minutes.
"""

import argparse
import importlib
import os
import re
import sys
import time
import traceback
from pathlib import Path

from tests.benchmarks.measuring import apart

DOCS = Path(__file__).parents[2] / "docs"
PLACE = re.compile(r"(<!-- benchmark: (?P<name>[\w.]+)(?P<long> long)? -->\n).*?(<!-- end -->)", re.DOTALL)


def places():
    for page in sorted(DOCS.glob("*.md")):
        for place in PLACE.finditer(page.read_text("utf-8")):
            yield page, place["name"], bool(place["long"])


def benchmark(name):
    module, function = name.split(".")
    return getattr(importlib.import_module(f"tests.benchmarks.{module}"), function)


def table(name):
    rows = list(benchmark(name)())
    headings = list(dict.fromkeys(heading for row in rows for heading in row))
    lines = [headings, ["---"] * len(headings), *([row.get(one, "") for one in headings] for row in rows)]
    return "".join(f"| {' | '.join(map(str, line))} |\n".replace("|  ", "| ") for line in lines)


def rewrite(page, name, text):
    def filled(place):
        return f"{place[1]}{text}{place[4]}" if place["name"] == name else place[0]

    page.write_text(PLACE.sub(filled, page.read_text("utf-8")), "utf-8", newline="\n")


def main():
    parser = argparse.ArgumentParser("python -m tests.benchmarks", description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="MODULE[.FUNCTION]", help="only these")
    parser.add_argument("--quick", action="store_true", help="leave out the long ones")
    parser.add_argument("--write", action="store_true", help="put the tables into the manual")
    arguments = parser.parse_args()
    chosen = [
        (page, name)
        for page, name, long in places()
        if not (long and arguments.quick)
        and (not arguments.names or {name, name.split(".")[0]} & set(arguments.names))
    ]
    if not chosen:
        parser.error(f"choose from {', '.join(name for _, name, _ in places())}")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed program starts from compiled modules.
    failed = []
    for page, name in chosen:
        started_s = time.monotonic()
        try:
            text = apart(table, name)
        except Exception:
            traceback.print_exc()
            failed.append(name)
            continue
        print(f"{name} ({page.name}, {time.monotonic() - started_s:.0f} s)\n\n{text}", flush=True)
        if arguments.write:
            rewrite(page, name, text)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
