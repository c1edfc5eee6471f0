"""Records about the project itself."""

from collections.abc import Sequence
from typing import Self

from sorilab_projects.records.base import Id, Record


class About(Record):
    """Marks a folder as a project, and states its format version.

    Attributes:
        name: The name that the project was created with.
    """

    KIND = "project"

    name: str


class Trash(Record):
    """Hides things without deleting their files.

    Attributes:
        keys: The things that are hidden.
        restored: True in the version that brings them back.
    """

    KIND = "trash"

    keys: tuple[Id, ...]
    restored: bool = False

    @classmethod
    def among(cls, heads: Sequence[Self]) -> Self:
        return min(heads, key=lambda head: (not head.restored, head.id))


class Withdrawal(Record):
    """Erases things for good, in this project and in every copy that it is merged with.

    Attributes:
        erased: The keys of the things, and the ids of all their known versions.
        reason: Why, in words that identify nobody.
    """

    KIND = "withdrawal"

    erased: tuple[Id, ...]
    reason: str = ""
