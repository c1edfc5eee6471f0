"""Spectrograms as pictures, in the same colours on every screen."""

from functools import cache

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QRectF

from sorilab.dsp.spectrogram import Sliceable, Spectrogram, spectrogram
from sorilab.gui.theme import theme
from sorilab.gui.widgets.plot import Plots
from sorilab.gui.widgets.text import as_html

LEVELS = 256
COLUMNS = 1200
AXIS_WIDTH, TITLE_HEIGHT = 52, 20


@cache
def colour_table(theme_name: str) -> NDArray[np.uint8]:
    """(levels, RGB) from quiet to loud: ink on paper in the light theme, and a glow in the dark one."""
    colours = pg.colormap.get("magma") if theme_name == "dark" else pg.ColorMap(None, ["#ffffff", "#0d1320"])
    table: NDArray[np.uint8] = colours.getLookupTable(nPts=LEVELS, alpha=False)
    return table


def shades(db: NDArray[np.float32], top_db: float, range_db: float, contrast: float = 1) -> NDArray[np.uint8]:
    """Rows of the colour table. More `contrast` fades the weak parts and keeps the strong."""
    share = np.clip((db - np.float32(top_db - range_db)) / np.float32(range_db), 0, 1)
    return np.asarray(share ** np.float32(contrast) * (LEVELS - 1), dtype=np.uint8)


class Spectrograms(Plots):
    """Sounds under each other on one time axis and one scale of level, so that they compare fairly."""

    def __init__(self, name: str, window_ms: float = 16, range_db: float = 75) -> None:
        super().__init__(name)
        self._window_s, self._range_db = window_ms / 1000, range_db
        self._images: list[pg.ImageItem] = []

    def show_sounds(
        self, sounds: dict[str, tuple[Sliceable, int]], echoes: dict[str, Spectrogram] | None = None
    ) -> None:
        """By title, each sound as one channel with its rate in Hz."""
        self.show_spectrograms(
            {
                title: spectrogram(sound, rate_hz, 0, len(sound) / rate_hz, COLUMNS, self._window_s)
                for title, (sound, rate_hz) in sounds.items()
            },
            echoes,
        )

    def show_spectrograms(
        self, pictures: dict[str, Spectrogram], echoes: dict[str, Spectrogram] | None = None
    ) -> None:
        """Doppler `echoes` stand on top, with a scale of their own."""
        self.clear()
        self.plots, self._images = [], []
        self._add(echoes or {}, "Hz", 1)
        self._add(pictures, "kHz", 1000)
        for plot in self.plots[:-1]:
            plot.getAxis("bottom").setStyle(showValues=False)
        for plot in self.plots[-1:]:
            plot.setLabel("bottom", "Time (s)")
        self.paint_theme()

    def _add(self, pictures: dict[str, Spectrogram], unit: str, unit_hz: int) -> None:
        top_db = max((float(picture.db.max()) for picture in pictures.values()), default=0.0)
        lows_hz, highs_hz = (
            [one.low_hz for one in pictures.values()],
            [one.high_hz for one in pictures.values()],
        )
        for title, picture in pictures.items():
            plot = self.add_plot("", unit)
            plot.setTitle(as_html(title))
            # Equal margins keep the time axes in line.
            plot.getAxis("left").setWidth(AXIS_WIDTH)
            image = pg.ImageItem(shades(picture.db, top_db, self._range_db), levels=(0, LEVELS - 1))
            width_s, height_hz = picture.stop_s - picture.start_s, picture.high_hz - picture.low_hz
            image.setRect(QRectF(picture.start_s, picture.low_hz / unit_hz, width_s, height_hz / unit_hz))
            plot.addItem(image)
            plot.setMouseEnabled(y=False)
            plot.getViewBox().setDefaultPadding(0)
            # One frequency axis, or a narrow-band sound would be stretched to look like the others.
            plot.setYRange(min(lows_hz) / unit_hz, max(highs_hz) / unit_hz)
            if self._images:
                plot.setXLink(self.plots[0])
            self._images.append(image)

    def paint_theme(self) -> None:
        super().paint_theme()
        for plot, image in zip(self.plots, self._images, strict=True):
            image.setLookupTable(colour_table(theme().name))
            plot.setTitle(plot.titleLabel.text, color=theme().text, size="10pt")
            plot.titleLabel.setMaximumHeight(TITLE_HEIGHT)
            plot.layout.setRowFixedHeight(0, TITLE_HEIGHT)
