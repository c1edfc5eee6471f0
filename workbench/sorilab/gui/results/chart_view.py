"""A chart of results on screen."""

import math

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QWheelEvent

from sorilab.gui.theme import theme
from sorilab.gui.widgets.plot import Plots
from sorilab.gui.widgets.text import as_html
from sorilab.listening.analysis.charts import Axis, Chart, Series

SYMBOLS = {
    "circle": "o",
    "square": "s",
    "up": "t1",
    "diamond": "d",
    "down": "t",
    "cross": "x",
    "plus": "+",
    "star": "star",
}
ROW_PX, COLUMN_PX, FRAME_PX, LEGEND_PX = 14, 14, 70, 40
LEAST_WIDTH_PX, LEAST_PLOT_PX = 240, 190
LEGEND_LETTERS = 56
MOST_ROWS_IN_HALF = 15


class ChartView(Plots):
    """It asks for as much room as its rows need, so put it in a scroll area."""

    def __init__(self) -> None:
        super().__init__("Chart")
        self.chart: Chart | None = None

    def show_chart(self, chart: Chart, test_name: str) -> None:
        self.chart = chart
        self.setAccessibleName(f"{test_name} {chart.name}{' simulated' * chart.simulated}")
        self.paint_theme()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # The wheel scrolls the rows.

    def paint_theme(self) -> None:
        """Draws the chart afresh."""
        self.ci.clear()
        self.plots.clear()
        if (chart := self.chart) is None:
            return
        plot = self.add_plot(chart.x.label, chart.y.label)
        plot.setMouseEnabled(x=False, y=False)
        plot.layout.setContentsMargins(2, 6, 14, 2)
        plot.invertY(bool(chart.y.names))
        plot.setRange(xRange=chart.x[1:3], yRange=chart.y[1:3], padding=0)
        grid = bool(chart.x.names and chart.y.names)
        plot.showGrid(x=grid or not chart.x.names, y=grid or not chart.y.names, alpha=0.25)
        names_px = self._name_axis(plot.getAxis("left"), chart.y, vertical=True)
        self._name_axis(plot.getAxis("bottom"), chart.x, vertical=False)
        column_px = COLUMN_PX if grid else _widest(self, chart.x) + 8
        width_px = names_px + max(LEAST_WIDTH_PX, column_px * len(chart.x.names) + 30)
        height_px = FRAME_PX + (ROW_PX * len(chart.y.names) or LEAST_PLOT_PX)
        self.setMinimumSize(
            width_px, height_px + LEGEND_PX * (chart.simulated + any(one.name for one in chart.series))
        )
        if chart.simulated:
            plot.setTitle(
                f'<i style="color: {theme().warning}">Simulated data</i>', size="9pt", justify="right"
            )
        if chart.rule is not None:
            plot.addLine(x=chart.rule, pen=pg.mkPen(theme().muted, style=Qt.PenStyle.DashLine))
        items = [_add(plot, series, across=bool(chart.y.names)) for series in chart.series]
        for label in chart.labels:
            text = pg.TextItem(label.text, theme().text, anchor=(-0.15, 0.5))
            text.setPos(label.x, label.y)
            plot.addItem(text, ignoreBounds=True)
        if named := [
            (item, series.name) for item, series in zip(items, chart.series, strict=True) if series.name
        ]:
            self._add_legend(named, tall=is_tall(chart))
        super().paint_theme()

    def _name_axis(self, axis: pg.AxisItem, described: Axis, *, vertical: bool) -> int:
        """Returns the width that the names take."""
        axis.setZValue(-1000)  # its grid lines would cross the marks
        axis.setStyle(maxTickLevel=0 if described.names else 1, maxTextLevel=1, hideOverlappingLabels=False)
        if not described.names:
            return 0
        axis.setTicks([list(enumerate(described.names))])
        axis.setStyle(tickLength=0, textFillLimits=[(0, 10.0)])
        width_px = _widest(self, described) + 14
        if vertical:
            axis.setWidth(width_px)
        else:
            axis.setHeight(
                26 + self.fontMetrics().height() * (1 + any("\n" in name for name in described.names))
            )
        return width_px

    def _add_legend(self, named: list[tuple[pg.GraphicsObject, str]], *, tall: bool) -> None:
        across = max(1, LEGEND_LETTERS * (1 if tall else 2) // (6 + max(len(name) for _, name in named)))
        rows = math.ceil(len(named) / across)
        legend = pg.LegendItem(colCount=math.ceil(len(named) / rows), labelTextColor=theme().text)
        for item, name in named:
            legend.addItem(item, as_html(name))
        legend.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        legend.setMaximumSize(legend.layout.minimumSize())
        self.ci.addItem(legend, row=1, col=0)
        self.ci.layout.setAlignment(legend, Qt.AlignmentFlag.AlignHCenter)


def is_tall(chart: Chart) -> bool:
    """Whether it needs the screen's whole height, and so gets only a part of its width."""
    return len(chart.y.names) > MOST_ROWS_IN_HALF


def _widest(view: ChartView, axis: Axis) -> int:
    lines = (line for name in axis.names for line in name.splitlines())
    return max(map(view.fontMetrics().horizontalAdvance, lines), default=0)


def _add(plot: pg.PlotItem, series: Series, *, across: bool) -> pg.GraphicsObject:
    """Returns what stands for the series in the legend."""
    colours = theme().series
    colour = series.colour if isinstance(series.colour, str) else colours[series.colour % len(colours)]
    x, y = np.array(series.x, dtype=float), np.array(series.y, dtype=float)
    if series.kind == "bars":
        bars = pg.BarGraphItem(
            x0=series.low, x1=series.high, y=y, height=0.72, brush=colour, pen=theme().panel
        )
        plot.addItem(bars)
        return bars
    if series.low:
        ends, places = np.column_stack([series.low, series.high]).ravel(), np.repeat(y if across else x, 2)
        pen = pg.mkPen(colour, width=1.6)
        plot.plot(*((ends, places) if across else (places, ends)), connect="pairs", pen=pen, antialias=True)
    return plot.plot(
        x,
        y,
        pen=pg.mkPen(colour, width=1.4) if series.kind == "line" else None,
        symbol=SYMBOLS[series.marker],
        symbolSize=7 if series.hollow else 9,
        symbolPen=colour,
        symbolBrush=theme().panel if series.hollow else colour,
        antialias=True,
    )
