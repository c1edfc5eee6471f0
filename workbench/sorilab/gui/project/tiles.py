"""The row of figures above the tables."""

from PySide6.QtWidgets import QWidget

from sorilab.corpus.status import Status
from sorilab.gui.widgets.layout import Card, row
from sorilab.gui.widgets.text import label, restyle
from sorilab.wording import counted, duration, moment, share_done, size


class Tile(Card):
    def __init__(self, caption: str) -> None:
        super().__init__()
        self.figure = label("–", "heading")
        self.note = label("", "muted")
        self.note.setMinimumWidth(1)
        for part in (label(caption, "muted"), self.figure, self.note):
            self.body.addWidget(part)
        self.body.setSpacing(2)
        self.body.setContentsMargins(12, 8, 12, 8)

    def set(self, figure: str, note: str, *, worrying: bool = False) -> None:
        self.figure.setText(figure)
        self.note.setText(note)
        restyle(self.note, "role", "warning" if worrying else "muted")


class Tiles(QWidget):
    def __init__(self) -> None:
        super().__init__()
        captions = ("Speech", "Noise", "Labelled by a person", "Flagged", "On disk", "Last backup")
        tiles = [Tile(caption) for caption in captions]
        self.speech, self.noise, self.labelled, self.flagged, self.disk, self.backup = tiles
        self.setLayout(line := row(*((tile, 1) for tile in tiles)))
        line.setContentsMargins(0, 0, 0, 0)

    def show_state(self, state: Status) -> None:
        speech, noise = state.speech, state.noise
        automatic = sum(state.labels.get(one.key) == "automatic" for one in state.recordings)
        self.speech.set(
            duration(speech.duration_s),
            f"{speech.recordings:,} from {counted(len(state.subjects), 'subject')}",
        )
        self.noise.set(
            duration(noise.duration_s) if noise.recordings else "None", counted(noise.recordings, "recording")
        )
        self.labelled.set(share_done(speech.labelled_share) or "–", f"{automatic:,} pre-labelled only")
        flagged = speech.flagged + noise.flagged
        conflicts = len(state.conflicts) + sum(one == "in conflict" for one in state.labels.values())
        self.flagged.set(
            counted(flagged, "recording"), counted(conflicts, "conflict"), worrying=conflicts > 0
        )
        when = state.backed_up
        newer = sum(when is None or recording.created > when for recording in state.recordings)
        self.backup.set(
            moment(when) if when else "Never", f"{counted(newer, 'recording')} not in it", worrying=newer > 0
        )

    def show_disk_use(self, count_bytes: int) -> None:
        self.disk.set(size(count_bytes), "with the trash")
