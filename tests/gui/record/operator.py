"""What an operator does on the Record screen."""

from PySide6.QtCore import QCoreApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QLineEdit

from sorilab.gui.widgets.form import SettingsForm
from tests.gui.driving import click, open_screen, press
from tests.recording.rigging import until


def wait(condition):
    return until(condition, QCoreApplication.processEvents)


def pick(chooser, start):
    """Chooses the first entry that starts so, once it is offered."""
    places = wait(lambda: [n for n in range(chooser.count()) if chooser.itemText(n).startswith(start)])
    chooser.setCurrentIndex(places[0])


def dialog(screen):
    [shown] = [one for one in screen.findChildren(QDialog) if one.isVisible()]
    shown.activateWindow()
    wait(lambda: QApplication.activeWindow() is shown)
    return shown


def fill_in(screen, **values):
    """Fills the open dialog's forms, and saves."""
    editor = dialog(screen)
    fields = {
        name: field for form in editor.findChildren(SettingsForm) for name, field in form.editors.items()
    }
    for name, value in values.items():
        field = fields[name]
        field.setText(str(value)) if isinstance(field, QLineEdit) else field.setCurrentText(value)
    click(editor, "Save")
    if not editor.isVisible():
        screen.window().activateWindow()
        wait(lambda: QApplication.activeWindow() is screen.window())
    return editor


def set_up(window, subject="S1", rig="doppler", device="simulated", **options):
    screen = open_screen(window, "record")
    click(screen, "New subject…")
    fill_in(screen, name=subject)
    pick(screen.setup.rig.rigs, rig)
    pick(screen.setup.rig.devices, device)
    if options:
        click(screen, "The device's options")
        fill_in(screen, **options)
    return screen


def start(screen):
    press(screen.window(), "Ctrl+Return")
    return wait(lambda: screen.live)


def type_text(text):
    QTest.keyClicks(QApplication.focusWidget(), text)


def pass_time(live, seconds):
    monitor = live.sitting.recorder.monitor
    end_s = monitor.time_s + seconds
    wait(lambda: monitor.time_s >= end_s)


def go_through_checklist(live):
    pass_time(live, 0.6)
    for item in live.sitting.recorder.session.checklist.items:
        if item.unit:
            type_text("12,5")
        press(live.window(), "Return" if item.unit else "Space")
    press(live.window(), "Space")
    assert live.sitting.phase == "ready"


def record_prompt(live, seconds=1.8):
    press(live.window(), "Space")
    wait(lambda: live.prompt.prompter.speak)
    pass_time(live, seconds)
    press(live.window(), "Space")


def wait_for_checks(live):
    wait(lambda: not live.sitting.recorder.busy)
