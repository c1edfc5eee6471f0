"""The listener's mode as a program of its own, with no window behind it."""

from PySide6.QtWidgets import QApplication

from sorilab.gui.garbage import collect_garbage_here
from sorilab.gui.listen.listener_window import ListenerWindow
from sorilab.gui.preferences import chosen_output, preference
from sorilab.gui.theme import apply_theme
from sorilab.listening.booklet import Booklet
from sorilab_devices.player import Player


def run_listener_mode(booklet: Booklet, *, pilot: bool, device: str | None) -> int:
    application = QApplication(["sorilab"])
    collect_garbage_here(application)
    apply_theme(preference("theme"))
    player = Player(device or chosen_output())
    window = ListenerWindow(booklet, player, pilot=pilot)
    window.showFullScreen()
    try:
        return application.exec()
    finally:
        player.close()
