"""Takes the manual's screenshots from the demo project. It needs a display, or `xvfb-run`."""

import os
import tempfile
import time
from pathlib import Path

from PySide6.QtWidgets import QApplication

import sorilab
from sorilab.gui.preferences import set_preference
from sorilab.gui.window import Window

IMAGES = Path(__file__).resolve().parent.parent / "images"


def settle(window, seconds=1.5, until=lambda: True):
    until_s = time.monotonic() + seconds
    while time.monotonic() < until_s or not (window.workspace.idle and until()):
        QApplication.processEvents()
        time.sleep(0.01)


def begin_a_take(window):
    """Resumes the demo's last session."""
    screen = window.screens["record"]
    screen.setup.table.row_activated.emit(screen.setup.table.rows[0])
    screen.setup.start.click()
    settle(window, until=lambda: screen.live)
    screen.live.sitting.skip_checklist("practice")
    screen.live.sitting.press()
    settle(window, 3)
    return screen.live


def main():
    IMAGES.mkdir(exist_ok=True)
    application = QApplication([])
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SORILAB_HOME"] = scratch
        set_preference("theme", "light")
        set_preference("labeller", "L1")
        window = Window()
        window.resize(1366, 768)
        window.show()
        window.show_project(sorilab.demo())
        settle(window)
        window.screens["project"].subtitle.setText("Demo")
        window.screens["project"].recordings.table.selectRow(0)
        for name in window.rail.buttons:
            window.go_to(name)
            settle(window)
            window.grab().save(str(IMAGES / f"{name}.png"))
        window.go_to("record")  # Last, since it adds a take.
        live = begin_a_take(window)
        window.grab().save(str(IMAGES / "record.png"))
        live.sitting.press()
        window.close()
    application.quit()


if __name__ == "__main__":
    main()
