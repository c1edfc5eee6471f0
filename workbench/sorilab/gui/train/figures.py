"""Drawing the figures that plugins describe, and the live curves of a run."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtWidgets import QFrame, QGridLayout, QScrollArea

from sorilab.gui.theme import theme
from sorilab.gui.widgets.layout import pane
from sorilab.gui.widgets.plot import Plots
from sorilab.gui.widgets.spectrogram import colour_table
from sorilab.gui.widgets.text import as_html
from sorilab.progress import Point
from sorilab.training.contract import Curve, Figure

# Curves differ in their marks or dashes as well as in colour.
SYMBOLS = ("o", "s", "t", "d", "t1", "x", "+")
DASHES = (Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine)
MOST_MARKS, MOST_DASHED_POINTS = 30, 300
BETWEEN_PLOTS_MS = 5
LOWEST_PLOT, LEGEND_ROW = 220, 18
LONGEST_Y_LABEL = 22
FEW = 8


class FigurePlot(Plots):
    def __init__(self, figure: Figure) -> None:
        super().__init__(figure.title)
        self.plot = self.add_plot(figure.x_label, _y_label(figure))
        self.plot.getAxis("bottom").setStyle(textFillLimits=[(0, 0.6), (2, 0.4)])
        self.plot.showGrid(x=True, y=True, alpha=0.12)
        self.plot.setMouseEnabled(x=False, y=False)
        # Under the plot, where it hides no curve.
        self.plot.legend = pg.LegendItem(verSpacing=-8, horSpacing=4)
        self.plot.legend.setMinimumWidth(1)
        self.plot.layout.addItem(self.plot.legend, 4, 1, Qt.AlignmentFlag.AlignCenter)
        self.show_figure(figure)
        self.sigDeviceRangeChanged.connect(self._fit_legend)
        self.sigDeviceRangeChanged.connect(self._fit_title)

    def show_figure(self, figure: Figure) -> None:
        self.figure = figure
        self.paint_theme()

    def paint_theme(self) -> None:
        self.plot.clear()
        self.plot.legend.clear()
        self._fit_legend()
        self._fit_title()
        if picture := self.figure.picture:
            image = pg.ImageItem(picture.values.T, lut=colour_table(theme().name))
            image.setRect(QRectF(0, 0, picture.width, picture.height))
            self.plot.addItem(image)
        # Over a few whole numbers, such as layers, ticks between them would mean nothing.
        places = np.unique(np.concatenate([[], *(curve.x for curve in self.figure.curves)]))
        whole = len(places) and np.ptp(places) < FEW and not (places % 1).any()
        self.plot.getAxis("bottom").setTicks([[(x, f"{x:g}") for x in places]] if whole else None)
        for place, (name, x, y) in enumerate(self.figure.curves):
            colour = theme().series[place % len(theme().series)]
            dense = len(x) > MOST_DASHED_POINTS
            style = DASHES[0 if dense or len(x) <= MOST_MARKS else place % len(DASHES)]
            symbol = SYMBOLS[place % len(SYMBOLS)] if len(x) <= MOST_MARKS else None
            marks = {"symbol": symbol, "symbolBrush": colour, "symbolPen": colour, "symbolSize": 6}
            pen = pg.mkPen(colour, width=1 if dense else 2, style=style)
            self.plot.plot(
                x, y, pen=pen, name=as_html(name) or None, antialias=not dense, connect="finite", **marks
            )
        super().paint_theme()

    def _fit_title(self) -> None:
        """A title that is wider than the plot would push the curves out, so it is wrapped."""
        title = self.plot.titleLabel
        title.item.setTextWidth(max(self.width() - 100, 100))
        text = f"<div align='center'>{as_html(self.figure.title)}</div>"
        self.plot.setTitle(text, color=theme().text, size="10pt")
        height = title.item.boundingRect().height()
        title.setMaximumHeight(height)
        self.plot.layout.setRowFixedHeight(0, height)
        # pyqtgraph has sized the plot already, when the old title's width was still its least.
        self.plot.updateGeometry()
        self.ci.updateGeometry()
        self.ci.setGeometry(self.range)

    def _fit_legend(self) -> None:
        """As many columns as the plot has room for."""
        widest = max(
            (self.fontMetrics().horizontalAdvance(curve.name) for curve in self.figure.curves), default=0
        )
        across = max((self.width() - 80) // (widest + 40), 1)
        self.plot.legend.setColumnCount(across)
        self.plot.legend.setMaximumWidth(min(across, len(self.figure.curves) or 1) * (widest + 60))
        self.setMinimumHeight(LOWEST_PLOT + LEGEND_ROW * -(-len(self.figure.curves) // across))


def _y_label(figure: Figure) -> str:
    """A label too long for a low plot is cut to its unit, where the title says the rest."""
    if len(figure.y_label) <= LONGEST_Y_LABEL or figure.y_label not in figure.title:
        return figure.y_label
    return figure.y_label.partition("(")[2].removesuffix(")")


class Figures(QScrollArea):
    """Any number of figures in a grid that scrolls. Each takes a while, so they come one to a turn.

    Attributes:
        plots: Those that have been drawn so far.
    """

    def __init__(self, columns: int = 2) -> None:
        super().__init__()
        self.plots: list[FigurePlot] = []
        self._columns = columns
        self._figures: Sequence[Figure] = ()
        self._timer = QTimer(self, interval=BETWEEN_PLOTS_MS)
        self._timer.timeout.connect(self._add_plot)
        self._grid = QGridLayout()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWidget(pane(self._grid))

    def show_figures(self, figures: Sequence[Figure]) -> None:
        """Keeps the plots while only their values change, as they do during a run."""
        before, self._figures = self._figures, figures
        if [figure[:3] for figure in figures] == [figure[:3] for figure in before]:
            for plot, figure in zip(self.plots, figures, strict=False):
                plot.show_figure(figure)
            return
        for plot in self.plots:
            self._grid.removeWidget(plot)
            plot.hide()
            plot.deleteLater()
        self.plots = []
        # The cells have their sizes from the start, so that no plot jumps when the next comes.
        rows = -(-len(figures) // self._across)
        for place in range(max(self._grid.columnCount(), self._across)):
            self._grid.setColumnStretch(place, place < min(self._across, len(figures)))
        for place in range(max(self._grid.rowCount(), rows)):
            self._grid.setRowStretch(place, place < rows)
        self._timer.start()

    @property
    def complete(self) -> bool:
        return len(self.plots) == len(self._figures)

    @property
    def _across(self) -> int:
        """Three fit side by side, where two columns would leave a hole."""
        return 3 if len(self._figures) % 6 == 3 and self._columns > 1 else self._columns

    def _add_plot(self) -> None:
        if self.complete:
            self._timer.stop()
            return
        place = len(self.plots)
        self.plots.append(FigurePlot(self._figures[place]))
        self._grid.addWidget(self.plots[-1], *divmod(place, self._across))


def live_figures(points: Sequence[Point]) -> list[Figure]:
    """A curve's name is `y label by x label: series`, of which the last two parts are optional."""
    plots: dict[str, dict[str, list[tuple[float, float]]]] = defaultdict(lambda: defaultdict(list))
    for name, x, y in points:
        title, _, series = name.partition(": ")
        plots[title][series].append((x, y))
    figures = []
    for title, curves in plots.items():
        y_label, _, x_label = title.partition(" by ")
        drawn = [Curve(series, *np.array(values).T) for series, values in curves.items()]
        figures.append(Figure(title, x_label[:1].upper() + x_label[1:], y_label, drawn))
    return figures
