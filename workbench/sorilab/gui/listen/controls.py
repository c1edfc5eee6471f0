"""The large, quiet controls of the listener's mode. Each shows the key that works it."""

from collections.abc import Callable
from dataclasses import asdict
from string import Template

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QLabel, QScrollArea, QWidget

from sorilab.gui.theme import theme
from sorilab.gui.widgets.buttons import Button
from sorilab.gui.widgets.layout import Part, column, row
from sorilab.gui.widgets.text import Role, label

ENTER = "Return; Enter"
PAGE_WIDTH = 760
KEY_CAPS = {"Return": "Enter", "Left": "←", "Right": "→"}

STYLE = Template("""
#listener { background: $window; }
#listener QLabel { font-size: 17px; }
#listener QLabel[role="title"] { font-size: 27px; }
#listener QLabel[role="heading"] { font-size: 22px; }
#listener QLabel[role="muted"], #listener QLabel[role="badge"] { font-size: 15px; }
#listener QLabel[role="key"] { font-size: 13px; color: $muted; background: $window; }
#listener QLabel:disabled { color: $faint; }
#listener QLineEdit { font-size: 26px; padding: 10px; }
#listener QPushButton { border-radius: 10px; background: $panel; border: 1px solid $line; padding: 0; }
#listener QPushButton:hover, #listener QPushButton:focus { border-color: $accent; }
#listener QPushButton:checked { background: $selection; border: 2px solid $accent; }
#listener QPushButton[primary="true"] { background: $accent; border-color: $accent; }
#listener QPushButton[primary="true"] #caption:enabled { color: $on_accent; font-weight: 600; }
#listener QPushButton:disabled { background: $window; border: 1px solid $line; }
#listener QPushButton:flat { background: transparent; border-color: transparent; }
#listener QPushButton[flat="true"] #caption { color: $muted; font-size: 15px; }
#listener QSlider { min-width: 44px; }
#listener QSlider::groove { background: $line; width: 6px; border-radius: 3px; }
#listener QSlider::groove:enabled { background: $accent; }
#listener QSlider::handle { background: $text; height: 12px; margin: 0 -16px; border-radius: 6px; }
#listener QSlider::handle:disabled { background: $faint; }
#listener QSlider[unset="true"]::handle { background: transparent; }
#listener #band { border-top: 1px solid $line; color: $muted; font-size: 15px; }
""")


def listener_style() -> str:
    return STYLE.substitute(asdict(theme()))


def centred(text: str, role: Role = "") -> QLabel:
    widget = label(text, role, wrap=True)
    widget.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return widget


class KeyButton(Button):
    """A button with its key on it. Its text is plain, whatever a lab has typed into its scales."""

    def __init__(
        self, text: str, slot: Callable[[], object], key: str = "", *, primary: bool = False
    ) -> None:
        super().__init__("", slot, key=key, tip=text, primary=primary)
        self.setToolTip("")
        self.caption = label(text)
        self.caption.setObjectName("caption")
        first = QKeySequence.listFromString(key)[0].toString() if key else ""
        self.cap = label(KEY_CAPS.get(first, first), "key")
        self.line = row(self.caption, None)
        self.line.addWidget(self.cap, 0, Qt.AlignmentFlag.AlignVCenter)
        self.line.setContentsMargins(18, 0, 12, 0)
        self.setLayout(self.line)
        self.cap.setVisible(bool(key))
        self.setFixedHeight(48)
        if key:
            self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def sizeHint(self) -> QSize:
        return self.line.sizeHint()

    def minimumSizeHint(self) -> QSize:
        return self.line.minimumSize()


class Page(QWidget):
    """A title, some text and a row of buttons, in the middle of the screen."""

    def __init__(self, title: str, text: str, *buttons: QWidget, middle: Part = None) -> None:
        super().__init__()
        self.title, self.text = centred(title, "title"), centred(text)
        if "\n" in text:
            self.text.setAlignment(Qt.AlignmentFlag.AlignLeft)
        self.text.setVisible(bool(text))
        body = column(self.title, self.text, *([middle] if middle else []), row(None, *buttons, None))
        body.setSpacing(28)
        content = QWidget()
        content.setFixedWidth(PAGE_WIDTH)
        content.setLayout(column(None, body, None))
        # A lab's consent text may be longer than the screen.
        scroller = QScrollArea(widgetResizable=True, alignment=Qt.AlignmentFlag.AlignHCenter)
        scroller.setWidget(content)
        self.setLayout(column(scroller))
        self.setFocusProxy(scroller)
