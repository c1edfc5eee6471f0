"""Small tests of made-up votes, imported as a user's would be."""

import csv
import json
from itertools import count

from pydantic_core import to_json

from sorilab.listening.analysis.importing import import_votes
from sorilab.listening.analysis.results import listen_results

LONG = ("listener", "item", "system", "score")
NUMBERS = count()


def write_rows(path, rows, header=LONG):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def import_rows(project, rows, header=LONG, **options):
    path = write_rows(project.root.parent / f"votes {next(NUMBERS)}.csv", rows, header)
    return import_votes(project, path, **options)


def results_of(project, rows, header=LONG, **options):
    """Also checks that no figure is NaN or infinite."""
    results = listen_results(project, import_rows(project, rows, header, **options).test.name)
    json.dumps(json.loads(to_json(results, inf_nan_mode="constants")), allow_nan=False)
    return results


def crossed_rows(scores):
    """From (systems, listeners, sentences); the systems are A, B, …"""
    return [
        (f"L{listener}", f"s{sentence}", "ABCDEFGHIJ"[system], score)
        for system, table in enumerate(scores)
        for listener, row in enumerate(table)
        for sentence, score in enumerate(row)
    ]


def by_system(results):
    return {mean.system: mean for mean in results.systems}
