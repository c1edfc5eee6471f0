"""Asking for files and folders, starting where the user last was."""

from collections.abc import Iterable
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from sorilab.gui.preferences import preference, set_preference


def file_filter(description: str, suffixes: Iterable[str]) -> str:
    return f"{description} ({' '.join(f'*{suffix}' for suffix in suffixes)});;All files (*)"


def choose_files(parent: QWidget, title: str, wanted: str = "") -> list[Path]:
    names, _ = QFileDialog.getOpenFileNames(parent, title, str(_last_folder()), wanted)
    return [path for name in names if (path := _remembered(name))]


def choose_file(parent: QWidget, title: str, wanted: str = "") -> Path | None:
    return _remembered(QFileDialog.getOpenFileName(parent, title, str(_last_folder()), wanted)[0])


def choose_folder(parent: QWidget, title: str) -> Path | None:
    return _remembered(QFileDialog.getExistingDirectory(parent, title, str(_last_folder())))


def choose_new_path(parent: QWidget, title: str, name: str, suffix: str = "") -> Path | None:
    """Where to write a file with this suffix or, without one, to make a folder."""
    from sorilab.exchange.file_names import safe_stem  # The start of the window has no time for it.

    suggestion = _last_folder() / f"{safe_stem(name)}{suffix}"
    chosen, _ = QFileDialog.getSaveFileName(parent, title, str(suggestion), f"*{suffix}" if suffix else "")
    if chosen and not chosen.lower().endswith(suffix):
        chosen += suffix
    return _remembered(chosen)


def _last_folder() -> Path:
    return Path(preference("folder", str(Path.home())))


def _remembered(name: str) -> Path | None:
    if not name:
        return None
    set_preference("folder", str(Path(name).parent))
    return Path(name)
