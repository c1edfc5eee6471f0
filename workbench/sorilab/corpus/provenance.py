"""What a thing was made from, and what was made from it."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from sorilab.wording import counted
from sorilab_projects import Project
from sorilab_projects.records.base import Record
from sorilab_projects.records.recordings import Recording
from sorilab_projects.withdrawal import withdrawn

# Where a kind's name is not what people call one of it.
NOUNS = {
    "labels": "label tier",
    "votes": "sitting",
    "stimuli": "stimulus set",
    "prompts": "prompt list",
    "test": "listening test",
    "measures": "table of measures",
}


class Provenance(NamedTuple):
    """A thing's relatives, the nearest first.

    Attributes:
        made_from: The exact versions that went into it, at any remove.
        made_into: The things that any version of it went into, at any remove.
        withdrawn: How many of its own sources have since been erased.
    """

    made_from: list[Record]
    made_into: list[Record]
    withdrawn: int


def provenance(project: Project, record: Record) -> Provenance:
    """What a record was made from, and what was made from it."""
    found, seen, fresh = [], {record.id}, [record]
    while ids := {source for one in fresh for source in _ingredients(one)} - seen:
        seen |= ids
        found += (fresh := list(filter(None, map(project.find, sorted(ids)))))
    earlier = {parent for one in (record, *found) for parent in one.parents}
    made_from = [one for one in found if one.key != record.key and one.id not in earlier]
    return Provenance(made_from, made_into(project, [record]), len(_ingredients(record) & withdrawn(project)))


def made_into(project: Project, records: Iterable[Record]) -> list[Record]:
    """The newest version of each thing that any version of these went into, the nearest first."""
    starts = {record.key for record in records}
    newest: dict[str, Record] = {}
    keys = starts
    while keys:
        versions = [one for one in project.mentioning(keys) if one.key in keys]
        newest |= {one.key: one for one in versions}
        ids = {one.id for one in versions}
        users = (one for one in project.mentioning(ids) if not ids.isdisjoint(_ingredients(one)))
        keys = {one.key for one in users} - newest.keys()
    return [record for key, record in newest.items() if key not in starts]


def noun(kind: str) -> str:
    return NOUNS.get(kind, kind.replace("_", " "))


def census(records: Iterable[Record]) -> str:
    """`2 models, 1 listening test`."""
    counts = Counter(kind for kind, _ in dict.fromkeys((record.KIND, record.key) for record in records))
    plurals = {"measures": "tables of measures", "dispatch": "dispatches", "study": "studies"}
    return ", ".join(counted(count, noun(kind), plurals.get(kind, "")) for kind, count in counts.items())


def _ingredients(record: Record) -> set[str]:
    """A retake names the take that it replaced, but neither it nor a model of it holds any of that."""
    replaced = record.take.retake_of if isinstance(record, Recording) and record.take else None
    return record.sources() - {replaced or ""}
