"""What the subject sees: the light and the text. The operator sees the same, smaller."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QGuiApplication, QPainter, QPaintEvent, QPen, QScreen
from PySide6.QtWidgets import QWidget

from sorilab.gui.theme import theme
from sorilab.recording.sitting import Sitting

CENTRED = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
SMALLEST_PX = 11
# The light's words are for the subject, so they follow the prompts' script.
WORDS = {
    "wait": ("Wait", "기다리세요"),
    "speak": ("Speak", "말씀하세요"),
    "break": ("Break", "잠시 쉬세요"),
    "still": ("Please keep still and look ahead", "정면을 보고 가만히 계세요"),
}


class Prompter(QWidget):
    """The text keeps its place and size when the light changes, so the reader's eyes and head stay still."""

    def __init__(self) -> None:
        super().__init__()
        self.text = self.instruction = self.light = ""
        self.speak = False
        self.setMinimumSize(300, 150)

    def follow(self, sitting: Sitting) -> None:
        phase, prompt = sitting.phase, sitting.prompt
        sample = "".join(one.text for one in sitting.ledger.prompts[:3])
        korean = any("가" <= letter <= "힣" for letter in sample)
        self.speak = sitting.speak
        self.light = WORDS["speak" if self.speak else "wait"][korean]
        self.text, self.instruction = "", ""
        if prompt and phase in ("ready", "recording"):
            self.text, self.instruction = prompt.text, prompt.instruction
        elif phase in ("break", "checklist", "rig check"):
            self.instruction = WORDS["break" if phase == "break" else "still"][korean]
        self.setAccessibleName(f"{self.light}. {self.text}")
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        unit = min(self.height() / 9, self.width() / 24)
        left, width = unit, self.width() - 2 * unit
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), QColor(theme().panel))
            self._paint_light(painter, unit)
            _paint_text(
                painter, QRectF(left, 2.1 * unit, width, unit), self.instruction, 0.6 * unit, theme().muted
            )
            room = QRectF(left, 3.1 * unit, width, self.height() - 4.1 * unit)
            _paint_text(painter, room, self.text, 1.25 * unit, theme().text)

    def _paint_light(self, painter: QPainter, unit: float) -> None:
        """Speak is a filled pill with a dot, and wait an outlined one with a ring: not by colour alone."""
        colour = QColor(theme().good if self.speak else theme().warning)
        ink = QColor(theme().panel) if self.speak else colour
        painter.setFont(_font(painter.font(), 0.7 * unit, QFont.Weight.DemiBold))
        width = max(6 * unit, painter.fontMetrics().horizontalAdvance(self.light) + 2.6 * unit)
        pill = QRectF((self.width() - width) / 2, 0.5 * unit, width, 1.3 * unit)
        painter.setPen(QPen(colour, max(unit / 16, 1.5)))
        painter.setBrush(colour if self.speak else Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(pill, 0.65 * unit, 0.65 * unit)
        painter.setPen(QPen(ink, max(unit / 16, 1.5)))
        painter.setBrush(ink if self.speak else Qt.BrushStyle.NoBrush)
        painter.drawEllipse(QPointF(pill.left() + 0.75 * unit, pill.center().y()), 0.3 * unit, 0.3 * unit)
        painter.drawText(pill.adjusted(0.7 * unit, 0, 0, 0), Qt.AlignmentFlag.AlignCenter, self.light)


def _font(base: QFont, size_px: float, weight: QFont.Weight = QFont.Weight.Normal) -> QFont:
    font = QFont(base)
    font.setPixelSize(max(round(size_px), SMALLEST_PX))
    font.setWeight(weight)
    return font


def _paint_text(painter: QPainter, room: QRectF, text: str, size_px: float, colour: str) -> None:
    """As large as asked, or as large as fits."""
    # Qt would break Korean between any two syllables. A word joiner keeps each word on one line.
    text = "".join(f"{letter}\u2060" if "가" <= letter <= "힣" else letter for letter in text)
    text = text.replace("\u2060 ", " ")
    while size_px > SMALLEST_PX:
        needed = QFontMetricsF(_font(painter.font(), size_px)).boundingRect(room, CENTRED, text)
        if needed.height() <= room.height() and needed.width() <= room.width():
            break
        size_px *= 0.9
    painter.setFont(_font(painter.font(), size_px))
    painter.setPen(QColor(colour))
    painter.drawText(room, CENTRED, text)


class SubjectWindow(Prompter):
    """It never takes the keyboard, so the operator's keys work wherever the mouse has been."""

    def __init__(self, operator: QWidget) -> None:
        super().__init__()
        self._operator = operator
        self.setWindowTitle("Sorilab: subject")
        self.setWindowFlag(Qt.WindowType.WindowDoesNotAcceptFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self.resize(900, 500)

    def present(self) -> None:
        """Fills the second monitor. With only one, it is a window that leaves the operator's in reach."""
        if (screen := second_screen(self._operator)) is None:
            self.showNormal()
            return
        self.setScreen(screen)
        self.setGeometry(screen.geometry())
        self.setCursor(Qt.CursorShape.BlankCursor)
        self.showFullScreen()

    def changeEvent(self, event: QEvent) -> None:
        # Some window systems activate it all the same.
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self._operator.activateWindow()
        super().changeEvent(event)


def second_screen(operator: QWidget) -> QScreen | None:
    return next((screen for screen in QGuiApplication.screens() if screen is not operator.screen()), None)
