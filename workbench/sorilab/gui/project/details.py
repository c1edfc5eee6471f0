"""The panel beside the tables: the selected thing, its sound, and its provenance."""

from functools import partial
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from sorilab.corpus.provenance import Provenance, census, noun, provenance
from sorilab.corpus.status import Status
from sorilab.gui.project.outline import Outline, read_outline
from sorilab.gui.widgets.buttons import Button
from sorilab.gui.widgets.layout import Card, fill, pane, row
from sorilab.gui.widgets.text import label
from sorilab.gui.workspace import Workspace
from sorilab.wording import counted, duration, moment
from sorilab_projects.records.base import Record
from sorilab_projects.records.recordings import Recording

if TYPE_CHECKING:
    from sorilab.corpus.voice import Voice

WIDTH = 300
MOST_LISTED = 200
TEXT_LETTERS = 160


class Details(Card):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setFixedWidth(WIDTH)
        self._workspace = workspace
        self._record: Record | None = None
        self._state: Status | None = None
        self._voice: Voice | None = None
        self.name = label("", "heading", wrap=True)
        self.facts = label("", "muted", wrap=True)
        self.outline = Outline()
        self.outline.pointed_at.connect(self._play_from)
        self.play = Button("Play", self.toggle_playing, key="Space", icon="play", tip="Play or stop")
        self.relatives = QTreeWidget()
        self.relatives.setHeaderHidden(True)
        self.relatives.setIndentation(14)
        self._sound = pane(row(self.play, (self.outline, 1)))
        fill(self.body, self.name, self._sound, self.facts, (self.relatives, 100), None)
        self._follower = QTimer(self, interval=33)
        self._follower.timeout.connect(self._follow)
        # Holding an arrow key passes many rows, of which only the last needs reading.
        self._reader = QTimer(self, interval=60, singleShot=True)
        self._reader.timeout.connect(self._read)
        self._describe(None)

    def show_record(self, record: Record | None, state: Status) -> None:
        if record == self._record and state is self._state:
            return
        self._state = state
        if record != self._record:
            self.stop()
            self._describe(record)
        self._reader.start()

    def toggle_playing(self) -> None:
        if self._voice is None:
            self._play_from(0.0)
        else:
            self.stop()

    def stop(self) -> None:
        """The voice is not closed here: the player may be reading it, and lets go of it by itself."""
        if self._voice is not None:
            self._workspace.stop_playing()
        self._voice = None
        self._follower.stop()
        self.outline.set_cursor(None)
        self.play.setText("Play")
        self.play.set_icon("play")

    def _describe(self, record: Record | None) -> None:
        self._record = record
        self.name.setText(record.title if record else "Nothing selected")
        self.facts.setText(
            _facts(record) if record else "Select a row to hear it, and to see where it came from."
        )
        self._sound.setVisible(isinstance(record, Recording))
        self.outline.set_peaks(None)
        self.relatives.clear()
        self.relatives.setVisible(record is not None)

    def _read(self) -> None:
        record, project = self._record, self._workspace.project
        if record is None:
            return
        if isinstance(record, Recording):
            self._workspace.background(
                partial(read_outline, project, record),
                lambda peaks: self.outline.set_peaks(peaks) if record is self._record else None,
            )
        self._workspace.background(
            partial(provenance, project, record),
            lambda found: self._list(found) if record is self._record else None,
        )

    def _list(self, found: Provenance) -> None:
        self.relatives.clear()
        for title, records in (("Made from", found.made_from), ("Made from it", found.made_into)):
            top = QTreeWidgetItem(self.relatives, [title if records else f"{title}: nothing"])
            for _, same_kind in groupby(sorted(records, key=attrgetter("KIND")), attrgetter("KIND")):
                group = list(same_kind)
                parent = QTreeWidgetItem(top, [census(group)]) if len(group) > 1 else top
                for record in group[:MOST_LISTED]:
                    QTreeWidgetItem(
                        parent, [record.title if len(group) > 1 else f"{noun(record.KIND)} {record.title}"]
                    )
                if len(group) > MOST_LISTED:
                    QTreeWidgetItem(parent, [f"and {len(group) - MOST_LISTED:,} more"])
            top.setExpanded(True)
        if found.withdrawn:
            QTreeWidgetItem(self.relatives, [f"{counted(found.withdrawn, 'source')} since withdrawn"])

    def _play_from(self, fraction: float) -> None:
        from sorilab.corpus.voice import Voice

        if not isinstance(self._record, Recording):
            return
        voice = Voice(self._workspace.project, self._record)
        self._workspace.player.play(voice, voice.rate_hz, start=int(fraction * len(voice)))
        self._voice = voice
        self.play.setText("Stop")
        self.play.set_icon("stop")
        self._follower.start()

    def _follow(self) -> None:
        player = self._workspace.player
        if self._voice is not None and player.playing:
            self.outline.set_cursor(player.position / max(len(self._voice), 1))
            return
        self.stop()
        if player.failure:
            self._workspace.notify(player.failure, "error")


def _facts(record: Record) -> str:
    lines = [
        f"{'Simulated ' * record.simulated}{noun(record.KIND)}, stored {moment(record.created)}".capitalize()
    ]
    if isinstance(record, Recording):
        receivers = len(record.columns("ultrasonic"))
        channels = counted(len(record.channels), "channel") + f" ({receivers} ultrasonic)" * bool(receivers)
        lines.append(
            f"{duration(record.duration_s)}, {record.rate_hz / 1000:g} kHz, {channels}, {record.encoding}"
        )
        if record.source:
            lines.append(f"From {record.source}")
        if record.text:
            lines.append(f"“{record.text[:TEXT_LETTERS]}{'…' * (len(record.text) > TEXT_LETTERS)}”")
    return "\n".join(lines)
