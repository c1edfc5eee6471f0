"""Users' names as file names that are safe and distinct on every system."""

from collections.abc import Iterable

from pathvalidate import sanitize_filename

from sorilab_projects.records.base import Record

STEM_BYTES = 200


def safe_stem(name: str) -> str:
    return sanitize_filename(name, "_", "universal", STEM_BYTES).lstrip(".") or "unnamed"


def file_stems(records: Iterable[Record]) -> dict[str, str]:
    """A stem for each record's key. The first of a name keeps it; the others add the start of their key.

    Pass all the project's records of a kind, so that a stem does not depend on what is exported.
    """
    stems, taken = {}, set()
    for record in records:
        stem = safe_stem(record.title)
        if stem.casefold() in taken:
            stem = f"{stem}_{record.key[:8]}"
        taken.add(stem.casefold())
        stems[record.key] = stem
    return stems
