"""The figures of a test's results."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from sorilab.exchange.tables import plain_name
from sorilab.listening.analysis.charts import GREY, MARKERS, Axis, Chart, Label, Marker, Series, shortened
from sorilab.listening.analysis.comparison import BETTER, NOT_SHOWN, TOLD_APART, WORSE, Mean, Pair
from sorilab.listening.analysis.listings import captioned, decimal, score_name
from sorilab.listening.analysis.results import Results
from sorilab.listening.analysis.votes import PAIRED_METHODS

MOST_PAIR_ROWS = 28
MOST_ROWS = 120
MOST_IN_LEGEND = 14
MOST_LABELS = 12
VERDICTS: dict[str, tuple[int, Marker]] = {
    BETTER: (0, "up"),
    TOLD_APART: (0, "up"),
    WORSE: (1, "down"),
    NOT_SHOWN: (GREY, "circle"),
}
# Low to high, as red, green, blue: from orange through grey to blue, which colour-blind eyes tell apart.
RAMP = ((179, 71, 0), (240, 168, 104), (205, 205, 205), (120, 180, 222), (0, 92, 153))


def figures(results: Results) -> list[Chart]:
    """Those that the results have something for."""
    if not results.systems:
        return []
    makers = (_means, _pairs, _conditions, _shares, _bradley_terry, _listeners, _objective)
    return [
        replace(chart, caption=captioned(results, chart.caption), simulated=results.simulated)
        for make in makers
        for chart in make(results)
    ]


def _score_axis(results: Results) -> Axis:
    """The whole scale, so that a small difference looks small."""
    return Axis.around(score_name(results), results.scale, 0.025)


def _ends(estimates: Sequence[Mean | Pair], values: Sequence[float]) -> tuple[list[float], list[float]]:
    """A missing interval has no length."""
    paired = list(zip(estimates, values, strict=True))
    low = [value if one.low is None else one.low for one, value in paired]
    return low, [value if one.high is None else one.high for one, value in paired]


def _style(results: Results, system: str) -> tuple[int, Marker]:
    """One system looks the same in every figure, and differs from the others in more than colour."""
    place = [mean.system for mean in results.systems].index(system)
    return (place, MARKERS[place % len(MARKERS)]) if len(results.systems) <= MOST_IN_LEGEND else (0, "circle")


def _means(results: Results) -> Iterator[Chart]:
    rows = {mean.system: row for row, mean in enumerate(results.systems[:MOST_ROWS])}

    def dots(name: str, means: Sequence[Mean], shift: float) -> Series:
        means = [mean for mean in means if mean.system in rows]
        values = [mean.mean for mean in means]
        return Series(name, values, [rows[mean.system] + shift for mean in means], *_ends(means, values))

    series = [dots("", results.systems, 0)]
    if results.unscreened:
        everyone = dots("nobody excluded", results.unscreened.systems, 0.2)._replace(colour=GREY, hollow=True)
        series = [dots("after screening", results.systems, -0.1), everyone]
    caption = "Means with 95 % intervals that treat listeners and sentences as random."
    caption += f" Only the best {MOST_ROWS} are shown." * (len(results.systems) > MOST_ROWS)
    middle = sum(results.scale) / 2 if results.method in PAIRED_METHODS else None
    yield Chart("means", "means", "Means", caption, _score_axis(results), Axis.of(list(rows)), series, middle)


def _pairs(results: Results) -> Iterator[Chart]:
    if len(results.pairs) > MOST_PAIR_ROWS and len(results.systems) <= MOST_ROWS:
        yield _verdict_grid(results)
    elif 0 < len(results.pairs) <= MOST_PAIR_ROWS:
        yield _forest("pairs", results, {_pair_name(pair): pair for pair in results.pairs})
    each = {f"{part.label}: {_pair_name(pair)}": pair for part in results.conditions for pair in part.pairs}
    if 0 < len(each) <= MOST_ROWS:
        yield _forest("condition-pairs", results, each)


def _pair_name(pair: Pair) -> str:
    return f"{shortened(pair.system)} vs {shortened(pair.versus)}"


def _forest(name: str, results: Results, pairs: dict[str, Pair]) -> Chart:
    series = []
    for verdict, (colour, marker) in VERDICTS.items():
        if chosen := {row: pair for row, pair in enumerate(pairs.values()) if pair.verdict == verdict}:
            values = [pair.difference for pair in chosen.values()]
            ends = _ends(list(chosen.values()), values)
            series.append(
                Series(verdict, values, list(chosen), *ends, "points", colour, marker, colour == GREY)
            )
    label = "Share right, above chance" if results.method == "abx" else score_name(results)
    label += ", difference" * (results.method not in PAIRED_METHODS)
    x = Axis.around(label, [0, *(end for one in series for end in (*one.low, *one.high))])
    caption = "The first system less the second, with 95 % intervals. Verdicts are after Holm's correction."
    return Chart(
        name, name, "Pairs", caption, x, Axis.of(list(pairs))._replace(names=list(pairs)), series, 0.0
    )


def _verdict_grid(results: Results) -> Chart:
    names = list(
        dict.fromkeys([*(mean.system for mean in results.systems), *(p.versus for p in results.pairs)])
    )
    place = {name: at for at, name in enumerate(names)}
    marks: dict[str, list[tuple[int, int]]] = {verdict: [] for verdict in VERDICTS}
    for pair in results.pairs:
        marks[pair.verdict].append((place[pair.versus], place[pair.system]))
        mirrored = {BETTER: WORSE, WORSE: BETTER}.get(pair.verdict, pair.verdict)
        marks[mirrored].append((place[pair.system], place[pair.versus]))
    series = [
        Series(
            verdict,
            [x for x, _ in at],
            [y for _, y in at],
            colour=colour,
            marker=marker,
            hollow=colour == GREY,
        )
        for verdict, (colour, marker) in VERDICTS.items()
        if (at := marks[verdict])
    ]
    x = Axis.of(
        [str(n) if n % 2 or len(names) < 20 else "" for n in range(1, len(names) + 1)],
        "Against the system of this number",
    )
    y = Axis.of([f"{name}  {number}" for number, name in enumerate(names, 1)])
    caption = "Each row's system against each column's, at 5 % after Holm's correction."
    return Chart("pairs", "pairs", "Pairs", caption, x, y, series)


def _conditions(results: Results) -> Iterator[Chart]:
    parts = results.conditions
    if not parts or len(results.systems) > MOST_IN_LEGEND:
        return
    series: list[Series] = []
    for order, system in enumerate(mean.system for mean in results.systems):
        shift = (order - (len(results.systems) - 1) / 2) * min(0.07, 0.6 / len(results.systems))
        own = [(at, mean) for at, part in enumerate(parts) for mean in part.systems if mean.system == system]
        # A line joins the SNRs of one noise.
        for run, (_, joined) in enumerate(groupby(own, lambda point: parts[point[0]].noise)):
            places, means = zip(*joined, strict=True)
            x, y = [at + shift for at in places], [mean.mean for mean in means]
            name = "" if run else shortened(system)
            series.append(Series(name, x, y, *_ends(means, y), "line", *_style(results, system)))
    across = Axis.of([part.label.replace(", ", "\n") for part in parts], "Noise and SNR")
    caption = "Means for each noise and SNR, with 95 % intervals."
    yield Chart("conditions", "conditions", "By noise and SNR", caption, across, _score_axis(results), series)


def _shares(results: Results) -> Iterator[Chart]:
    rows = {_pair_name(pair): pair.histogram for pair in results.pairs if pair.histogram}
    rows = rows or {mean.system: mean.histogram for mean in results.systems}
    if len(rows) > 2 * MOST_ROWS:
        return
    edges = 100 * np.cumsum([[0, *shares] for shares in rows.values()], axis=1).T
    series = []
    for at, name in enumerate(results.bins):
        shade = (
            np.interp(at / (len(results.bins) - 1), np.linspace(0, 1, 5), part)
            for part in zip(*RAMP, strict=True)
        )
        colour = "#" + "".join(f"{round(part):02x}" for part in shade)
        starts, stops = edges[at].tolist(), edges[at + 1].tolist()
        series.append(Series(name, stops, range(len(rows)), starts, stops, "bars", colour))
    x, y = Axis("Share of the votes (%)", 0, 100), Axis.of(list(rows))._replace(names=list(rows))
    caption = "How the votes are shared, from the lowest score on the left to the highest on the right."
    yield Chart("votes-by-score", "votes-by-score", "Votes by score", caption, x, y, series)


def _bradley_terry(results: Results) -> Iterator[Chart]:
    """One figure for each group, since a common axis would rank systems that never met."""
    groups = [list(members) for _, members in groupby(results.bradley_terry, lambda one: one.group)]
    for members in groups[:MOST_IN_LEGEND]:
        scores, number = [one.score for one in members], members[0].group
        title = f"Bradley-Terry, group {number}" if len(groups) > 1 else "Bradley-Terry"
        x, y = Axis.around("Bradley-Terry score", scores), Axis.of([one.system for one in members])
        caption = f"{title}: the logarithm of each system's strength, less their mean."
        series = [Series("", scores, range(len(scores)))]
        yield Chart(f"bradley-terry-{number}", "bradley-terry", title, caption, x, y, series, 0.0)


def _listeners(results: Results) -> Iterator[Chart]:
    choices = results.method in ("ab", "abx")
    placed = [
        (Label(x, one.inconsistency, shortened(one.listener)), bool(one.excluded))
        for one in results.listeners
        if (x := one.correlation if choices else one.bias) is not None and one.inconsistency is not None
    ]
    if not placed:
        return
    kept, excluded = ([point for point, out in placed if out == wanted] for wanted in (False, True))
    series = [Series("kept" if excluded else "", [p.x for p in kept], [p.y for p in kept])]
    if excluded:
        series += [
            Series("excluded", [p.x for p in excluded], [p.y for p in excluded], colour=1, marker="cross")
        ]
    habit = "Correlation with the others" if choices else "Bias (points)"
    across = Axis.around(habit, [0, *(point.x for point, _ in placed)])
    y = Axis.around("Inconsistency (points)", [0, *(point.y for point, _ in placed)])._replace(low=0)
    labels = {*excluded[:MOST_LABELS], max((point for point, _ in placed), key=lambda point: point.y)}
    caption = "One point for each listener. The excluded and the most inconsistent are named."
    yield Chart("listeners", "listeners", "Listeners", caption, across, y, series, 0.0, sorted(labels))


def _objective(results: Results) -> Iterator[Chart]:
    for one in results.objective:
        series = []
        for system, group in groupby(one.points, lambda point: point.system):
            x, y = zip(*((point.measure, point.score) for point in group), strict=True)
            name = shortened(system) if len(results.systems) <= MOST_IN_LEGEND else ""
            series.append(Series(name, x, y, (), (), "points", *_style(results, system)))
        fit = "" if one.pearson is None else f" (r = {decimal(one.pearson)})"
        across = Axis.around(one.measure + fit, [point.measure for point in one.points])
        caption = f"{score_name(results)} against {one.measure}, with a point for each system, noise and SNR."
        name = f"objective-{plain_name(one.measure)}"
        yield Chart(name, "objective", one.measure, caption, across, _score_axis(results), series)
