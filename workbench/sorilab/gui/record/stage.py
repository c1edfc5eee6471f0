"""What the middle of a live session shows: one stage for each phase of the sitting."""

from collections.abc import Callable

from PySide6.QtCore import Qt

from sorilab.gui.widgets.layout import Card, Part, fill
from sorilab.recording.sitting import Sitting

Act = Callable[[Callable[[], object]], None]
"""Carries out a step of the sitting, and shows its outcome at once."""

# Foot pedals are sold as keyboards that send one of these.
PEDAL_KEYS = "Space; Return; Enter; PgDown"


class Stage(Card):
    """Only the stage that is shown has live keys."""

    def __init__(self, sitting: Sitting, act: Act) -> None:
        super().__init__()
        self.sitting, self.act = sitting, act
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

    def fill(self, *parts: Part) -> None:
        fill(self.body, *parts)

    def enter(self) -> None:
        """It has just come into view."""
        self.setFocus()

    def refresh(self) -> None:
        """The sitting has changed."""

    def tick(self) -> None:
        """New samples have arrived."""
