"""pyqtgraph's plots, in the theme's colours, each exporting itself as SVG or PNG."""

from pathlib import Path

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QContextMenuEvent, QPainter
from PySide6.QtWidgets import QMenu

from sorilab.gui.theme import theme, themes
from sorilab.gui.widgets.dialogs import choose_new_path
from sorilab.gui.widgets.picture_export import export_picture
from sorilab.gui.widgets.text import as_html

pg.setConfigOptions(imageAxisOrder="row-major")


class Plots(pg.GraphicsLayoutWidget):
    """Plots stacked in one picture. Override `paint_theme` to recolour what you draw in them."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.plots: list[pg.PlotItem] = []
        self.setBackground(theme().panel)
        themes().changed.connect(self.paint_theme)

    def add_plot(self, x_label: str = "", y_label: str = "", **options: object) -> pg.PlotItem:
        """A plot under the others. Labels name their unit, as in `Time (s)`; options go to `PlotItem`."""
        plot = self.addPlot(row=len(self.plots), col=0, enableMenu=False, **options)
        plot.hideButtons()
        for side, text in (("bottom", x_label), ("left", y_label)):
            plot.getAxis(side).enableAutoSIPrefix(False)
            if text:
                plot.setLabel(side, as_html(text))
        self.plots.append(plot)
        _colour_axes(plot)
        return plot

    def paint_theme(self) -> None:
        self.setBackground(theme().panel)
        for plot in self.plots:
            _colour_axes(plot)

    def export(self, path: Path) -> None:
        """Writes SVG or PNG, by the suffix."""
        export_picture(path, self, self._paint)

    def ask_to_export(self, suffix: str) -> None:
        if path := choose_new_path(self, "Export the plot", self.accessibleName(), suffix):
            self.export(path)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Export as SVG…", lambda: self.ask_to_export(".svg"))
        menu.addAction("Export as PNG…", lambda: self.ask_to_export(".png"))
        menu.popup(event.globalPos())

    def _paint(self, painter: QPainter) -> None:
        area = self.viewport().rect()
        painter.fillRect(self.rect(), self.backgroundBrush())
        self.scene().prepareForPaint()
        self.scene().render(painter, QRectF(area), self.mapToScene(area).boundingRect())


def _colour_axes(plot: pg.PlotItem) -> None:
    for side in ("left", "bottom", "right", "top"):
        axis = plot.getAxis(side)
        axis.setPen(theme().faint)
        axis.setTextPen(theme().muted)
    if plot.legend is not None:
        plot.legend.setLabelTextColor(theme().text)
        for _, text in plot.legend.items:
            text.setText(text.text)
