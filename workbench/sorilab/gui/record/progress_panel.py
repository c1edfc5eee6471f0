"""How far the session has come: each prompt's state, the counts, and the room left on the disk."""

from functools import partial

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import QProgressBar

from sorilab.gui.record.stage import Act
from sorilab.gui.widgets.layout import Card, fill, row
from sorilab.gui.widgets.table import Column, Table
from sorilab.gui.widgets.text import label, restyle
from sorilab.recording.sessions import take_status
from sorilab.recording.sitting import Sitting
from sorilab.wording import counted, duration
from sorilab_projects.records.recordings import Recording

WIDTH = 350
LOW_ROOM_S = 600


class ProgressPanel(Card):
    """Its rows are the prompts' places or, without prompts, the takes' places.

    Attributes:
        warning: Says that the disk will not hold the rest of the session, if so.
    """

    def __init__(self, sitting: Sitting, act: Act) -> None:
        super().__init__()
        self.warning = ""
        self._sitting, self._act, self._ledger = sitting, act, sitting.ledger
        self._missing = 0
        self.setFixedWidth(WIDTH)
        self.heading, self.flagged, self.room = label("", "heading"), label("", "danger"), label("", "muted")
        self.bar = QProgressBar(maximum=len(self._ledger.prompts), textVisible=False)
        columns: list[Column[int]] = [
            Column("Prompt" if self._ledger.prompts else "Take", self._title, stretch=True),
            Column("State", self._state),
        ]
        self.table = Table(sitting.recorder.session.name, columns, key=lambda place: place)
        self.table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.table.clicked.connect(self._go_to)
        self.table.set_rows(range(len(self._ledger.prompts)))
        fill(self.body, row(self.heading, None, self.flagged), self.bar, (self.table, 1), self.room)
        self.bar.setVisible(bool(self._ledger.prompts))

    def refresh(self) -> None:
        total, take = len(self._ledger.prompts), self._sitting.recorder.take
        self._missing = total - self._ledger.done_count() + bool(total and take)
        if total:
            self.heading.setText(f"{total - self._missing:,} of {total:,} done")
            self.bar.setValue(total - self._missing)
            self.table.select_keys([self._sitting.place])
            self.table.viewport().update()
        else:
            self.heading.setText(counted(len(self._ledger.takes), "take"))
            self.table.set_rows(range(len(self._ledger.takes)))
        self.table.setColumnWidth(1, 120)
        queued = len(self._ledger.retake_queue())
        self.flagged.setText(f"{queued:,} to retake" if queued else "")
        self.refresh_room()

    def refresh_room(self) -> None:
        room = self._sitting.recorder.room()
        left = counted(room.takes, "sentence") if self._ledger.prompts else duration(room.seconds)
        low = room.takes < self._missing if self._ledger.prompts else room.seconds < LOW_ROOM_S
        self.room.setText(f"Disk: room for {left}")
        restyle(self.room, "role", "danger" if low else "muted")
        self.warning = f"The disk has room for only about {left}. Free some space." if low else ""

    def _take(self, place: int) -> Recording | None:
        if self._ledger.prompts:
            return self._ledger.last_take(self._ledger.prompts[place].code)
        return next(iter(list(self._ledger.takes.values())[place:]), None)

    def _title(self, place: int) -> str:
        if self._ledger.prompts:
            return " ".join(self._ledger.prompts[place].text.split())
        return take.name if (take := self._take(place)) else ""

    def _state(self, place: int) -> str:
        if (take := self._take(place)) is None:
            reason = (
                self._ledger.skip_reason(self._ledger.prompts[place].code) if self._ledger.prompts else ""
            )
            return f"skipped: {reason}" if reason else ""
        if take is self._sitting.recorder.take:
            return "● recording"
        texts = {"good": "✓ good", "checking": "checking…", "flagged": f"⚠ {', '.join(take.flags)}"}
        return texts[take_status(take)]

    def _go_to(self, index: QModelIndex) -> None:
        self._act(partial(self._sitting.go_to, self.table.rows[index.row()]))
