import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from tests.gui.driving import open_screen, press, wait_for_work

LEFT = Qt.MouseButton.LeftButton


class Labeller:
    """Works the Label screen with keys, and with the mouse in seconds and lanes."""

    def __init__(self, qtbot, window):
        self.qtbot, self.window = qtbot, window
        self.screen = open_screen(window, "label")
        self.editor, self.canvas = self.screen.editor, self.screen.editor.canvas
        wait_for_work(qtbot, window)

    def press(self, *keys):
        for key in keys:
            press(self.window, key)

    def call_me(self, name, role="Correcting"):
        queue = self.screen.queue
        queue.name.setFocus()
        queue.name.selectAll()
        QTest.keyClicks(queue.name, name)
        self.press("Return")
        for key in ["Home"] + ["Down"] * queue.roles.findText(role, Qt.MatchFlag.MatchStartsWith):
            queue.roles.setFocus()
            self.press(key)
        wait_for_work(self.qtbot, self.window)
        self.canvas.setFocus()

    def lane(self, name):
        return next(lane for lane in self.canvas.lanes if name in (lane.kind, lane.title))

    def point(self, lane, time_s, depth=0.5):
        lane = self.lane(lane)
        return QPoint(
            round(lane.x(time_s * lane.view.rate_hz)), round(lane.area.top() + depth * lane.area.height())
        )

    def click(self, lane, time_s, depth=0.5, modifier=Qt.KeyboardModifier.NoModifier):
        QTest.mouseClick(self.canvas, LEFT, modifier, self.point(lane, time_s, depth))

    def double_click(self, lane, time_s):
        self.click(lane, time_s)
        QTest.mouseDClick(self.canvas, LEFT, pos=self.point(lane, time_s))

    def drag(self, lane, from_s, to_s, button=LEFT):
        start, end = self.point(lane, from_s), self.point(lane, to_s)
        QTest.mousePress(self.canvas, button, pos=start)
        for place in ((start + end) / 2, end):
            QTest.mouseMove(self.canvas, place)
        QTest.mouseRelease(self.canvas, button, pos=end)

    def labels(self, tier="speech"):
        return list(self.editor.take.tier(tier).labels)

    def speech(self):
        return [label[:2] for label in self.labels() if label.text == "speech"]

    def picture(self):
        self.qtbot.waitUntil(lambda: not self.canvas.pictures.waiting, timeout=60_000)
        return self.canvas.grab().toImage()


@pytest.fixture
def start(qtbot, window):
    """Call it once the project holds what the test needs."""
    return lambda: Labeller(qtbot, window)
