"""Messages under the screen, which makes room for them. They never take the keyboard."""

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication, QFrame, QLabel, QVBoxLayout, QWidget

from sorilab.gui.theme import icon, theme
from sorilab.gui.widgets.buttons import Button
from sorilab.gui.widgets.layout import row
from sorilab.gui.widgets.text import label

MOST_SHOWN = 3
MOST_LINES, MOST_LETTERS = 6, 900
INFO_MS, MS_A_LETTER = 5000, 40


class Notices(QWidget):
    """The latest news, and the newest few warnings and errors.

    Attributes:
        history: Every message so far with its level, the oldest first.
    """

    def __init__(self, over: QWidget) -> None:
        super().__init__(over)
        self.history: list[tuple[str, str]] = []
        self._over = over
        self._shown: dict[str, QFrame] = {}
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(0)
        over.installEventFilter(self)
        self.hide()

    def post(self, message: str, level: str = "info") -> None:
        self.history.append((message, level))
        if message in self._shown:
            return
        self.dismiss_news()
        if len(self._shown) == MOST_SHOWN:
            self._dismiss(next(iter(self._shown)))
        self._shown[message] = frame = self._frame(message, level)
        self._column.addWidget(frame)
        frame.show()
        if level == "info":
            QTimer.singleShot(INFO_MS + MS_A_LETTER * len(message), frame, lambda: self._dismiss(message))
        self._place()

    def dismiss_news(self) -> None:
        """Warnings and errors stay until they are read."""
        for message, frame in list(self._shown.items()):
            if frame.property("level") == "info":
                self._dismiss(message)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _frame(self, message: str, level: str) -> QFrame:
        name, colour = {
            "info": ("information-outline", theme().accent),
            "warning": ("alert-outline", theme().warning),
            "error": ("alert-octagon-outline", theme().danger),
        }[level]
        sign = QLabel()
        sign.setPixmap(icon(name, colour).pixmap(20, 20))
        start = "\n".join(message.splitlines()[:MOST_LINES])[:MOST_LETTERS]
        text = label(start if start == message else f"{start}…\nHelp > Messages has the rest.", wrap=True)
        text.setMinimumWidth(1)
        copy = Button("", lambda: QApplication.clipboard().setText(message), icon="content-copy", tip="Copy")
        close = Button("", lambda: self._dismiss(message), icon="close", tip="Dismiss")
        frame = QFrame()
        frame.setObjectName("notice")
        frame.setProperty("level", level)
        frame.setLayout(line := row(sign, (text, 1), copy, close))
        line.setContentsMargins(12, 4, 12, 4)
        for button in (copy, close):
            button.setFlat(True)
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        return frame

    def _dismiss(self, message: str) -> None:
        if frame := self._shown.pop(message, None):
            self._column.removeWidget(frame)
            frame.hide()
            frame.deleteLater()
            self._place()

    def _place(self) -> None:
        self.setVisible(bool(self._shown))
        width = self._over.width()
        height = self._column.totalHeightForWidth(width) if self._shown else 0
        self.setGeometry(0, self._over.height() - height, width, height)
        self.raise_()
        # What the screen cannot spare is covered, or the window would grow past the monitor.
        layout = self._over.layout()
        assert layout is not None
        spare = self._over.height() - layout.minimumSize().height()
        self._over.setContentsMargins(0, 0, 0, max(min(height, spare), 0))
