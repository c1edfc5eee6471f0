"""One table of results beside its figures."""

from operator import itemgetter
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QScrollArea, QSplitter, QWidget

from sorilab.gui.results.chart_view import ChartView, is_tall
from sorilab.gui.widgets.layout import column, pane, row
from sorilab.gui.widgets.table import Column, Table
from sorilab.gui.widgets.text import label
from sorilab.listening.analysis.charts import Chart

if TYPE_CHECKING:
    from collections.abc import Sequence

    from sorilab.listening.analysis.listings import Cell, Listing

# A figure of few systems would otherwise be drawn as a few lines far apart.
ROOMIEST_FRAME_PX, ROOMIEST_LINE_PX = 170, 60


class Page(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._name, self._charts = "", list[Chart]()
        self._shape: object = None
        self.caption = label("", "muted", wrap=True)
        self.figure_choice = QComboBox()
        self.figure_choice.setAccessibleName("Figure")
        self.figure_choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.figure_choice.activated.connect(self._draw)
        self.view = ChartView()
        self._scroller = QScrollArea(widgetResizable=True)
        self._scroller.setObjectName("card")
        self._scroller.setWidget(self.view)
        self.table: Table[Sequence[Cell]] = Table("Results", [])
        self._split = QSplitter(childrenCollapsible=False)
        self._split.addWidget(self._scroller)
        self._split.addWidget(self.table)
        pane(column(row((self.caption, 1), self.figure_choice), (self._split, 1)), self)

    def show_listing(self, name: str, listing: "Listing", charts: list[Chart]) -> None:
        """New numbers in the same table leave its order, its figure and the divider as the user set them."""
        self._name, self._charts = name, charts
        self.caption.setText(listing.caption)
        self.table.setAccessibleName(f"{name} {listing.name}")
        shape = (
            name,
            listing.name,
            [field.title for field in listing.fields],
            [chart.name for chart in charts],
        )
        fresh, self._shape = shape != self._shape, shape
        if fresh:
            self.table.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
            self.table.set_columns(
                [
                    Column(field.title, itemgetter(at), field.text, numeric=field.show is not None)
                    for at, field in enumerate(listing.fields)
                ]
            )
            self.table.horizontalHeader().setStretchLastSection(listing.fields[-1].show is None)
            self.figure_choice.clear()
            self.figure_choice.addItems([chart.title for chart in charts])
            self.figure_choice.setVisible(len(charts) > 1)
            self._scroller.setVisible(bool(charts))
        self.table.set_rows(listing.rows)
        self._draw()
        if fresh:
            self._divide(len(listing.rows))

    def _draw(self) -> None:
        if self._charts:
            self.view.show_chart(self._charts[self.figure_choice.currentIndex()], self._name)

    def _divide(self, rows: int) -> None:
        """A table lies under its figure, unless the figure needs the whole height."""
        tall = any(map(is_tall, self._charts))
        self._split.setOrientation(Qt.Orientation.Horizontal if tall else Qt.Orientation.Vertical)
        if tall:
            whole, least_px = self._split.width(), self.view.minimumWidth()
            wanted_px = self.table.horizontalHeader().length() + 24
        else:
            whole, least_px = self._split.height(), self.view.minimumHeight()
            wanted_px = 44 + rows * self.table.verticalHeader().defaultSectionSize()
        figure_px = min(max(whole - wanted_px, least_px + 16, whole // (3 if tall else 2)), whole * 2 // 3)
        figure_px = max(figure_px, whole - wanted_px)
        if not tall and (lines := max((len(chart.y.names) for chart in self._charts), default=0)):
            figure_px = min(figure_px, max(least_px + 16, ROOMIEST_FRAME_PX + ROOMIEST_LINE_PX * lines))
        self._split.setSizes([figure_px, whole - figure_px])
