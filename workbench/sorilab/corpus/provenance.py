"""What a thing was made from, and what was made from it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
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


class Links:
    """The links between all of a project's records, as they were when it was made."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._records = {record.id: record for record in project.everything()}
        self._sources = {record.id: _ingredients(record) for record in self._records.values()}
        self._products: dict[str, set[str]] = defaultdict(set)
        self._newest = {record.key: record for record in self._records.values()}
        for record in self._records.values():
            for source in self._sources[record.id] & self._records.keys():
                self._products[self._records[source].key].add(record.key)

    def provenance(self, record: Record) -> Provenance:
        found = [self._records[one] for one in _reach([record.id], self._sources) if one in self._records]
        earlier = {parent for one in (record, *found) for parent in one.parents}
        made_from = [one for one in found if one.key != record.key and one.id not in earlier]
        return Provenance(
            made_from, self.made_into([record]), len(_ingredients(record) & withdrawn(self._project))
        )

    def made_into(self, records: Iterable[Record]) -> list[Record]:
        keys = list(dict.fromkeys(record.key for record in records))
        return [self._newest[key] for key in _reach(keys, self._products)]


def provenance(project: Project, record: Record) -> Provenance:
    """What a record was made from, and what was made from it."""
    return Links(project).provenance(record)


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


def _reach(starts: list[str], links: Mapping[str, set[str]]) -> list[str]:
    """Everything that links lead to, breadth first, without the starts."""
    order, seen = list(starts), set(starts)
    for node in order:
        fresh = sorted(links.get(node, set()) - seen)
        order += fresh
        seen.update(fresh)
    return order[len(starts) :]
