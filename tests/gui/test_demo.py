import sorilab
from sorilab.gui.widgets.buttons import Button
from sorilab_projects.records.recordings import Recording
from tests.gui.driving import open_screen, wait_for_work


def test_the_demo_has_something_on_every_screen_and_is_marked_as_simulated(qtbot, window, user_folder):
    next(one for one in window.welcome.findChildren(Button) if one.text() == "Open the demo").click()
    assert window.workspace.running_jobs() == ["Building the demo"]
    wait_for_work(qtbot, window)
    demo = window.workspace.project
    assert demo.root.parent == user_folder
    assert sorilab.check(demo) == []
    assert {record.KIND for record in demo.everything() if not record.simulated} <= {"project", "prompts"}
    assert sorilab.demo().current(Recording) == demo.current(Recording)

    rows = {
        "project": lambda screen: screen.recordings.table.rows,
        "record": lambda screen: screen.setup.table.rows,
        "label": lambda screen: screen.queue.table.rows,
        "train": lambda screen: screen.list.table.rows,
        "listen": lambda screen: screen.overview.tests.rows,
        "results": lambda screen: screen.page.table.rows,
    }
    for name, shown in rows.items():
        screen = open_screen(window, name)
        wait_for_work(qtbot, window)
        assert shown(screen), name
        assert window.minimumSizeHint().width() <= 1366
        assert window.minimumSizeHint().height() <= 720
    assert window.notices.history == []
