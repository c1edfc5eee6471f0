"""The drawing beside the laser checklist: the rig and the head, from the side."""

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from sorilab.gui.theme import theme

WIDTH, HEIGHT = 340, 150
BROW, LIPS = QPointF(243, 50), QPointF(243, 98)
# A face that looks left, from the throat up and round to the nape: each curve's two handles and its end.
PROFILE = [
    ((275, 130), (272, 122), (262, 121)),
    ((246, 121), (244, 116), (246, 107)),
    ((241, 104), (241, 100), (246, 98)),
    ((240, 96), (241, 92), (244, 87)),
    ((230, 85), (231, 80), (244, 58)),
    ((238, 30), (252, 8), (284, 8)),
    ((340, 8), (342, 70), (320, 100)),
    ((315, 110), (316, 128), (321, 142)),
]


class Diagram(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(WIDTH * 2 // 3, HEIGHT * 2 // 3)
        self.setAccessibleName("The laser points between the eyebrows, and the transducer at the lips.")

    def paintEvent(self, event: QPaintEvent) -> None:
        scale = min(self.width() / WIDTH, self.height() / HEIGHT, 1.15)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate((self.width() - scale * WIDTH) / 2, (self.height() - scale * HEIGHT) / 2)
            painter.scale(scale, scale)
            font = painter.font()
            font.setPixelSize(12)
            painter.setFont(font)
            _paint_head(painter)
            _paint_rig(painter)


def _paint_head(painter: QPainter) -> None:
    outline = QPainterPath(QPointF(274, 142))
    for curve in PROFILE:
        outline.cubicTo(*(QPointF(*point) for point in curve))
    painter.setPen(QPen(QColor(theme().muted), 1.5))
    painter.setBrush(QColor(theme().window))
    painter.drawPath(outline)
    painter.setBrush(QColor(theme().muted))
    painter.drawRoundedRect(QRectF(243, 56, 22, 11), 4, 4)  # the goggles
    painter.drawLine(QLineF(265, 60, 294, 62))


def _paint_rig(painter: QPainter) -> None:
    ink, right = QColor(theme().muted), Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
    painter.setPen(QPen(ink, 1.5))
    painter.setBrush(QColor(theme().window))
    painter.drawRoundedRect(QRectF(84, BROW.y() - 6, 34, 12), 3, 3)
    painter.drawRoundedRect(QRectF(98, LIPS.y() - 10, 20, 20), 3, 3)
    for side in (-1, 1):
        painter.drawEllipse(QPointF(112, LIPS.y() + side * 18), 3.5, 3.5)
    painter.drawText(QRectF(0, BROW.y() - 10, 76, 20), right, "laser")
    painter.drawText(QRectF(0, LIPS.y() - 18, 90, 36), right, "transducer\nand receivers")
    painter.setPen(QPen(ink, 1))
    painter.drawLines([QLineF(118, 132, 241, 132), QLineF(118, 127, 118, 137), QLineF(241, 127, 241, 137)])
    painter.drawText(QRectF(118, 133, 123, 16), Qt.AlignmentFlag.AlignCenter, "distance")
    painter.setPen(QPen(QColor(theme().accent), 1.5))
    for radius in range(30, 120, 20):
        painter.drawArc(QRectF(108 - radius, LIPS.y() - radius, 2 * radius, 2 * radius), -11 * 16, 22 * 16)
    painter.setPen(QPen(QColor(theme().danger), 1.5, Qt.PenStyle.DashLine))
    painter.drawLine(QPointF(120, BROW.y()), BROW)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(theme().danger))
    painter.drawEllipse(BROW, 3, 3)
