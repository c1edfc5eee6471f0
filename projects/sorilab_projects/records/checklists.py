"""Checklists, and each time that one was gone through before recording."""

from typing import Literal

from pydantic import Field

from sorilab_projects.records.base import Frozen, Id, Record

Occasion = Literal["start", "break", "drift", "asked"]


class Item(Frozen):
    """One line of a checklist.

    Attributes:
        text: What the operator confirms or measures.
        unit: The unit of a measured value. Empty where a tick is enough.
    """

    text: str = Field(min_length=1)
    unit: str = ""


class Checklist(Frozen):
    """What the operator goes through to put the subject in place.

    Attributes:
        name: What the lab calls it.
        items: Its lines.
        diagram: Whether the drawing of the laser, the transducer and the head stands beside it.
    """

    name: str = Field(min_length=1)
    items: tuple[Item, ...] = Field(min_length=1, max_length=30)
    diagram: bool = False


class Alignment(Record):
    """A checklist as it was completed or skipped. Each take names the alignment that covers it.

    Attributes:
        session: The session's key.
        occasion: Why it was asked: `start`, `break`, `drift`, or `asked` by the operator.
        checklist: The lines that were shown.
        answers: For each line, true for a tick, the measured value, or null where it was left.
        skipped: Why it was skipped. Empty when every line was answered.
        levels_db: Each receiver's carrier level at that moment, in dB of full scale.
    """

    KIND = "alignment"

    session: Id
    occasion: Occasion
    checklist: Checklist
    answers: tuple[bool | float | None, ...]
    skipped: str = ""
    levels_db: tuple[float, ...] = ()


class Reference(Record):
    """The carrier levels with a subject's head in place, to which later alignments return.

    Attributes:
        subject: The subject's key.
        rig: The rig's name. Levels on another rig cannot be compared.
        levels_db: Each receiver's carrier level, in dB of full scale.
        measured: The values that were measured then, by the text of their line.
    """

    KIND = "reference"

    subject: Id
    rig: str
    levels_db: tuple[float, ...]
    measured: dict[str, float] = Field(default_factory=dict)
