"""What the window remembers between runs, outside any project."""

from pathlib import Path

from PySide6.QtCore import QSettings

from sorilab.home import user_folder

RECENT_PROJECTS = 8


def preference(name: str, default: str = "") -> str:
    return str(_settings().value(name, default))


def set_preference(name: str, value: str) -> None:
    _settings().setValue(name, value)


def chosen_output() -> str | None:
    """What to play through. None is the system's choice."""
    return preference("output") or None


def recent_projects() -> list[Path]:
    """The newest first."""
    return [Path(line) for line in preference("recent").splitlines()]


def remember_project(folder: Path) -> None:
    recent = [folder, *(other for other in recent_projects() if other != folder)]
    set_preference("recent", "\n".join(map(str, recent[:RECENT_PROJECTS])))


def _settings() -> QSettings:
    return QSettings(str(user_folder() / "preferences.ini"), QSettings.Format.IniFormat)
