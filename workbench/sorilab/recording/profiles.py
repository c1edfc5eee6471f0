"""Rigs and checklists: those that ship with Sorilab, and those saved on this computer for any project.

A saved one hides a shipped one of the same name. Sessions and takes keep their own copies.
"""

import re
import tomllib
from importlib.resources import files
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import ValidationError

from sorilab.exchange.file_names import safe_stem
from sorilab.exchange.replacing import replacing
from sorilab.exchange.text import read_text
from sorilab.failures import explain
from sorilab.home import user_folder
from sorilab_projects.errors import SorilabError
from sorilab_projects.records.checklists import Checklist, Item
from sorilab_projects.records.rigs import Rig

DEFAULT_RIG = "doppler"

Profile = TypeVar("Profile", Rig, Checklist)


class Profiles(Generic[Profile]):
    def __init__(self, kind: type[Profile], folder: str) -> None:
        self._kind: type[Profile] = kind
        self._folder = folder

    def all(self) -> dict[str, Profile]:
        shipped = sorted((files("sorilab_resources") / self._folder).iterdir(), key=lambda entry: entry.name)
        found = [self._kind.model_validate(tomllib.loads(entry.read_text("utf-8"))) for entry in shipped]
        found += map(self._read, sorted((user_folder() / self._folder).glob("*.json")))
        return {profile.name: profile for profile in found}

    def find(self, name: str | Path) -> Profile:
        """The profile of that name, or the one in a TOML or JSON file."""
        if Path(name).suffix.lower() in (".toml", ".json"):
            return self._read(Path(name))
        known = self.all()
        if str(name) not in known:
            noun = self._kind.__name__.lower()
            raise SorilabError(f"There is no {noun} called '{name}'. Choose one of: {', '.join(known)}.")
        return known[str(name)]

    def save(self, profile: Profile) -> None:
        with replacing(self._path(profile.name)) as partial:
            partial.write_text(profile.model_dump_json(indent=2), "utf-8")

    def forget(self, name: str) -> None:
        """Deletes a saved profile, which brings back a shipped one of its name."""
        self._path(name).unlink(missing_ok=True)

    def is_saved(self, name: str) -> bool:
        return self._path(name).exists()

    def _path(self, name: str) -> Path:
        return user_folder() / self._folder / f"{safe_stem(name)}.json"

    def _read(self, path: Path) -> Profile:
        try:
            if path.suffix.lower() == ".json":
                return self._kind.model_validate_json(read_text(path))
            return self._kind.model_validate({"name": path.stem} | tomllib.loads(read_text(path)))
        except (tomllib.TOMLDecodeError, ValidationError) as error:
            cause = explain(error) if isinstance(error, ValidationError) else f"{error}."
            raise SorilabError(f"{path} is not a {self._kind.__name__.lower()}. {cause}") from error


RIGS = Profiles(Rig, "rigs")
CHECKLISTS = Profiles(Checklist, "checklists")


def usual_checklist(rig: Rig) -> Checklist:
    return CHECKLISTS.find("laser" if rig.receiver_inputs else "microphone")


def checklist_text(checklist: Checklist) -> str:
    """The items as people edit them: one a line, with the unit of a measured value in square brackets."""
    return "\n".join(f"{item.text} [{item.unit}]" if item.unit else item.text for item in checklist.items)


def checklist_items(text: str) -> tuple[Item, ...]:
    lines = (re.fullmatch(r"(.+?)\s*(?:\[([^\[\]]+)\])?", line.strip()) for line in text.splitlines())
    return tuple(Item(text=line[1], unit=(line[2] or "").strip()) for line in lines if line)
