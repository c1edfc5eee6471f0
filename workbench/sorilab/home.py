"""The user's own folder, for what belongs to no project: preferences, rigs, logs and the demo."""

import os
from pathlib import Path

from platformdirs import user_data_path


def user_folder() -> Path:
    """The system's place for an application's data, unless `SORILAB_HOME` names another."""
    chosen = os.environ.get("SORILAB_HOME")
    folder = Path(chosen) if chosen else user_data_path("Sorilab", appauthor=False)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def demo_folder() -> Path:
    return user_folder() / "Demo"
