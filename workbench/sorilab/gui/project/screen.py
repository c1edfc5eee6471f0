"""The Project screen."""

from sorilab.gui.screen import Screen
from sorilab.gui.workspace import Workspace


class ProjectScreen(Screen):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Project")
