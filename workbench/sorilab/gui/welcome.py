"""What the window shows while no project is open."""

from functools import partial

from sorilab.gui.menus import Menus
from sorilab.gui.preferences import recent_projects
from sorilab.gui.widgets.buttons import Button
from sorilab.gui.widgets.empty_state import EmptyState
from sorilab.gui.widgets.layout import column, row
from sorilab.home import demo_folder
from sorilab.progress import Progress
from sorilab_projects import Project
from sorilab_projects.records.recordings import Recording


class Welcome(EmptyState):
    def __init__(self, menus: Menus) -> None:
        super().__init__(
            "waveform",
            "Sorilab",
            "A project is one folder that keeps your recordings, labels, models and listening tests. "
            "There is no Save: work is stored as it happens.",
            Button("New project…", menus.new_project, icon="plus", primary=True),
            Button("Open project…", menus.open_project, icon="folder-open-outline"),
            Button(
                "Open the demo", self._open_demo, icon="flask-outline", tip="Simulated; it needs no hardware"
            ),
        )
        self._window = menus.window
        recent = [
            Button(folder.name, partial(menus.window.open_folder, folder), icon="history", tip=str(folder))
            for folder in recent_projects()
        ]
        for button in recent:
            button.setFlat(True)
            button.setStyleSheet("text-align: left")
        self.body.addLayout(row(None, column(*recent), None))

    def _open_demo(self) -> None:
        root = demo_folder()
        self._window.show_project(
            project := Project.open(root) if Project.exists(root) else Project.create(root)
        )
        if self._window.workspace and not project.versions(Recording):
            self._window.workspace.run("Building the demo", _build_demo)


def _build_demo(progress: Progress) -> None:
    from sorilab.demonstration import demo

    demo(progress=progress)
