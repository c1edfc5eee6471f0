"""Records about the project itself."""

from collections.abc import Sequence
from typing import Literal, Self

from sorilab_projects.records.base import Record

Purpose = Literal["pack", "back-up", "mirror", "export"]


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

    keys: tuple[str, ...]
    restored: bool = False

    @classmethod
    def among(cls, heads: Sequence[Self]) -> Self:
        return min(heads, key=lambda head: (not head.restored, head.id))


class Withdrawal(Record):
    """Erases things for good, in this project and in every copy that it is merged with.

    Attributes:
        erased: The keys of the things, and the ids of all their known versions.
        reason: Why, in words that identify nobody.
        superseded: Versions that gave a thing to one of the erased, before a later version moved it. They
            decide nothing, even in a copy that lacks the later one.
    """

    KIND = "withdrawal"

    erased: tuple[str, ...]
    reason: str = ""
    superseded: tuple[str, ...] = ()


class Dispatch(Record):
    """The log of a copy that left the project, so that it can be recalled when a subject withdraws.

    Attributes:
        purpose: `pack`, `back-up`, `mirror` or `export`.
        destination: The path that it was written to.
        subjects: The keys of the subjects whose recordings it holds.
    """

    KIND = "dispatch"

    purpose: Purpose
    destination: str
    subjects: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return f"{self.purpose} to {self.destination}"


class Excerpt(Record):
    """Marks a pack of chosen recordings, whose records may point at things that stayed behind.

    Attributes:
        left_out: The ids that are absent on purpose.
    """

    KIND = "excerpt"

    left_out: tuple[str, ...]
