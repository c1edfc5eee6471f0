"""What a test says to its listeners: the shipped English and Korean, and a lab's own edits."""

import tomllib
from functools import cache
from importlib.resources import files
from pathlib import Path

from pydantic import BaseModel, ValidationError

from sorilab.failures import explain
from sorilab.listening.methods import METHODS
from sorilab_projects import SorilabError
from sorilab_projects.records.base import Frozen
from sorilab_projects.records.listening import Design, Language, Scale, Wording

LANGUAGES: dict[Language, str] = {"en": "English", "ko": "한국어"}


class _Shipped(BaseModel):
    consent: str
    instructions: dict[str, str]
    scales: dict[str, Scale]
    phrases: dict[str, str]


class _ScaleEdits(Frozen):
    question: str | None = None
    labels: dict[int, str] = {}  # noqa: RUF012


class _Edits(Frozen):
    consent: str | None = None
    instructions: str | None = None
    scales: dict[str, _ScaleEdits] = {}  # noqa: RUF012


def phrases(language: Language) -> dict[str, str]:
    """The words of the listener's buttons and pages."""
    return _shipped(language).phrases


def default_wording(design: Design) -> Wording:
    shipped, names = _shipped(design.language), METHODS[design.method].scales
    scales = [shipped.scales[name].replace(name=name if len(names) > 1 else "") for name in names]
    if design.method == "ab" and design.forced_choice:
        scales = [
            scales[0].replace(labels={score: text for score, text in scales[0].labels.items() if score})
        ]
    return Wording(
        language=design.language,
        consent=shipped.consent,
        instructions=shipped.instructions[design.method],
        scales=tuple(scales),
    )


def check_wording(wording: Wording, design: Design) -> None:
    """Any text may change, but the scores are the method's."""
    expected = [(scale.name, list(scale.labels)) for scale in default_wording(design).scales]
    if [(scale.name, list(scale.labels)) for scale in wording.scales] != expected:
        scores = ", ".join(map(str, expected[0][1]))
        raise SorilabError(
            f"The scales do not fit {METHODS[design.method].title}, which has labels at the scores {scores}."
        )
    if not all(scale.question.strip() for scale in wording.scales):
        raise SorilabError("A scale has no question. Type one.")


def read_wording(path: Path, design: Design) -> Wording:
    """The default wording with the changes in a TOML file, which may set any part of it."""
    from sorilab.exchange.text import read_text  # Its decoder is slow to import.

    try:
        edits = _Edits.model_validate(tomllib.loads(read_text(path)))
    except tomllib.TOMLDecodeError as error:
        raise SorilabError(f"{path.name} is not valid TOML: {error}.") from error
    except ValidationError as error:
        raise SorilabError(f"{path.name}: {explain(error)}") from error
    wording, names = default_wording(design), METHODS[design.method].scales
    if unknown := set(edits.scales) - set(names):
        raise SorilabError(
            f"{path.name} edits the scale “{min(unknown)}”, but this test has: {', '.join(names)}."
        )
    scales = []
    for name, scale in zip(names, wording.scales, strict=True):
        edit = edits.scales.get(name, _ScaleEdits())
        scales.append(
            scale.replace(question=edit.question or scale.question, labels=scale.labels | edit.labels)
        )
    return wording.replace(**edits.model_dump(exclude={"scales"}, exclude_none=True), scales=scales)


@cache
def _shipped(language: Language) -> _Shipped:
    text = (files("sorilab_resources") / "scales" / f"{language}.toml").read_text(encoding="utf-8")
    return _Shipped.model_validate(tomllib.loads(text))
