"""One table of results beside its figures."""

from operator import itemgetter
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QScrollArea, QSplitter, QWidget

from sorilab.gui.results.chart_view import ChartView
from sorilab.gui.widgets.layout import column, row
from sorilab.gui.widgets.table import Column, Table
from sorilab.gui.widgets.text import label
from sorilab.listening.analysis.charts import Chart

if TYPE_CHECKING:
    from collections.abc import Sequence

    from sorilab.listening.analysis.listings import Cell, Listing

# A short table lies under its figure, and a long one stands beside it.
MOST_ROWS_BELOW = 6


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
        self.setLayout(layout := column(row((self.caption, 1), self.figure_choice), (self._split, 1)))
        layout.setContentsMargins(0, 0, 0, 0)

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
        below = rows <= MOST_ROWS_BELOW
        self._split.setOrientation(Qt.Orientation.Vertical if below else Qt.Orientation.Horizontal)
        if below:
            whole, table_px = (
                self._split.height(),
                44 + rows * self.table.verticalHeader().defaultSectionSize(),
            )
        else:
            whole = self._split.width()
            wanted_px = 24 + sum(map(self.table.columnWidth, range(self.table.model().columnCount())))
            table_px = min(wanted_px, whole - max(self.view.minimumWidth() + 24, whole // 3))
        table_px = max(table_px, whole // 3 * (not below))
        self._split.setSizes([whole - table_px, table_px])
