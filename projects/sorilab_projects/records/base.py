"""What every record has: an identity, its earlier versions, and what it was made from."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar, Self
from uuid import uuid4

from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, SerializationInfo, StringConstraints

FORMAT_VERSION = 1
SOFTWARE_VERSION = "0.1.0"


def _note_id(value: str, info: SerializationInfo) -> str:
    """Lets `Record.references` find the ids in any record, however deep they stand."""
    if isinstance(info.context, set):
        info.context.add(value)
    return value


# The id or key of a record. Ids become file names, so nothing else may pass for one.
Id = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{32}$"), PlainSerializer(_note_id)]

KINDS: dict[str, type["Record"]] = {}


def new_id() -> str:
    return uuid4().hex


def now() -> datetime:
    return datetime.now(UTC)


class Frozen(BaseModel):
    """An immutable value that is stored as JSON, alone or as a part of a record."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, ser_json_inf_nan="strings")

    def replace(self, **changes: object) -> Self:
        """A copy with some fields changed, checked like a new value."""
        return self.model_validate(vars(self) | changes)


class Record(Frozen):
    """One version of one thing, stored as one immutable file.

    Attributes:
        id: This version's own id.
        key: What all versions of one thing share, and what other records point at. It is the first
            version's id, unless the kind derives it so that copies of a project agree on it.
        parents: The versions that this one replaces.
        made_from: The exact versions of other records that this one was made from.
        content_in: The earlier version whose file holds the samples, arrays and tables, where this
            version changed only fields.
        simulated: Whether it holds simulated data or was made from any.
        recovered: 0 for finished work, else how many journal entries were rescued after a crash.
        created: When it was written. It is shown to people and decides nothing.
        software: The version of Sorilab that wrote it.
    """

    KIND: ClassVar[str]
    # The unit of each array or "table/column", written beside it in the file.
    UNITS: ClassVar[Mapping[str, str]] = {}
    # True for a kind that holds nobody's voice, and so is kept when what it was made from is erased.
    OUTLIVES_SOURCES: ClassVar[bool] = False

    id: Id = Field(default_factory=new_id)
    key: Id = Field(default_factory=lambda fields: fields["id"])
    parents: tuple[Id, ...] = ()
    made_from: tuple[Id, ...] = ()
    content_in: Id | None = None
    simulated: bool = False
    recovered: int = 0
    created: datetime = Field(default_factory=now)
    software: str = SOFTWARE_VERSION

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "KIND" in vars(cls):
            KINDS[cls.KIND] = cls

    @property
    def title(self) -> str:
        """What people call it."""
        return str(getattr(self, "name", self.id[:8]))

    def references(self) -> set[str]:
        """The ids and keys of the other records that this one names."""
        found: set[str] = set()
        self.model_dump(context=found, exclude={"id", "key"})
        return found

    def sources(self) -> set[str]:
        """Its references, and any ids that it names as plain text because a kit lacks their records."""
        return self.references()

    def owners(self) -> set[str]:
        """The things that take this one with them when they are erased."""
        return set() if self.OUTLIVES_SOURCES else self.sources()

    def successor(self, **changes: object) -> Self:
        """The next version, not yet stored, which will have content of its own."""
        fresh = {
            "id": new_id(),
            "parents": (self.id,),
            "content_in": None,
            "recovered": 0,
            "created": now(),
            "software": SOFTWARE_VERSION,
        }
        return self.replace(**(fresh | changes))

    @classmethod
    def among(cls, heads: Sequence[Self]) -> Self:
        """The version to go by while several stand in conflict. Every copy of a project picks the same."""
        return min(heads, key=lambda head: head.id)


class SoundRecord(Record):
    """A record whose file holds the dataset `samples`, of shape (samples, channels).

    Attributes:
        rate_hz: Samples a second.
        samples: Samples in each channel. The store fills it in.
        digest: SHA-256 of the interleaved little-endian samples. The store fills it in.
    """

    rate_hz: int = Field(gt=0)
    samples: int = 0
    digest: str = ""

    @property
    def duration_s(self) -> float:
        return self.samples / self.rate_hz
