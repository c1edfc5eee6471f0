"""Means of scores and paired differences between systems, with 95 % intervals."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from sorilab.wording import counted
from sorilab_projects.records.models import Score

SummaryBy = Literal["noise", "snr_db"]


class Mean(NamedTuple):
    """An interval is None where there is only one recording to judge the spread by."""

    value: float
    low: float | None = None
    high: float | None = None


class Summary(NamedTuple):
    """One measure of one system. `noise` and `snr_db` are None where it spans them all.

    `difference` is from the system `versus`, on the same cases.
    """

    system: str
    noise: str | None
    snr_db: float | None
    measure: str
    cases: int
    mean: float
    low: float | None
    high: float | None
    versus: str | None = None
    difference: float | None = None
    difference_low: float | None = None
    difference_high: float | None = None


def summarise(
    scores: Sequence[Score], by: Sequence[SummaryBy] = (), versus: str | None = None
) -> list[Summary]:
    """A row for each group, measure and system, against `versus` or else the first system.

    Where a measure is missing for one system, that case counts for none, so all means are of the same
    sounds.
    """
    failed = {(score.case, score.measure) for score in scores if score.missing}
    groups: dict[tuple[str | None, float | None, str], dict[str, list[Score]]] = defaultdict(dict)
    for score in scores:
        if (score.case, score.measure) not in failed:
            noise = score.noise if "noise" in by and score.noise else None
            snr_db = score.snr_db if "snr_db" in by and not math.isnan(score.snr_db) else None
            groups[noise, snr_db, score.measure].setdefault(score.system, []).append(score)
    rows = []
    for (noise, snr_db, measure), systems in groups.items():
        base = versus if versus in systems else next(iter(systems))
        base_values = {score.case: score.value for score in systems[base]}
        for system, own in systems.items():
            row = Summary(system, noise, snr_db, measure, len(own), *_mean([one.value for one in own], own))
            if system != base and (paired := [one for one in own if one.case in base_values]):
                change, low, high = _mean([one.value - base_values[one.case] for one in paired], paired)
                row = row._replace(versus=base, difference=change, difference_low=low, difference_high=high)
            rows.append(row)
    return rows


def missing_notes(scores: Sequence[Score], titles: dict[str, str]) -> list[str]:
    """A sentence for each reason that a measure was left out."""
    cases = Counter(
        (key, why) for key, why, _ in {(s.measure, s.missing, s.case) for s in scores if s.missing}
    )
    return [
        f"{titles.get(key, key)} is missing in {counted(count, 'case')}, because {why}."
        for (key, why), count in sorted(cases.items())
    ]


def _mean(values: Sequence[float], scores: Sequence[Score]) -> Mean:
    """Cases of one speaker are alike, so speakers are the random sample; for a lone one, recordings are.

    With equal counts, the interval is Student's over the speakers' means.
    """
    from scipy.special import stdtrit

    mean = float(np.mean(values))
    for names in ([score.speaker for score in scores], [score.recording for score in scores]):
        clusters = np.unique(names, return_inverse=True)[1]
        if clusters.any():
            shares = np.bincount(clusters) / len(values)
            sums = np.bincount(clusters, np.subtract(values, mean)) / len(values)
            error = math.sqrt(sums @ sums / (1 - shares @ shares))
            margin = float(stdtrit(max(1 / (shares @ shares) - 1, 1), 0.975)) * error
            return Mean(mean, mean - margin, mean + margin)
    return Mean(mean)
