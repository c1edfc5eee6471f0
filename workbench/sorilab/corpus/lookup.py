"""Finding things by what the user calls them."""

import difflib
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from typing import TypeVar

from sorilab_projects import Project, SorilabError
from sorilab_projects.records.base import Record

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
        for word in {normal(record.title), record.key, record.id, record.key[:SHORT_ID]}:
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
