"""Drawing a chart for print, as SVG or PDF, with no window or display."""

import io
import warnings
from functools import cache
from typing import Literal, NamedTuple

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names

from sorilab.listening.analysis.charts import Chart, Series

# Okabe and Ito's colours, which colour-blind eyes tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
SHAPES = {
    "circle": "o",
    "square": "s",
    "up": "^",
    "diamond": "D",
    "down": "v",
    "cross": "X",
    "plus": "P",
    "star": "*",
}
# A letter comes from the first of these that has it: Latin from the first three, Hangul from the rest.
FONTS = (
    *("Arial", "Liberation Sans", "DejaVu Sans"),
    *("Malgun Gothic", "AppleGothic", "NanumGothic", "Noto Sans CJK KR", "Noto Sans CJK JP"),
)
COLUMN_IN, PAGE_IN = 3.5, 7.16
ROW_IN, LETTER_IN = 0.19, 0.06


class Drawing(NamedTuple):
    """The files by their suffix, and whether this computer's fonts have every letter."""

    files: dict[str, bytes]
    legible: bool


def draw(chart: Chart, formats: tuple[Literal["svg", "pdf"], ...]) -> Drawing:
    """As wide as one column of a two-column paper or, where that is too narrow, as its page."""
    style = matplotlib.rc_context(
        {
            "font.family": [*_fonts(), "sans-serif"],
            "font.size": 8,
            "text.parse_math": False,  # a $ in a name is a $
            "svg.fonttype": "none",  # text stays text, to be edited
            "svg.hashsalt": "sorilab",
            "pdf.fonttype": 42,  # publishers refuse the default, Type 3
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.linewidth": 0.6,
        }
    )
    files: dict[str, bytes] = {}
    with style, warnings.catch_warnings(record=True, action="always") as raised:
        figure = _figure(chart)
        for suffix in formats:
            file = io.BytesIO()
            figure.savefig(
                file, format=suffix, metadata={"Date" if suffix == "svg" else "CreationDate": None}
            )
            files[suffix] = file.getvalue()
            figure.set_layout_engine("none")  # Laying out is most of the work, and is done.
    return Drawing(files, not any("missing from font" in str(warning.message) for warning in raised))


@cache
def _fonts() -> list[str]:
    return [font for font in FONTS if font in get_font_names()]


def _figure(chart: Chart) -> Figure:
    named = [series.name for series in chart.series if series.name]
    label_in = LETTER_IN * max(map(len, chart.y.names), default=0)
    grid = bool(chart.x.names and chart.y.names)
    needed_in = label_in + max(2.0, (0.16 if grid else 0.45) * len(chart.x.names) + 0.5)
    width_in = COLUMN_IN if needed_in <= COLUMN_IN else max(PAGE_IN, needed_in)
    across = max(1, min(len(named), int(width_in / (0.4 + LETTER_IN * max(map(len, named), default=0)))))
    row_in = ROW_IN * (0.8 if len(chart.y.names) > 20 else 1.3 if len(named) == 2 else 1)
    height_in = 0.65 + row_in * len(chart.y.names) if chart.y.names else 2.5
    height_in += 0.17 * (-(-len(named) // across) + chart.simulated)
    figure = Figure((width_in, height_in), layout="constrained")
    axes = figure.add_subplot()
    for axis, described in ((axes.xaxis, chart.x), (axes.yaxis, chart.y)):
        axis.set_label_text(described.label)
        axis.set_tick_params(width=0.6, length=0 if described.names else 2.5, labelsize=6.5 if grid else 7.5)
        if described.names:
            axis.set_ticks(range(len(described.names)), described.names)
        if grid or not described.names:
            axis.grid(color="#e6e6e6", linewidth=0.5)
    axes.set_axisbelow(True)
    axes.set_xlim(chart.x.low, chart.x.high)
    axes.set_ylim((chart.y.high, chart.y.low) if chart.y.names else (chart.y.low, chart.y.high))
    if chart.rule is not None:
        axes.axvline(chart.rule, color="#777777", linewidth=0.7, linestyle="--")
    keys = [_add(axes, series, across=bool(chart.y.names)) for series in chart.series]
    for label in chart.labels:
        axes.annotate(label.text, label[:2], (4, 0), textcoords="offset points", va="center", size=6.5)
    if named:
        keys = [key for key, series in zip(keys, chart.series, strict=True) if series.name]
        spacing = {"columnspacing": 1.0, "handletextpad": 0.4, "handlelength": 1.3}
        figure.legend(keys, named, loc="outside upper center", ncols=across, frameon=False, **spacing)
    if chart.simulated:
        axes.set_title("Simulated data", loc="right", size=7.5, style="italic", pad=3)
    return figure


def _add(axes: Axes, series: Series, *, across: bool) -> Artist:
    """Returns what stands for the series in the legend."""
    colour = series.colour if isinstance(series.colour, str) else COLOURS[series.colour % len(COLOURS)]
    if series.kind == "bars":
        widths = np.subtract(series.high, series.low)
        bars = axes.barh(series.y, widths, 0.75, series.low, color=colour, edgecolor="white", linewidth=0.4)
        return bars.patches[0]
    if series.low:
        lines, places = (axes.hlines, series.y) if across else (axes.vlines, series.x)
        lines(places, series.low, series.high, colour, linewidth=1)
    [line] = axes.plot(
        series.x, series.y, color=colour, marker=SHAPES[series.marker], markersize=4, linewidth=0.9
    )
    line.set(linestyle="-" if series.kind == "line" else "", markeredgewidth=0.7)
    line.set_markerfacecolor("white" if series.hollow else colour)
    return line
