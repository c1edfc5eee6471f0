"""From the paths that a user gives to the recordings that they hold: whose, of what, in which files."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from sorilab.corpus.lookup import normal
from sorilab.exchange.sound_files import sound_files_in
from sorilab_projects.layout import as_text

# Folders that sort one speaker's files, and so name nobody.
NO_NAME = re.compile(
    r"(wavs?|wave|flac|mp3|audio|sounds?|clips|raw|recordings?|takes|(session|sess|day|block|part)[ _-]?\d+)",
    re.IGNORECASE,
)


class Source(NamedTuple):
    """One future recording: a file, or a file for each channel."""

    name: str
    files: tuple[Path, ...]


def find_sounds(paths: Iterable[Path]) -> tuple[list[Path], list[str]]:
    """The files given and the sound files in the folders given, and a message for each folder with none."""
    found: list[Path] = []
    problems = []
    for path in paths:
        inside = sound_files_in(path) if path.is_dir() else [path]
        found += inside
        if not inside:
            problems.append(f"{path} holds no sound files.")
    return list(dict.fromkeys(found)), problems


def group_files(files: Iterable[Path], suffixes: Sequence[str]) -> tuple[list[Source], list[str]]:
    """One source a file or, with `suffixes`, one for each set of files whose stems differ only in those."""
    if not suffixes:
        return [Source(readable_name(path.stem), (path,)) for path in files], []
    problems = []
    sets: dict[Path, dict[str, Path]] = defaultdict(dict)
    for path in files:
        fitting = [suffix for suffix in suffixes if path.stem.lower().endswith(suffix.lower())]
        if suffix := max(fitting, key=len, default=""):
            sets[path.with_name(path.stem[: -len(suffix)] or path.parent.name)][suffix] = path
        else:
            problems.append(f"{path} ends in none of {', '.join(suffixes)}.")
    sources = []
    for common, found in sets.items():
        if missing := [suffix for suffix in suffixes if suffix not in found]:
            problems.append(f"{common} has no file for {', '.join(missing)}.")
        else:
            sources.append(Source(readable_name(common.name), tuple(found[suffix] for suffix in suffixes)))
    return sources, problems


def folder_name(path: Path) -> str:
    """The speaker, or the kind of noise, that a file's folders name.

    It is the file's own folder, unless that only sorts files (`S1/wav`, `S1/day2`) or the file's name
    shows it to be a chapter (`19/198/19-198-0001`).
    """
    names = [folder.name for folder in path.parents if folder.name]
    if len(names) > 1 and re.match(rf"{re.escape(names[1])}[-_]{re.escape(names[0])}[-_]", path.stem):
        return readable_name(names[1])
    return readable_name(next((name for name in names if not NO_NAME.fullmatch(name)), ""))


def readable_name(name: str) -> str:
    """A file's name as text that can be stored, even where its bytes are in no known encoding."""
    return normal(as_text(name))
