"""Finding things by what the user calls them."""

import difflib
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from typing import TypeVar

from sorilab_projects import Project, SorilabError
from sorilab_projects.records.base import KINDS, Record
from sorilab_projects.records.models import Model, Result
from sorilab_projects.records.recordings import Recording
from sorilab_projects.records.subjects import Subject

R = TypeVar("R", bound=Record)

SHORT_ID = 8


def normal(name: str) -> str:
    """macOS spells Korean file names letter by letter, and keyboards syllable by syllable."""
    return unicodedata.normalize("NFC", name).strip()


def named(project: Project, kind: type[R], which: str | R) -> R:
    """The current version of one thing, by its name, its id, the first 8 digits of that, or itself."""
    return each_named(project, kind, [which])[0]


def each_named(project: Project, kind: type[R], wanted: Iterable[str | R]) -> list[R]:
    current = project.current(kind)
    by_word: dict[str, list[R]] = defaultdict(list)
    for record in current:
        for word in _words(record):
            by_word[word].append(record)
    found = []
    for which in wanted:
        word = normal(which) if isinstance(which, str) else which.key
        matches = by_word.get(word) or [one for one in current if one.title.casefold() == word.casefold()]
        if not matches:
            close = difflib.get_close_matches(word, [record.title for record in current], n=1)
            hint = f" Did you mean “{close[0]}”?" if close else ""
            raise SorilabError(f"The project has no {kind.KIND} called “{word}”.{hint}")
        if len(matches) > 1:
            ids = ", ".join(record.key[:SHORT_ID] for record in matches[:10])
            raise SorilabError(f"{len(matches)} {kind.KIND}s are called “{word}”. Name one by its id: {ids}.")
        found.append(matches[0])
    return found


def chosen_recordings(
    project: Project, names: Iterable[str] | None, subjects: Iterable[str] | None
) -> list[Recording] | None:
    """The recordings that are named, and those of the subjects who are named. None if neither is given."""
    if names is None and subjects is None:
        return None
    keys = {subject.key for subject in each_named(project, Subject, subjects or ())}
    keys |= {recording.key for recording in each_named(project, Recording, names or ())}
    return [one for one in project.current(Recording) if one.key in keys or one.subject in keys]


def find(project: Project, which: str) -> Record:
    """One thing of any kind, by its name or id. A model goes before the results that are named after it."""
    things = [thing for kind in KINDS.values() for thing in project.current(kind)]
    if any(isinstance(thing, Model) and thing.name == normal(which) for thing in things):
        things = [thing for thing in things if not isinstance(thing, Result)]
    return anything_named(things, which, "The project has nothing")


def anything_named(things: Iterable[R], which: str, none: str) -> R:
    """One of some things of any kinds. `none` begins the message for a name that none of them has."""
    word = normal(which)
    matches = [one for one in things if word in _words(one)]
    if not matches:
        raise SorilabError(f"{none} called “{word}”.")
    if len(matches) > 1:
        ids = ", ".join(f"{one.key[:SHORT_ID]} ({one.KIND})" for one in matches[:10])
        raise SorilabError(f"{len(matches)} things are called “{word}”. Name one by its id: {ids}.")
    return matches[0]


def _words(record: Record) -> set[str]:
    return {normal(record.title), record.key, record.id, record.key[:SHORT_ID], record.id[:SHORT_ID]}
