"""webMUSHRA's result files: mushra.csv, bs1116.csv, paired_comparison.csv, lms.csv and lss.csv.

A row starts with the test's id and the answers to its questionnaire, which may hold an e-mail address
or nothing at all. Each finished session appends its rows.
"""

import numpy as np

from sorilab.exchange.tables import Table, plain_name
from sorilab.exchange.votes import layouts
from sorilab.exchange.votes.layouts import Layout, Strip
from sorilab.exchange.votes.names import as_codes
from sorilab.factors import Factor, Floats

MARK = "session_test_id"
RESULTS = (
    *("trial_id", "rating_stimulus", "rating_score", "stimuli", "stimuli_rating"),
    *("rating_non_reference", "rating_reference_score", "rating_non_reference_score"),
    *("choice_non_reference", "choice_answer"),
)
COLUMNS = {
    "listener": ("email", "email address", "mail", "participant email", *layouts.COLUMNS["listener"], "name"),
    **dict.fromkeys((MARK, "session_uuid", *RESULTS), ()),
}
# A guess is right half the time, so that is what "undecided" is worth. "unknown" is a skipped page.
ANSWERS = {"correct": 1.0, "incorrect": 0.0, "undecided": 0.5, "unknown": np.nan, "": np.nan}


def webmushra_layout(table: Table) -> Layout:
    table.require("trial_id")
    tests = table.texts(MARK)
    if (
        other := next((at for at, test in enumerate(tests) if test.lower() != tests[0].lower()), None)
    ) is not None:
        raise table.error(
            other, f'"{tests[other]}" is another test than "{tests[0]}". Import each on its own.'
        )
    if "choice_answer" in table or "choice_non_reference" in table:
        column, layout = (
            "choice_non_reference",
            Layout([Strip(_answers(table), {"versus": "reference"})], "abx"),
        )
    elif "rating_non_reference" in table or "rating_non_reference_score" in table:
        hidden = Strip(table.numbers("rating_reference_score", blanks=True), {"system": "reference"})
        other_side = Strip(table.numbers("rating_non_reference_score", blanks=True), {})
        column, layout = "rating_non_reference", Layout([hidden, other_side], "dmos")
    elif "stimuli" in table or "stimuli_rating" in table:
        column, layout = "stimuli", Layout([Strip(table.numbers("stimuli_rating", blanks=True), {})])
    else:
        column, layout = (
            "rating_stimulus",
            Layout([Strip(table.numbers("rating_score", blanks=True), {})], "mushra"),
        )
    table.require(column)
    items, systems = table.texts("trial_id"), table.texts(column)
    listeners, note = _listeners(table, list(zip(items, systems, strict=True)))
    names = {"listener": Factor.of(listeners), "item": table.names("trial_id"), "system": table.names(column)}
    return layout._replace(
        strips=[strip._replace(names={**names, **strip.names}) for strip in layout.strips],
        notes=[note],
        practice=[plain_name(item).startswith(("training", "practice")) for item in items],
    )


def _answers(table: Table) -> Floats:
    table.require("choice_answer")
    answers = [plain_name(answer) for answer in table.texts("choice_answer")]
    if (odd := next((at for at, answer in enumerate(answers) if answer not in ANSWERS), None)) is not None:
        raise table.error(odd, f'the answer "{answers[odd][:60]}" is not correct, incorrect or undecided.')
    return np.array([ANSWERS[answer] for answer in answers])


def _listeners(table: Table, clips: list[tuple[str, str]]) -> tuple[list[str], str]:
    """Who cast each row, as a code. Without a name or an id, a clip's second vote begins the next session."""
    names, given_ids = table.texts("listener"), table.texts("session_uuid")
    questionnaire = range(table.positions[MARK] + 1, table.positions["trial_id"])
    forms = list(zip(given_ids, *map(table.texts, questionnaire), strict=True))
    people: list[str] = []
    session, heard, guessed = 0, set[tuple[str, str]](), False
    for at, clip in enumerate(clips):
        if clip in heard or (at and forms[at] != forms[at - 1]):
            session, heard = session + 1, set()
        heard.add(clip)
        guessed |= not (names[at] or given_ids[at])
        people.append(f"person {names[at]}" if names[at] else f"session {given_ids[at] or session}")
    note = "Listeners were given codes in the order in which they first appear; no personal data is kept."
    return as_codes(people), note + guessed * " Where the file names nobody, each session is one listener."
