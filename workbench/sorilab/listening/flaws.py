"""What a reviewer would ask about a test. None of it stops the test from being built."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from sorilab.corpus.subjects import by_consent
from sorilab.listening.wording import default_wording
from sorilab.wording import counted
from sorilab_projects import Project
from sorilab_projects.records.listening import ListeningTest, Wording
from sorilab_projects.records.models import Model
from sorilab_projects.records.recordings import Recording

LONGEST_IN_MUSHRA_S = 12


def flaws(
    project: Project, test: ListeningTest, recordings: Sequence[Recording], models: Sequence[Model]
) -> Iterator[str]:
    listeners, blocks = test.design.listeners, test.blocks
    if listeners < blocks:
        yield f"It takes {blocks} listeners to hear every stimulus once. Plan for more, or use less."
    elif listeners % blocks:
        yield f"The blocks are equally filled by {math.ceil(listeners / blocks) * blocks} listeners."
    sexes = Counter({sentence.talker: sentence.sex for sentence in test.sentences}.values())
    if min(sexes["female"], sexes["male"]) < 2:
        found = ", ".join(
            f"{count} {sex}".replace("not recorded", "of unrecorded sex") for sex, count in sexes.items()
        )
        yield f"P.800 asks for two female and two male talkers. This test has {found}."
    if unasked := by_consent(project, recordings, "listening").not_recorded:
        yield f"Consent to listening tests is not recorded for {counted(len(unasked), 'sentence')}."
    if flagged := [one.name for one in recordings if one.flags]:
        yield f"{counted(len(flagged), 'sentence is', 'sentences are')} flagged, such as “{flagged[0]}”."
    if test.method == "mushra":
        if not any(system.role == "anchor_7000" for system in test.systems):
            yield f"Speech at {test.rate_hz / 1000:g} kHz leaves no room for the 7 kHz anchor."
        if max(sentence.duration_s for sentence in test.sentences) > LONGEST_IN_MUSHRA_S:
            yield "MUSHRA works best on sentences of about 10 s, and some here are longer."
    noises = {project.get(Recording, at.recording).key for at in test.conditions if at.recording}
    for model in models:
        if {one.subject for one in recordings} & set(model.speakers):
            yield f"“{model.name}” was trained on other sentences of these talkers."
        if noises & set(model.trained_on):
            yield f"“{model.name}” was trained on a noise recording of this test."
    said, usual = _text(test.wording), _text(default_wording(test.design))
    for name in (system.name for system in test.systems if system.kind in ("model", "folder")):
        word = re.compile(rf"\b{re.escape(name)}\b", re.IGNORECASE)
        if len(word.findall(said)) > len(word.findall(usual)):
            yield f"The text that listeners read names the system “{name}”."


def _text(wording: Wording) -> str:
    scales = (text for scale in wording.scales for text in (scale.question, *scale.labels.values()))
    return "\n".join([wording.consent, wording.instructions, *scales])
