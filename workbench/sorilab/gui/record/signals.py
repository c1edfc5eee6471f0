"""The meters and scopes of an open rig."""

from collections.abc import Sequence

from sorilab.gui.record.meters import Meters
from sorilab.gui.record.scopes import Scopes
from sorilab.gui.widgets.layout import Card, column, row
from sorilab.gui.widgets.text import label
from sorilab.recording.monitor import Monitor

POLL_MS = 25
POLLS_A_PICTURE = 3
HEIGHT, METERS_WIDTH = 190, 250


class Signals(Card):
    def __init__(self, names: Sequence[str]) -> None:
        super().__init__()
        self.meters, self.scopes = Meters(names), Scopes(names)
        self.meters.setFixedWidth(METERS_WIDTH)
        self.body.addLayout(row(column(label("Peak levels", "muted"), (self.meters, 1)), (self.scopes, 1)))
        self.setFixedHeight(HEIGHT)
        self._polls = 0

    def follow(self, monitor: Monitor, *, alive: bool) -> None:
        """Call it at every poll."""
        self._polls += 1
        self.meters.follow(monitor, alive=alive)
        if self._polls % POLLS_A_PICTURE == 0 and self.isVisible():
            self.scopes.follow(monitor)
