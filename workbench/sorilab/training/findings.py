"""What a study found: its table beside the paper's, a verdict on each claim, and its figures."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from pydantic import JsonValue

from sorilab.training.contract import AnyMethod, Claim, Curve, Figure, Study
from sorilab.training.measures import MEASURES
from sorilab.training.summaries import Summary, SummaryBy, summarise
from sorilab_projects.records.models import Model, Score

Row = dict[str, JsonValue]

HELD, FAILED, OPEN, UNTESTED = "held", "did not hold", "not shown", "not tested"


def table(design: Study, scores: Sequence[Score], models: Mapping[str, Model]) -> list[Row]:
    """A row for each arm and measure: by noise and SNR if the study names its noises, then over all.

    Differences are from the first arm.
    """
    published = {(one.arm, one.measure, one.noise or None, one.snr_db): one.value for one in design.published}
    rows = _summaries(design, scores, models, ("noise", "snr_db")) if design.noises else []
    rows += _summaries(design, scores, models, ())
    return [
        row._asdict() | {"published": published.get((row.system, row.measure, row.noise, row.snr_db))}
        for row in rows
    ]


def judge(claim: Claim, method: AnyMethod, scores: Sequence[Score], models: Mapping[str, Model]) -> Row:
    """Held if the whole interval of the difference is past the claimed margin, failed if all falls short."""
    pair = (claim.worse, claim.better)
    relevant = [one for one in scores if one.system in pair and claim.noise in ("", one.noise)]
    rows = summarise([one for one in relevant if one.measure == claim.measure], versus=claim.worse)
    found = {row.system: row for row in rows or _training_scores(claim.measure, models)}
    verdict: Row = {"claim": claim.text, "measure": claim.measure, "verdict": UNTESTED}
    if not found.keys() >= set(pair):
        return verdict | {"difference": None, "low": None, "high": None}
    worse, better = (found[arm] for arm in pair)
    difference, low, high = better.mean - worse.mean, better.difference_low, better.difference_high
    measures = MEASURES | {measure.key: measure for measure in method.measures}
    sign = 1 if measures[claim.measure].higher_is_better else -1
    bounds = (difference, difference) if low is None or high is None else (low, high)
    least, most = sorted(sign * bound - claim.margin - claim.share * abs(worse.mean) for bound in bounds)
    # One recording has no interval, and shows nothing either way.
    undecided = least <= 0 < most or (bool(rows) and low is None)
    verdict["verdict"] = OPEN if undecided else HELD if least > 0 else FAILED
    return verdict | {"difference": difference, "low": low, "high": high}


def study_figures(
    design: Study, scores: Sequence[Score], models: Mapping[str, Model], titles: Mapping[str, str]
) -> list[Figure]:
    """Each measure against the swept value, or where nothing is swept, against SNR in each noise."""
    swept = {arm.name: arm for arm in design.arms if arm.sweeps or arm.x is not None}
    points: dict[tuple[str, str, str], dict[str, list[tuple[float, float]]]] = defaultdict(
        lambda: defaultdict(list)
    )
    by: tuple[SummaryBy, ...] = () if swept else ("noise", "snr_db") if design.noises else ("snr_db",)
    for row in _summaries(design, scores, models, by):
        arm = swept.get(row.system)
        name = (arm.series or "Measured") if arm else row.system
        places: Mapping[str, float | None] = (
            (arm.sweeps or {design.x_label: arm.x}) if arm else {"SNR (dB)": row.snr_db}
        )
        for x_label, x in places.items():
            if x is not None:
                points[row.measure, row.noise or "", x_label][name].append((x, row.mean))
    in_order = sorted(points.items(), key=lambda item: design.measures.index(item[0][0]))
    figures = []
    for (key, noise, x_label), curves in in_order:
        title, y_label = f"{titles[key]}, {noise} noise" if noise else titles[key], titles[key]
        # Several sweeps stand side by side, with no room to say "RMSE, unseen session" twice.
        if any(arm.sweeps for arm in design.arms) and ", " in title:
            y_label, title = title.split(", ", 1)
        drawn = [Curve(name, *np.array(sorted(values)).T) for name, values in curves.items()]
        figures.append(Figure(title[0].upper() + title[1:], x_label, y_label, drawn))
    return figures


def _summaries(
    design: Study, scores: Sequence[Score], models: Mapping[str, Model], by: Sequence[SummaryBy]
) -> list[Summary]:
    rows = summarise(scores, by, versus=design.arms[0].name)
    tested = {score.measure for score in scores}
    own = [key for key in design.measures if key not in tested and not by]
    return rows + [row for key in own for row in _training_scores(key, models)]


def _training_scores(key: str, models: Mapping[str, Model]) -> list[Summary]:
    return [
        Summary(arm, None, None, key, 0, model.scores[key], None, None)
        for arm, model in models.items()
        if key in model.scores
    ]
