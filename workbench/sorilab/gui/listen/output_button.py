"""Choosing the headphones or loudspeaker that the window plays through."""

from functools import partial

from sorilab.gui.preferences import chosen_output
from sorilab.gui.widgets.buttons import Button, shortcut
from sorilab.gui.widgets.text import as_caption
from sorilab.gui.workspace import Workspace
from sorilab_devices.player import outputs

SYSTEM = "the system's"
CAPTION_LETTERS = 40


class OutputButton(Button):
    """Outputs are listed only when its menu opens, since listing them starts PortAudio."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("", icon="headphones", tip="Where every screen plays, on this computer")
        self._workspace = workspace
        self._menu = self.add_menu()
        self._menu.aboutToShow.connect(self._list)
        self._name_output()

    def _list(self) -> None:
        self._menu.clear()
        self._offer(None)
        for name in outputs():
            self._offer(name)

    def _offer(self, name: str | None) -> None:
        action = shortcut(self._menu, "", as_caption(name or SYSTEM), partial(self._choose, name))
        action.setCheckable(True)
        action.setChecked(name == chosen_output())

    def _choose(self, name: str | None) -> None:
        self._workspace.play_through(name)
        self._name_output()

    def _name_output(self) -> None:
        name = chosen_output() or SYSTEM
        self.setText(as_caption(f"Output: {name[:CAPTION_LETTERS]}{'…' * (len(name) > CAPTION_LETTERS)}"))
