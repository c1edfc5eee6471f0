"""Writing what a widget paints as SVG or PNG."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QPoint, QRect
from PySide6.QtGui import QImage, QPaintDevice, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QWidget

from sorilab_projects import SorilabError

PNG_SCALE = 3


def export_picture(path: Path, widget: QWidget, paint: Callable[[QPainter], None]) -> None:
    """The format goes by the suffix. `paint` draws in the widget's own coordinates."""
    size = widget.size()
    if path.suffix.lower() == ".svg":
        drawing = QSvgGenerator()
        drawing.setFileName(str(path))
        drawing.setSize(size)
        drawing.setViewBox(QRect(QPoint(), size))
        drawing.setResolution(widget.logicalDpiX())
        drawing.setTitle(widget.accessibleName())
        written = _paint_on(drawing, paint)
    else:
        image = QImage(size * PNG_SCALE, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(PNG_SCALE)
        written = _paint_on(image, paint) and image.save(str(path))
    if not written:
        raise SorilabError(f"Cannot write {path}. Is its folder read-only?")


def _paint_on(device: QPaintDevice, paint: Callable[[QPainter], None]) -> bool:
    painter = QPainter()
    if not painter.begin(device):
        return False
    paint(painter)
    return painter.end()
