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


def dialog():
    """The dialog that is open."""
    found = QApplication.activeModalWidget()
    assert found is not None, "no dialog is open"
    return found


def choose_from_menu(button, caption):
    [action] = [action for action in button.menu().actions() if action.text() == caption]
    action.trigger()


def type_into(field, text):
    field.selectAll()
    QTest.keyClick(field, Qt.Key.Key_Backspace)
    QTest.keyClicks(field, text)


def click_row(table, place, modifier=Qt.KeyboardModifier.NoModifier):
    centre = table.visualRect(table.model().index(place, 0)).center()
    QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, modifier, centre)
