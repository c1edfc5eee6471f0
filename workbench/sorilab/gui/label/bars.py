"""The rows around the canvas: which take this is, the buttons, and the status line."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from pydantic import BaseModel
from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QComboBox, QMenu, QWidgetAction

from sorilab.gui.label.hints import advice, describe
from sorilab.gui.label.keys import COMMANDS
from sorilab.gui.widgets.buttons import Button, key_names
from sorilab.gui.widgets.dialogs import choose_new_path
from sorilab.gui.widgets.form import SettingsForm
from sorilab.gui.widgets.form_dialog import FormDialog
from sorilab.gui.widgets.layout import column, pane, row
from sorilab.gui.widgets.text import ElidedLabel, as_caption, as_html, label, restyle
from sorilab.labelling.tiers import TierKind
from sorilab_projects import SorilabError

if TYPE_CHECKING:
    from sorilab.gui.label.editor import Editor

# Each command's caption and icon, in groups.
BUTTONS = (
    {
        "play": ("", "play"),
        "play_before": ("", "arrow-collapse-right"),
        "play_after": ("", "arrow-expand-right"),
        "loop": ("", "repeat"),
        "speed": ("1×", ""),
    },
    {"speech": ("Speech", ""), "non_speech": ("Non-speech", ""), "unlabel": ("", "eraser")},
    {"split": ("Split", ""), "merge": ("Merge", "")},
    {"undo": ("", "undo"), "redo": ("", "redo")},
    {"next_place": ("Check", ""), "zoom_all": ("", "fit-to-screen-outline")},
)


class TierName(BaseModel):
    name: str


class Bars(QObject):
    """No button takes the keyboard, so the keys work whatever was clicked last."""

    def __init__(self, editor: "Editor") -> None:
        super().__init__(editor)
        self._editor = editor
        self.buttons: dict[str, Button] = {}
        self.name, self.version, self.prompt = label("", "heading"), ElidedLabel("muted"), ElidedLabel()
        self.flags = label("", "badge")
        self.position, self.hint = label("", "muted"), ElidedLabel("muted")
        self.hint.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.channel = QComboBox()
        self.channel.setToolTip("What is played. An ultrasonic channel is shown and played demodulated.")
        self.channel.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.channel.activated.connect(self._choose_channel)
        self.tiers = Button("Tiers", icon="layers-outline")
        self.view = Button("View", icon="tune")
        self._tier_menu = self.tiers.add_menu()
        self._tier_menu.aboutToShow.connect(self._list_tier_commands)
        self._fill_view_menu(self.view.add_menu())
        heading = column(row(self.name, self.flags, (self.version, 1)), self.prompt)
        heading.setSpacing(0)
        history = self._button("history", "", "history")
        accept = self._button("accept", "Accept and next", "check", primary=True)
        self.top = row((heading, 1), history, self.tiers, self.view, accept)
        groups = [row(*(self._button(name, *look) for name, look in group.items())) for group in BUTTONS]
        for group in groups:
            group.setSpacing(2)
        groups[0].addWidget(self.channel)
        self.tools = row(groups[0], None, *groups[1:4], None, groups[4])
        self.status = row(self.position, (self.hint, 1))
        self.buttons["loop"].setCheckable(True)
        for button in (self.tiers, self.view):
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def show_keys(self) -> None:
        for name, button in self.buttons.items():
            button.setToolTip(as_html(f"{COMMANDS[name][0]} ({self._key(name)})"))

    def show_take(self) -> None:
        canvas, playback = self._editor.canvas, self._editor.playback
        recording = self._editor.desk.take.recording
        self.name.setText(
            self.name.fontMetrics().elidedText(recording.name, Qt.TextElideMode.ElideMiddle, 260)
        )
        self.prompt.setText(" ".join(recording.text.split()))
        self.prompt.setToolTip(as_html(recording.text))
        self.prompt.setVisible(bool(recording.text))
        flags = [*(["simulated"] if recording.simulated else []), *recording.flags]
        self.flags.setText(", ".join(flags[:2]) + (", …" if flags[2:] else ""))
        self.flags.setToolTip(as_html(", ".join(flags)))
        self.flags.setVisible(bool(flags))
        self.channel.clear()
        if recording.columns("microphone"):
            self.channel.addItem("Microphone", None)
        for place in recording.columns("ultrasonic"):
            self.channel.addItem(recording.channels[place].name, place)
        self.channel.setVisible(canvas.doppler_column is not None)
        self.channel.setCurrentIndex(max(self.channel.findData(playback.column), 0))
        playback.column = self.channel.currentData()

    def show_state(self) -> None:
        take, playback = self._editor.desk.take, self._editor.playback
        self.version.setText(describe(take))
        self.buttons["undo"].setEnabled(take.can_undo)
        self.buttons["redo"].setEnabled(take.can_redo)
        self.buttons["loop"].setChecked(playback.looping)
        self.buttons["speed"].setText(f"{playback.speed:g}×")
        for button in (self.tiers, self.buttons["history"]):
            button.setEnabled(take.role != "second")
        self.show_position()

    def show_position(self) -> None:
        desk, view = self._editor.desk, self._editor.canvas.view
        decimals = 2 if desk.tier.kind == "speech" else len(str(view.rate_hz))
        start, stop = (view.clock(end, decimals) for end in sorted(desk.selection))
        length_ms = 1000 * (desk.selection.stop - desk.selection.start) / view.rate_hz
        selection = f"{start} to {stop}  ({length_ms:,.{max(decimals - 3, 0)}f} ms)"
        self.position.setText(selection if desk.selection.is_span else f"Cursor at {start}")

    def show_playing(self, playing: bool) -> None:
        if self.buttons["play"].property("playing") != playing:
            self.buttons["play"].setProperty("playing", playing)
            self.buttons["play"].set_icon("stop" if playing else "play")

    def show_hint(self, text: str, refused: bool) -> None:
        """With no text of its own, the hint says what to do next."""
        self.hint.setText(
            text if refused else ".  ".join(filter(None, (text, advice(self._editor.desk, self._key))))
        )
        self.hint.setToolTip(as_html(self.hint.text()))
        restyle(self.hint, "role", "warning" if refused else "muted")

    def _key(self, command: str) -> str:
        return key_names(self._editor.keys.actions[command])[0]

    def _button(self, command: str, text: str, icon: str, *, primary: bool = False) -> Button:
        action = self._editor.keys.actions[command]
        button = Button(text, action.trigger, icon=icon, tip=action.text(), primary=primary)
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.buttons[command] = button
        return button

    def _choose_channel(self) -> None:
        editor = self._editor
        editor.playback.column = self.channel.currentData()
        if editor.playback.column is not None:
            editor.canvas.doppler_column = editor.playback.column
        editor.run(editor.playback.carry_on)

    def _fill_view_menu(self, menu: QMenu) -> None:
        canvas = self._editor.canvas
        self.form = SettingsForm(canvas.options)
        self.form.changed.connect(self._apply_options)
        holder = QWidgetAction(menu)
        holder.setDefaultWidget(panel := pane(column(self.form)))
        panel.setContentsMargins(10, 8, 10, 8)
        menu.addAction(holder)
        menu.addSeparator()
        for suffix in (".svg", ".png"):
            menu.addAction(f"Export the picture as {suffix[1:].upper()}…", partial(self._export, suffix))

    def _apply_options(self) -> None:
        try:
            options = self.form.values()
        except SorilabError:
            return  # The form says what is wrong.
        options.remember()
        self._editor.set_options(options)
        self._editor.run(lambda: None)

    def _export(self, suffix: str) -> None:
        if path := choose_new_path(
            self._editor, "Export the picture", self._editor.desk.take.recording.name, suffix
        ):
            self._editor.canvas.export(path)

    def _list_tier_commands(self) -> None:
        editor, menu = self._editor, self._tier_menu
        take, name = editor.desk.take, editor.desk.tier.name
        menu.clear()
        menu.addAction("Add an interval tier…", partial(self._add_tier, "interval"))
        menu.addAction("Add a point tier…", partial(self._add_tier, "point"))
        if editor.desk.tier.kind != "speech":
            menu.addAction(as_caption(f"Rename “{name}”…"), partial(self._rename_tier, name))
            menu.addAction(
                as_caption(f"Remove “{name}”"), partial(editor.run, partial(take.remove_tier, name))
            )
        menu.addSeparator()
        menu.addAction(editor.keys.actions["fill"])
        for opinion in take.opinions:
            caption = as_caption(f"The rest is as {opinion.labeller} has it")
            menu.addAction(caption, partial(editor.run, partial(editor.desk.fill, opinion.frames)))

    def _add_tier(self, kind: TierKind) -> None:
        add = partial(self._editor.desk.add_tier, kind=kind)
        self._ask_for_name("Add a tier", "Such as words or notes.", "Add", "", add)

    def _rename_tier(self, name: str) -> None:
        def rename(new: str) -> None:
            if new != name:
                self._editor.desk.rename_tier(new)

        self._ask_for_name("Rename the tier", "The old name stays in the history.", "Rename", name, rename)

    def _ask_for_name(
        self, title: str, text: str, verb: str, name: str, use: Callable[[str], object]
    ) -> None:
        def agree(answer: TierName) -> None:
            use(answer.name)
            self._editor.run(lambda: None)

        FormDialog(self._editor, title, text, verb, TierName(name=name), agree)
