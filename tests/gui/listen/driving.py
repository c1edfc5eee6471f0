"""Working the Listen screen and the listener's mode as their users do."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest

from sorilab.gui.listen.choosers import VALUE
from sorilab.gui.listen.ratings import Sliders

WAIT_MS = 120_000


def press(qtbot, window, key):
    if not window.isActiveWindow():
        window.activateWindow()
        qtbot.waitUntil(window.isActiveWindow)
    QTest.keySequence(window.focusWidget() or window, QKeySequence(key))


def click(qtbot, button):
    qtbot.waitUntil(button.isEnabled, timeout=WAIT_MS)
    qtbot.mouseClick(button, Qt.MouseButton.LeftButton)


def tick(checklist, *captions):
    for item in map(checklist.item, range(checklist.count())):
        checklist.put(item.data(VALUE), "", item.text() in captions)


def build(qtbot, screen):
    """Presses Build in the open builder, and waits for the test to show."""
    click(qtbot, screen.builder.build)
    qtbot.waitUntil(lambda: screen.builder is None and screen.workspace.idle, timeout=WAIT_MS)
    return screen.overview.tests.selected_row()


def sounding_side(player):
    """The ear that the player is sending sound to."""
    block = next(iter(player._track._blocks.values()))
    return "Left" if np.abs(block[:, 0]).max() else "Right"


def answer(qtbot, window, key="1"):
    """Hears the question out, and answers it by keyboard. In MUSHRA, clip n gets 100 - 10 n."""
    page = window.trial
    if isinstance(page.rating, Sliders):
        for number, slider in enumerate(page.rating.sliders):
            press(qtbot, window, "ABCDEFGHIJKL"[number])
            qtbot.waitUntil(slider.isEnabled, timeout=WAIT_MS)
            for step in ("Home", *["PgDown"] * number):
                press(qtbot, window, step)
    else:
        qtbot.waitUntil(page.rating.isEnabled, timeout=WAIT_MS)
        press(qtbot, window, key)
    qtbot.waitUntil(page.next.isEnabled)
    press(qtbot, window, "Return")


def sit_through(qtbot, window, until="done", on_page=lambda: None):
    """Goes on by keyboard alone, from any page, until the sitting is at this stage."""
    while window.sitting is None or window.sitting.stage != until:
        on_page()
        page = window.page
        match window.sitting and window.sitting.stage:
            case "consent":
                press(qtbot, window, "Y")
            case "sides":
                press(qtbot, window, sounding_side(window._player))
            case "trial":
                answer(qtbot, window)
            case _:
                press(qtbot, window, "Return")
        assert window.page is not page, "the key did nothing"
        assert "experimenter" not in getattr(window.page, "title", window.count).text(), (
            window.page.text.text()
        )
