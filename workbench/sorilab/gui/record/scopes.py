"""The last seconds of the stream: the microphone's waveform, and each receiver's Doppler spectrogram."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt

from sorilab.dsp.baseband import BASEBAND_RATE_HZ, HALF_BAND_HZ
from sorilab.dsp.demodulation import real_signal
from sorilab.dsp.framing import frames
from sorilab.dsp.levels import decibels
from sorilab.gui.theme import theme
from sorilab.gui.widgets.plot import Plots
from sorilab.gui.widgets.spectrogram import colour_table
from sorilab.recording.monitor import VOICE_RATE_HZ, Monitor

SHOWN_S = 4
SHOWN_HZ = 200
# The scale is fixed, so that a weak receiver looks weak.
LEVELS_DBFS = (-100.0, -20.0)
WAVEFORM_BIN_SAMPLES = 160
# The echoes lie within 60 Hz of a far stronger carrier, under the skirt of a plain Hann window.
WINDOW = np.hanning(500).astype(np.float32) ** 2
HOP_SAMPLES = 80
# Frames that reach past either end hold a step, which would paint a bright stripe.
EDGE_FRAMES = 4


class Scopes(Plots):
    def __init__(self, names: Sequence[str]) -> None:
        super().__init__("Live signals")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setFrameStyle(0)
        self.ci.setContentsMargins(16, 0, 0, 0)
        self._names = names
        for place in range(len(names)):
            plot = self.add_plot("Time (s)", {0: "Full scale", 1: "Shift (Hz)"}.get(place, ""))
            self.ci.removeItem(plot)
            self.ci.addItem(plot, 0, place)
            self.ci.layout.setColumnStretchFactor(place, 5 if place < 2 else 4)
            plot.setMouseEnabled(False, False)
            top = SHOWN_HZ if place else 1
            plot.setRange(xRange=(-SHOWN_S, 0), yRange=(-top, top), padding=0)
            plot.getAxis("bottom").setTicks([[(-s, f"−{s}") for s in range(1, SHOWN_S)]])
            plot.getAxis("left").setTicks(
                [[(-top / 2, f"−{top / 2:g}"), (0, "0"), (top / 2, f"{top / 2:g}")]]
            )
            plot.showAxis("left", place < 2)
        self.waveform = self.plots[0].plot()
        self.spectrograms = [pg.ImageItem() for _ in names[1:]]
        for plot, image in zip(self.plots[1:], self.spectrograms, strict=True):
            plot.addItem(image)
        self._drawn_s = 0.0
        self.paint_theme()

    def paint_theme(self) -> None:
        super().paint_theme()
        self.waveform.setPen(theme().accent)
        for image in self.spectrograms:
            image.setLookupTable(colour_table(theme().name))
        for plot, name in zip(self.plots, self._names, strict=True):
            plot.setTitle(name.capitalize(), color=theme().muted, size="9pt")

    def follow(self, monitor: Monitor) -> None:
        if monitor.time_s == self._drawn_s:
            return
        self._drawn_s = monitor.time_s
        self._draw_waveform(monitor.voice)
        if self.spectrograms:
            self._draw_spectrograms(monitor.band, monitor.band_samples)

    def _draw_waveform(self, voice: NDArray[np.float32]) -> None:
        count = min(len(voice), SHOWN_S * VOICE_RATE_HZ) // WAVEFORM_BIN_SAMPLES
        if count:
            bins = voice[-count * WAVEFORM_BIN_SAMPLES :].reshape(count, -1)
            times_s = np.arange(-count, 0).repeat(2) * WAVEFORM_BIN_SAMPLES / VOICE_RATE_HZ
            self.waveform.setData(times_s, np.column_stack([bins.min(axis=1), bins.max(axis=1)]).ravel())

    def _draw_spectrograms(self, band: NDArray[np.complex64], band_samples: int) -> None:
        # Frames keep their places in the stream, or the picture would shimmer as it scrolls.
        stop = len(band) - band_samples % HOP_SAMPLES
        length = SHOWN_S * BASEBAND_RATE_HZ + 2 * EDGE_FRAMES * HOP_SAMPLES
        signals = real_signal(band[max(stop - length, 0) : stop])
        if len(signals) <= 3 * EDGE_FRAMES * HOP_SAMPLES:
            return
        shifts_hz = np.fft.rfftfreq(len(WINDOW), 1 / BASEBAND_RATE_HZ) - HALF_BAND_HZ
        shown = np.abs(shifts_hz) <= SHOWN_HZ
        top_hz = shifts_hz[shown][-1] + (shifts_hz[1] - shifts_hz[0]) / 2
        for signal, image in zip(signals.T, self.spectrograms, strict=True):
            framed = frames(signal, len(WINDOW), HOP_SAMPLES)[EDGE_FRAMES:-EDGE_FRAMES]
            spectra = np.fft.rfft(framed * WINDOW)[:, shown]
            image.setImage(decibels((np.abs(spectra.T) * 2 / WINDOW.sum()) ** 2), levels=LEVELS_DBFS)
            length_s = len(spectra) * HOP_SAMPLES / BASEBAND_RATE_HZ
            image.setRect(QRectF(-length_s, -top_hz, length_s, 2 * top_hz))
