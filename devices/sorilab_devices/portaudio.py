"""Starting PortAudio, which importing `sounddevice` does, at the moment when it is needed."""

import importlib
from types import ModuleType

from sorilab_projects.errors import SorilabError


def portaudio() -> ModuleType:
    """The `sounddevice` module."""
    try:
        return importlib.import_module("sounddevice")
    except OSError as error:
        raise SorilabError(
            "Sound cards cannot be used: the PortAudio library is missing. "
            "On Debian and Ubuntu, install libportaudio2."
        ) from error
