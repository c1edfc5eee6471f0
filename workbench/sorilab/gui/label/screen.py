"""The Label screen: the review queue beside the editor of one take."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget

from sorilab.gui.label.editor import Editor
from sorilab.gui.label.queue import QueuePanel
from sorilab.gui.label.tools import Tools
from sorilab.gui.label.two_labellers import TwoLabellersDialog
from sorilab.gui.screen import Screen
from sorilab.gui.widgets.buttons import Button
from sorilab.gui.widgets.empty_state import EmptyState
from sorilab.gui.widgets.layout import row
from sorilab.gui.widgets.text import label
from sorilab.gui.workspace import Reader, Workspace
from sorilab.labelling.open_take import OpenTake
from sorilab.labelling.review import Entry, Role, review_queue
from sorilab_projects import SorilabError
from sorilab_projects.records.recordings import Recording

NOT_IN_QUEUE = "That recording is not in your queue: it is noise, or you gave its second opinion."
NOTHING_TO_DO: dict[Role, tuple[str, str]] = {
    "correct": ("Nothing to label yet", "Record a session or import speech. Its takes then wait here."),
    "second": (
        "No take waits for your second opinion",
        "Choose the share of takes to label twice. Takes that you labelled first are not offered, "
        "so check that the labeller's name is your own.",
    ),
    "adjudicate": ("Nothing to adjudicate", "A take comes here once two labellers have both accepted it."),
}


class LabelScreen(Screen):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Label")
        self.queue = QueuePanel()
        self.editor = Editor(workspace)
        self.tools = Tools(self, self.editor, lambda: self.queue.labeller)
        self._two = Button("Two labellers…", self._compare, icon="account-multiple-outline")
        for button in (*self.tools.buttons, self._two):
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            self.header.addWidget(button)
        self._to_sound = [
            Button("Record", partial(workspace.go_to, "record"), icon="microphone"),
            Button("Import speech", partial(workspace.go_to, "project"), icon="import", primary=True),
        ]
        self._to_share = Button("Choose the share…", self._compare, primary=True)
        self.empty = EmptyState("tag-outline", "", "", *self._to_sound, self._to_share)
        self._stack = QStackedWidget()
        reading = label("Reading the takes…", "muted")
        reading.setAlignment(Qt.AlignmentFlag.AlignCenter)
        for page in (reading, self.empty, self.editor):
            self._stack.addWidget(page)
        self.body.addLayout(layout := row(self.queue, (self._stack, 1)), 1)
        layout.setSpacing(14)
        # The buttons take no focus, so a click on one must still end the typing of a name.
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setFocusProxy(self.editor)
        self._key = self._sought = ""
        self._reader = Reader(workspace, partial(reading.setText, "The takes cannot be read."))
        self.queue.renamed.connect(self._hand_over)
        self.queue.chosen.connect(self._open_chosen)
        self.queue.shift_changed.connect(self._begin_shift)
        for field in (self.queue.name, self.queue.filter):
            field.returnPressed.connect(self.editor.setFocus)
        self.editor.accepted.connect(self._go_on)
        self.editor.stepped.connect(self._step)

    def refresh(self) -> None:
        """The open take follows at once. The queue, which may hold thousands, follows from a thread."""
        if (take := self.editor.take) and take.outdated:
            self._open(take.recording)
        self._read_queue()

    def showEvent(self, event: QShowEvent) -> None:
        self.editor.setFocus()

    def reveal(self, key: str) -> None:
        self._go_to(key, "correct")

    def leave(self) -> None:
        self.editor.playback.stop()
        self.editor.store()

    def release(self) -> None:
        self.editor.release()

    def _listing(self) -> Callable[[], list[Entry]]:
        return partial(review_queue, self.project, self.queue.role, self.queue.labeller)

    def _read_queue(self) -> None:
        self._reader.ask(self._listing(), self._show_queue)

    def _list_takes(self, entries: Sequence[Entry]) -> None:
        self.queue.set_entries(entries)
        self.tools.offer(entries, blind=self.queue.role == "second")

    def _show_queue(self, entries: list[Entry]) -> None:
        self._list_takes(entries)
        entry, take = self.queue.entry(self._key), self.editor.take
        sought, self._sought = self._sought, ""
        if entry is None:
            if sought:
                self.workspace.notify(NOT_IN_QUEUE, "warning")
            entry = self.queue.next_waiting() or next(iter(self.queue.table.rows), None)
            self._open(entry.recording if entry else None)
        elif take is None or take.recording != entry.recording:
            self._open(entry.recording)

    def _open(self, recording: Recording | None) -> None:
        self.editor.store()
        role, self._key = self.queue.role, recording.key if recording else ""
        self.queue.mark(self._key)
        if recording is None:
            self._show_instead(
                *NOTHING_TO_DO[role], self._to_sound if role == "correct" else [self._to_share]
            )
            return
        try:
            self.editor.open(OpenTake(self.project, recording, self.queue.labeller, role))
        except SorilabError as error:
            self._show_instead("This take cannot be opened", str(error), [])
            return
        self._stack.setCurrentWidget(self.editor)
        # Someone who is typing a search keeps the keyboard.
        if not (self.queue.filter.isModified() and self.queue.filter.hasFocus()):
            self.editor.setFocus()

    def _show_instead(self, title: str, advice: str, buttons: list[Button]) -> None:
        self.editor.clear()
        self.empty.title.setText(title)
        self.empty.advice.setText(advice)
        for button in (*self._to_sound, self._to_share):
            button.setVisible(button in buttons)
        self._stack.setCurrentWidget(self.empty)

    def _open_chosen(self) -> None:
        if (entry := self.queue.table.selected_row()) and entry.recording.key != self._key:
            self._open(entry.recording)
            self.editor.setFocus()
            self.workspace.look_for_changes()

    def _begin_shift(self, key: str = "") -> None:
        """Nothing shows until the role's queue is read: the open take may be one that it must not see."""
        self.editor.store()
        self.editor.clear()
        self._reader.forget()
        self._stack.setCurrentIndex(0)
        self._list_takes([])
        self._key = self._sought = key
        self._read_queue()

    def _hand_over(self) -> None:
        """The open take stays if it is in the new labeller's queue: the click may be one on Accept."""
        self.editor.store()
        self.editor.clear()
        self._reader.forget()
        self._show_queue(self._listing()())

    def _go_to(self, key: str, role: Role) -> None:
        self.editor.store()
        self.queue.set_role(role)
        self.queue.filter.clear()
        self._begin_shift(key)

    def _go_on(self) -> None:
        self._reader.forget()  # A listing that is still under way has this take as not done.
        self._list_takes(
            [
                Entry(entry.recording, "done") if entry.recording.key == self._key else entry
                for entry in self.queue.entries
            ]
        )
        entry = self.queue.next_waiting(self._key)
        if entry is None:
            self.editor.playback.stop()
            self.workspace.notify("That was the last take in the list.")
            return
        self._open(entry.recording)
        if self.editor.canvas.options.play_next:
            self.editor.run(self.editor.play_selection)

    def _step(self, way: int) -> None:
        if entry := self.queue.beside(self._key, way):
            self._open(entry.recording)
            self.workspace.look_for_changes()

    def _compare(self) -> None:
        self.editor.store()
        dialog = TwoLabellersDialog(self, self.workspace)
        dialog.adjudication_asked.connect(partial(self._go_to, role="adjudicate"))
        dialog.open()
