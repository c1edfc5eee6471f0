"""Working the window as a user does."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication

PATIENCE_MS = 180_000


def open_screen(window, name):
    QTest.mouseClick(window.rail.buttons[name], Qt.MouseButton.LeftButton)
    assert window.current == name
    return window.screens[name]


def find_button(parent, text):
    """The one visible button with this text, or with this tip if it shows only an icon."""
    buttons = parent.findChildren(QAbstractButton)
    [button] = [one for one in buttons if one.isVisible() and text == (one.text() or one.accessibleName())]
    return button


def click(parent, text):
    button = find_button(parent, text)
    assert button.isEnabled(), f"“{text}” is disabled"
    QTest.mouseClick(button, Qt.MouseButton.LeftButton)


def press(window, keys):
    """Types a key, such as `Ctrl+Z`, into whatever has the focus."""
    QTest.keySequence(QApplication.focusWidget() or window, QKeySequence(keys))


def wait_for_work(qtbot, window):
    """Until every job and background call has ended and been followed up."""
    qtbot.waitUntil(lambda: window.workspace.idle, timeout=PATIENCE_MS)


def messages(window):
    return "\n".join(message for message, _ in window.notices.history)
