"""Versions of a recording's labels, and the plan for labelling some recordings twice."""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from typing import ClassVar, Literal, NamedTuple, Self

from pydantic import Field, JsonValue, model_validator

from sorilab_projects.records.base import Id, Record

TierKind = Literal["speech", "interval", "point"]
Origin = Literal["automatic", "imported", "corrected", "adjudicated"]

SPEECH_TIER = "speech"
TIME_UNITS = "10 ms frames in the speech tier, samples in every other tier"


class Label(NamedTuple):
    """A row of the table `labels`: `text` from `start` up to, but not including, `stop`.

    Times count from the start of the sound, in 10 ms frames in the speech tier and in samples in
    the others. A point has both equal. In the speech tier the text is `speech` or `non-speech`. Time
    with no row, or in a row with no text, is not labelled.
    """

    start: int
    stop: int
    text: str


def tier_key(recording: str, tier: str, second_labeller: str | None = None) -> str:
    """The key that all versions of a tier share.

    It is derived and not drawn, so that two copies of a project that each begin the tier meet in a
    conflict when they are merged, and not in two tiers of one name.
    """
    parts = [recording, tier] if second_labeller is None else [recording, tier, second_labeller]
    return sha256("\0".join(parts).encode()).hexdigest()[:32]


class Labels(Record):
    """One version of one tier of one recording.

    The table `labels` holds its rows in order of time. An automatic version of the speech tier also
    has the array `probability`, the detector's probability of speech in each 10 ms frame.

    Attributes:
        key: The first 32 hexadecimal digits of the SHA-256 of `recording`, `tier` and, for a blind
            version, `labeller`, in UTF-8 with a zero byte between them.
        recording: The key of the recording.
        tier: The tier's name. `speech` is the tier of speech and non-speech.
        tier_kind: `speech`, `interval` or `point`.
        position: Its place among the recording's tiers, from the top.
        origin: `automatic`, `imported`, `corrected` or `adjudicated`. All but the first are a person's.
        labeller: Who made this version: a person, or the name of the detector.
        accepted: A person has finished with the whole take. False while it is only begun.
        blind: A second labeller's opinion. It is compared with the first and never trains.
        began_from: The automatic version that the person started from.
        between: The versions whose differences this one, or one before it, adjudicated.
        removed: True in the version that removes the tier.
        doubt: In an automatic version, the share of frames that the detector expects to have wrong.
        source: The file, or the tier, that it was imported from.
        settings: The detector's settings.
    """

    KIND = "labels"
    UNITS: ClassVar[Mapping[str, str]] = {
        "labels/start": TIME_UNITS,
        "labels/stop": TIME_UNITS,
        "probability": "probability of speech in each 10 ms frame",
    }

    key: str = ""
    recording: Id
    tier: str = SPEECH_TIER
    tier_kind: TierKind = "speech"
    position: int = 0
    origin: Origin
    labeller: str = ""
    accepted: bool = False
    blind: bool = False
    began_from: Id | None = None
    between: tuple[Id, ...] = ()
    removed: bool = False
    doubt: float | None = None
    source: str = ""
    settings: dict[str, JsonValue] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _derive_key(cls, fields: object) -> object:
        if not isinstance(fields, dict):
            return fields
        second = str(fields.get("labeller", "")) if fields.get("blind") else None
        key = tier_key(str(fields.get("recording")), str(fields.get("tier", SPEECH_TIER)), second)
        return fields | {"key": key}

    @property
    def title(self) -> str:
        return f"{self.tier}, by {self.labeller}" if self.labeller else self.tier

    @property
    def by_person(self) -> bool:
        return self.origin != "automatic"

    def owners(self) -> set[str]:
        """Only its recording: a tier must outlive the detector that began it."""
        return {self.recording}

    @classmethod
    def among(cls, heads: Sequence[Self]) -> Self:
        return min(heads, key=lambda head: (not head.by_person, head.removed, head.id))


class DoubleLabelling(Record):
    """How much of the project a second person labels blind. A project has one such plan.

    Attributes:
        key: Always 32 zeros.
        share: The share of the speech recordings, from 0 to 1.
        from_prelabels: Whether the second labeller starts from the automatic labels, or from nothing.
    """

    KIND = "double_labelling"

    key: str = "0" * 32
    share: float = Field(default=0.0, ge=0, le=1)
    from_prelabels: bool = True

    @property
    def title(self) -> str:
        return f"{self.share:.0%} labelled twice"
