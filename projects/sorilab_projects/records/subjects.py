"""The people who speak, and what they agreed to."""

from collections.abc import Sequence
from typing import Literal, Self, get_args

from sorilab_projects.records.base import Frozen, Id, Record

# From the strictest to the most permissive.
Answer = Literal["refused", "not recorded", "granted"]
Use = Literal["training", "listening", "publishing"]
Sex = Literal["female", "male", "other", "not recorded"]


class Consent(Frozen):
    """A subject's answer for each use of their voice: `granted`, `refused` or `not recorded`.

    Attributes:
        training: Training models.
        listening: Playing it to listeners.
        publishing: Publishing the recordings.
    """

    training: Answer = "not recorded"
    listening: Answer = "not recorded"
    publishing: Answer = "not recorded"

    def answer(self, use: Use) -> Answer:
        answer: Answer = getattr(self, use)
        return answer


class Subject(Record):
    """A person, under a pseudonym. Two subjects may share a name; only the key tells them apart.

    Attributes:
        name: The pseudonym.
        sex: `female`, `male`, `other` or `not recorded`.
        language: The language that they speak in the recordings.
        consent: What their voice may be used for.
        notes: Free text.
        same_as: The key of the subject who turned out to be the same person, and now has their recordings.
    """

    KIND = "subject"

    name: str
    sex: Sex = "not recorded"
    language: str = ""
    consent: Consent = Consent()
    notes: str = ""
    same_as: Id | None = None

    @classmethod
    def among(cls, heads: Sequence[Self]) -> Self:
        strictest = {
            use: min((head.consent.answer(use) for head in heads), key=get_args(Answer).index)
            for use in get_args(Use)
        }
        return super().among(heads).replace(consent=strictest)
