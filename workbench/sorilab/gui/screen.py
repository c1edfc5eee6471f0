"""What the window expects of each screen."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QVBoxLayout, QWidget

from sorilab.gui.widgets.layout import SPACING, row
from sorilab.gui.widgets.text import label
from sorilab.gui.workspace import Workspace


class Screen(QWidget):
    """A screen is built when it is first shown, and lives as long as its project is open.

    An exception that escapes one of its slots is shown to the user, so a slot may let a `SorilabError` go.

    Attributes:
        header: The row with the title, then spare room; add the screen's main buttons to its end.
        subtitle: A quiet line beside the title.
        body: The column under the header.
    """

    def __init__(self, workspace: Workspace, title: str) -> None:
        super().__init__()
        self.setObjectName("screen")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.workspace = workspace
        self.project = workspace.project
        self.subtitle = label("", "muted")
        self.subtitle.setMinimumWidth(1)
        self.header = row(label(title, "title"), (self.subtitle, 1))
        self.subtitle.setIndent(SPACING)
        self.body = QVBoxLayout(self)
        self.body.setContentsMargins(16, 12, 16, 12)
        self.body.setSpacing(SPACING)
        self.body.addLayout(self.header)

    def refresh(self) -> None:
        """Shows the project as it is now, keeping what the user is in the middle of.

        It is called whenever the screen is shown, and while it is shown whenever the project changes.
        """

    def reveal(self, key: str) -> None:
        """Goes to the record that another screen sent the user here for."""

    def busy(self) -> str:
        """Why the user may not leave the screen or close the project now, or ""."""
        return ""

    def leave(self) -> None:
        """Another screen is about to show."""

    def release(self) -> None:
        """The project is closing: store unfinished work, and stop every timer, process and extra window."""
