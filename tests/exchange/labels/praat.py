"""Real Praat as the independent reader of TextGrids."""

import parselmouth
from parselmouth.praat import call


def praat_tiers(path):
    """(name, [(start, end, text), ...]) for each tier."""
    grid = parselmouth.read(str(path))
    return [
        (call(grid, "Get tier name", tier), _entries(grid, tier))
        for tier in range(1, call(grid, "Get number of tiers") + 1)
    ]


def _entries(grid, tier):
    if call(grid, "Is interval tier", tier):
        kind, queries = "interval", ("start time", "end time", "label")
    else:
        kind, queries = "point", ("time", "time", "label")
    return [
        tuple(call(grid, f"Get {query} of {kind}", tier, entry) for query in queries)
        for entry in range(1, call(grid, f"Get number of {kind}s", tier) + 1)
    ]
