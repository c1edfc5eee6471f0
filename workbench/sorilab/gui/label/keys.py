"""Every command of the editor, its keys, and the keys that other programs use for the same thing."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QWidget

from sorilab.gui.label.options import KeyPreset
from sorilab.gui.widgets.buttons import shortcut

# Each command's description, and its keys with `; ` between them.
COMMANDS = {
    "accept": ("Accept and next", "Return; Enter"),
    "next_take": ("Next take", "J"),
    "previous_take": ("Previous take", "K"),
    "play": ("Play or stop", "Space"),
    "play_view": ("Play the view", "Shift+Space"),
    "play_before": ("Play just before", "Q"),
    "play_after": ("Play just after", "W"),
    "loop": ("Loop", "L"),
    "speed": ("Next speed", "R"),
    "stop": ("Stop, or select nothing", "Esc"),
    "speech": ("Speech", "S"),
    "non_speech": ("Non-speech", "D; N"),
    "unlabel": ("Not labelled", "X"),
    "flip": ("Flip the interval", "F"),
    "fill": ("The rest is non-speech", "Shift+D"),
    "split": ("Split, or add a point", "B"),
    "merge": ("Merge", "M"),
    "delete": ("Delete", "Del; Backspace"),
    "text": ("Type the label", "T; F2"),
    "undo": ("Undo", "Ctrl+Z"),
    "redo": ("Redo", "Ctrl+Y; Ctrl+Shift+Z"),
    "nudge_back": ("Nudge a frame earlier", ","),
    "nudge_on": ("Nudge a frame later", "."),
    "fine_back": ("Nudge a sample earlier", "Alt+,"),
    "fine_on": ("Nudge a sample later", "Alt+."),
    "next_place": ("Next place to check", "C"),
    "previous_place": ("Previous place to check", "Shift+C"),
    "adopt_first": ("Take labeller 1's", "1"),
    "adopt_second": ("Take labeller 2's", "2"),
    "previous_boundary": ("Previous boundary", "Left"),
    "next_boundary": ("Next boundary", "Right"),
    "select_to_previous": ("Select to previous boundary", "Shift+Left"),
    "select_to_next": ("Select to next boundary", "Shift+Right"),
    "previous_label": ("Previous interval", "Alt+Left"),
    "next_label": ("Next interval", "Alt+Right"),
    "frame_back": ("A frame back", "Ctrl+Left"),
    "frame_on": ("A frame on", "Ctrl+Right"),
    "select_frame_back": ("Select a frame back", "Ctrl+Shift+Left"),
    "select_frame_on": ("Select a frame on", "Ctrl+Shift+Right"),
    "start": ("To the start", "Home"),
    "end": ("To the end", "End"),
    "select_all": ("Select all", "Ctrl+A"),
    "tier_up": ("Tier above", "Up"),
    "tier_down": ("Tier below", "Down"),
    "zoom_in": ("Zoom in", "+; ="),
    "zoom_out": ("Zoom out", "-"),
    "zoom_selection": ("Zoom to the selection", "Z"),
    "zoom_all": ("Show the whole take", "A"),
    "page_back": ("Scroll back", "PgUp"),
    "page_on": ("Scroll on", "PgDown"),
    "history": ("History", "H"),
}

PRESETS: dict[KeyPreset, dict[str, str]] = {
    "Sorilab": {},
    "Praat": {
        "accept": "Ctrl+Return",
        "play": "Tab",
        "play_view": "Shift+Tab; Shift+Backtab",
        "split": "Return; Enter",
        "merge": "Alt+Backspace",
        "select_to_previous": "Alt+Shift+Left",
        "select_to_next": "Alt+Shift+Right",
        "tier_up": "Alt+Up",
        "tier_down": "Alt+Down",
        "zoom_in": "Ctrl+I",
        "zoom_out": "Ctrl+O",
        "zoom_selection": "Ctrl+N",
        "zoom_all": "Ctrl+A",
        "select_all": "Ctrl+Shift+A",
    },
    "Audacity": {
        "play_before": "Shift+F5",
        "play_after": "Shift+F6",
        "split": "Ctrl+I",
        "merge": "Ctrl+J",
        "text": "Ctrl+B",
        "frame_back": "Left",
        "frame_on": "Right",
        "select_frame_back": "Shift+Left",
        "select_frame_on": "Shift+Right",
        "previous_boundary": "Ctrl+Left",
        "next_boundary": "Ctrl+Right",
        "select_to_previous": "Ctrl+Shift+Left",
        "select_to_next": "Ctrl+Shift+Right",
        "zoom_in": "Ctrl+1",
        "zoom_out": "Ctrl+3",
        "zoom_selection": "Ctrl+E",
        "zoom_all": "Ctrl+F",
    },
    "ELAN": {
        "play": "Ctrl+Space; Shift+Space",
        "play_view": "V",
        "loop": "Ctrl+L",
        "stop": "Alt+C",
        "text": "Alt+N; Alt+M",
        "delete": "Alt+D",
        "start": "Ctrl+B",
        "end": "Ctrl+E",
        "tier_up": "Ctrl+Up",
        "tier_down": "Ctrl+Down",
        "zoom_in": "Ctrl+=",
        "zoom_out": "Ctrl+-",
        "page_back": "Ctrl+PgUp",
        "page_on": "Ctrl+PgDown",
    },
}
# Holding one of these down must not accept a row of unheard takes, or undo its own work.
ONCE = {"accept", "play", "play_view", "loop", "flip", "adopt_first", "adopt_second", "history"}


def preset_keys(preset: KeyPreset) -> dict[str, list[str]]:
    """Each command's keys: the preset's, then those of ours that it does not use for something else."""
    theirs = {name: keys.split("; ") for name, keys in PRESETS[preset].items()}
    taken = {key for keys in theirs.values() for key in keys}
    return {
        name: theirs.get(name, []) + [key for key in keys.split("; ") if key not in taken]
        for name, (_, keys) in COMMANDS.items()
    }


class Keys(QObject):
    """The commands as actions, which win over the window's own keys.

    They work only while `focus` has the keyboard, so that Enter in a text field accepts no take.
    """

    def __init__(self, focus: QWidget, slots: Mapping[str, Callable[[], object]]) -> None:
        super().__init__(focus)
        self.actions = {name: shortcut(focus, "", text, slots[name]) for name, (text, _) in COMMANDS.items()}
        for name, action in self.actions.items():
            action.setAutoRepeat(name not in ONCE)
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self._focus = focus
        self._by_key: dict[str, QAction] = {}
        focus.installEventFilter(self)

    def use(self, preset: KeyPreset) -> None:
        self._by_key = {}
        for name, keys in preset_keys(preset).items():
            sequences = [QKeySequence(key) for key in keys]
            self.actions[name].setShortcuts(sequences)
            self._by_key |= {sequence.toString(): self.actions[name] for sequence in sequences}

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() == QEvent.Type.KeyRelease:
            return False
        action = self._by_key.get(QKeySequence(event.keyCombination()).toString())
        if action is None or not self._focus.hasFocus():
            return False
        event.accept()
        if event.type() == QEvent.Type.KeyPress and (action.autoRepeat() or not event.isAutoRepeat()):
            action.trigger()
        return True
