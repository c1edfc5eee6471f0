"""What subjects are asked to say."""

from typing import NamedTuple

from pydantic import Field

from sorilab_projects.records.base import Record


class Prompt(NamedTuple):
    """One thing to say: a row of the table `prompts`.

    Attributes:
        code: Unique in its list. It is part of each take's name.
        text: What the subject reads.
        instruction: Shown above the text, and not spoken.
        section: Sections keep their order when a list is shuffled.
        group: Prompts of one section and group stay together, in their order.
    """

    code: str
    text: str
    instruction: str = ""
    section: int = 0
    group: int = 0


class PromptList(Record):
    """A list of prompts. They stand in its table `prompts`.

    Attributes:
        name: The stem of the file that it came from.
        count: How many prompts it has.
        digest: SHA-256 of the prompts, by which the same list is known again.
    """

    KIND = "prompts"

    name: str
    count: int = Field(gt=0)
    digest: str
