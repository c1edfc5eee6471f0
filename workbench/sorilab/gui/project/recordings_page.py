"""The table of recordings, and editing many at once."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import attrgetter
from typing import Any

from pydantic import Field

import sorilab
from sorilab.corpus.briefs import RecordingBrief
from sorilab.corpus.channels import DEFAULT_CARRIER_HZ, channel_numbers
from sorilab.corpus.status import Status
from sorilab.gui.project.pages import Page, marks
from sorilab.gui.project.transfers import Transfers
from sorilab.gui.widgets.buttons import Button, shortcut
from sorilab.gui.widgets.form_dialog import FormDialog
from sorilab.gui.widgets.table import Column
from sorilab.gui.workspace import Workspace
from sorilab.wording import counted, duration
from sorilab_projects.records.base import Frozen
from sorilab_projects.records.recordings import Recording


class NewValue(Frozen):
    value: str = Field("", title="Set to")


class ChannelMap(Frozen):
    ultrasonic: str = Field(
        "", title="Ultrasonic channels", description="Such as 2-5. The rest are microphones."
    )
    carrier_hz: float = Field(DEFAULT_CARRIER_HZ, gt=0)


class RecordingsPage(Page[RecordingBrief]):
    def __init__(self, workspace: Workspace, transfers: Transfers, play: Callable[[], None]) -> None:
        columns: list[Column[RecordingBrief]] = [
            Column("Name", attrgetter("name")),
            Column("Kind", attrgetter("kind")),
            Column("Subject or noise", self._who),
            Column("Split", attrgetter("split")),
            Column("Length", attrgetter("duration_s"), duration, numeric=True),
            Column("Labels", lambda one: self.state.labels.get(one.key)),
            Column("Flags", self._flags, stretch=True),
            Column("Text", lambda one: " ".join(one.text.split()), stretch=True),
        ]
        super().__init__(workspace, "Recordings", columns)
        self.table.row_activated.connect(lambda _: play())
        self.edit = Button("Edit", icon="pencil-outline")
        menu = self.edit.add_menu()
        for field in ("name", "subject", "text", "category"):
            caption = "Kind of noise…" if field == "category" else f"{field.title()}…"
            shortcut(menu, "", caption, partial(self._ask_for, field))
        shortcut(menu, "", "Channels…", self._ask_for_channels)
        menu.addSeparator()
        changes: dict[str, dict[str, Any]] = {
            "Make it speech": {"kind": "speech"},
            "Make it noise": {"kind": "noise"},
            "Put on the training side": {"split": "train"},
            "Put on the test side": {"split": "test"},
            "Leave the side open": {"split": None},
            "Keep as shown, ending a conflict": {},
        }
        for caption, change in changes.items():
            shortcut(menu, "", caption, partial(self._apply, change))
        self.add_buttons(
            Button("Label", self._label, key="L", icon="tag-outline", tip="Open in the labelling editor"),
            self.edit,
            *transfers.selection_buttons(self._keys),
            self.delete_button(),
        )

    def things(self, state: Status) -> Sequence[RecordingBrief]:
        return state.recordings

    def _keys(self) -> list[str]:
        return [recording.key for recording in self.table.selected_rows()]

    def _who(self, recording: RecordingBrief) -> str:
        return recording.category if recording.kind == "noise" else self.state.subject_name(recording.subject)

    def _flags(self, recording: RecordingBrief) -> str:
        return ", ".join([*recording.flags, *marks(recording, self.state.conflicts)])

    def _label(self) -> None:
        self.workspace.go_to("label", self._keys()[0])

    def _ask_for(self, field: str) -> None:
        chosen = self.table.selected_rows()
        shown = {self._who(one) if field == "subject" else getattr(one, field) for one in chosen}
        FormDialog(
            self,
            f"Edit the {field}",
            f"The {field} of {counted(len(chosen), 'recording')}. The earlier version is kept.",
            "Set",
            NewValue(value=shown.pop() if len(shown) == 1 else ""),
            lambda new: self._apply({field: new.value}),
        )

    def _ask_for_channels(self) -> None:
        first = self.project.latest(Recording, self._keys()[0])
        numbers = ", ".join(str(column + 1) for column in first.columns("ultrasonic"))
        FormDialog(
            self,
            "Edit the channels",
            "Ultrasonic channels are shown and played demodulated, and train speech from Doppler.",
            "Set",
            ChannelMap(ultrasonic=numbers, carrier_hz=first.carrier_hz or DEFAULT_CARRIER_HZ),
            lambda new: self._apply(
                {"ultrasonic": channel_numbers(new.ultrasonic), "carrier_hz": new.carrier_hz}
            ),
        )

    def _apply(self, change: dict[str, Any]) -> None:
        work = partial(sorilab.edit_recordings, self.project, self._keys(), **change)
        self.workspace.run("Editing recordings", work)
