"""Reading and drawing the signals in view, off the GUI thread.

Each picture knows the samples that it covers. Until a new one arrives the canvas stretches the old
one into place, so panning and zooming never wait for the disk.
"""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QImage

from sorilab.dsp.spectrogram import Spectrogram
from sorilab.failures import explain
from sorilab.gui.label.options import Options
from sorilab.gui.label.viewport import Viewport
from sorilab.gui.widgets.spectrogram import colour_table, shades
from sorilab.labelling.signals import Envelope, Signals
from sorilab_projects import SorilabError

# The strongest part of a voice's emphasised spectrum lies about this far under its peak amplitude.
VOICE_TOP_DB = -10
# Echoes of the mouth, against a carrier of full scale.
DOPPLER_TOP_DB, DOPPLER_RANGE_DB = -25, 55


class Outline(NamedTuple):
    """A waveform, and the amplitude that fills its lane."""

    envelope: Envelope
    full_scale: float


class Shading(NamedTuple):
    """A spectrogram's image, highest frequency on top, and the samples and hertz at its edges."""

    image: QImage
    start: float
    stop: float
    low_hz: float
    high_hz: float


# Text says why there is no picture.
Picture = Outline | Shading | str


class Request(NamedTuple):
    signals: Signals
    view: Viewport
    columns: int
    options: Options
    doppler_column: int | None
    theme_name: str


class Pictures(QObject):
    """Works on the newest request only, the quickest lane first.

    Attributes:
        ready: The latest picture of `overview`, `waveform`, `spectrogram` and `doppler`.
    """

    arrived = Signal()
    _made = Signal(object, str, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.ready: dict[str, Picture] = {}
        self.waiting: set[str] = set()
        self._request: Request | None = None
        self._thread = ThreadPoolExecutor(1, "pictures")
        self._made.connect(self._receive, Qt.ConnectionType.QueuedConnection)

    def ask(self, request: Request) -> None:
        if request == self._request:
            return
        if self._request is None or request.signals is not self._request.signals:
            self.ready = {}
        self._request = request
        makers: dict[str, Callable[[Request], Picture]] = {"waveform": _waveform}
        if "overview" not in self.ready:
            makers["overview"] = _overview
        if request.signals.microphones:
            makers["spectrogram"] = _spectrogram
        if request.doppler_column is not None:
            makers["doppler"] = _doppler
        self.waiting = set(makers)
        for lane, make in makers.items():
            self._thread.submit(self._make, request, lane, make)

    def retire(self, signals: Signals) -> None:
        """Closes a recording once nothing is being read from it."""
        self._thread.submit(signals.close)

    def close(self) -> None:
        self._request = None
        self._thread.shutdown()

    def _make(self, request: Request, lane: str, make: Callable[[Request], Picture]) -> None:
        if request is self._request:
            try:
                self._made.emit(request, lane, make(request))
            except Exception as error:
                self._made.emit(
                    request, lane, str(error) if isinstance(error, SorilabError) else explain(error)
                )

    def _receive(self, request: Request, lane: str, picture: Picture) -> None:
        if self._request is not None and request.signals is self._request.signals:
            self.ready[lane] = picture
            if request == self._request:
                self.waiting.discard(lane)
            self.arrived.emit()


def _samples(view: Viewport) -> tuple[int, int]:
    return math.floor(view.start), math.ceil(view.stop)


def _overview(request: Request) -> Picture:
    return Outline(request.signals.overview, request.signals.loud_level)


def _waveform(request: Request) -> Picture:
    start, stop = _samples(request.view)
    envelope = request.signals.envelope(start, stop + 1, request.columns)
    # A pause is magnified only so far, or its noise would look like speech.
    return Outline(envelope, max(float(envelope.peaks.max(initial=0)), request.signals.loud_level / 4))


def _spectrogram(request: Request) -> Picture:
    signals, options = request.signals, request.options
    picture = signals.spectrogram(
        *_samples(request.view), request.columns, options.window_ms / 1000, options.top_hz
    )
    # Scaled to the take and not to the view, so that silence stays pale wherever the labeller looks.
    return _shade(request, picture, 20 * math.log10(signals.loud_level) + VOICE_TOP_DB, options.range_db)


def _doppler(request: Request) -> Picture:
    assert request.doppler_column is not None
    picture = request.signals.doppler(request.doppler_column, *_samples(request.view), request.columns // 2)
    return _shade(request, picture, DOPPLER_TOP_DB, DOPPLER_RANGE_DB)


def _shade(request: Request, picture: Spectrogram, top_db: float, range_db: float) -> Shading:
    levels = np.ascontiguousarray(shades(picture.db[::-1], top_db, range_db, request.options.contrast))
    rows, columns = levels.shape
    image = QImage(levels.data, columns, rows, columns, QImage.Format.Format_Indexed8)
    image.setColorTable((0xFF000000 + colour_table(request.theme_name) @ [1 << 16, 1 << 8, 1]).tolist())
    rate_hz = request.view.rate_hz
    edges = (picture.start_s * rate_hz, picture.stop_s * rate_hz, picture.low_hz, picture.high_hz)
    return Shading(image.convertToFormat(QImage.Format.Format_RGB32), *edges)
