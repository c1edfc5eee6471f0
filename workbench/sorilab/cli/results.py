"""`sorilab listen import`, `listen results` and `listen export`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import sorilab
from sorilab.cli.app import AsJson, ProjectPath, Repeatable, listen
from sorilab.cli.output import notice, opened, print_json, print_table, terminal_progress
from sorilab_projects.records.listening import Method

Screened = Annotated[bool, Parameter(negative="--unscreened", help="--unscreened excludes nobody.")]
Measure = Annotated[
    bool, Parameter(negative=(), help="First take the objective measures of the stimuli, which are kept.")
]
USUAL_TABLES = ("means", "pairs", "conditions", "bradley-terry", "objective")


@listen.command(name="import")
def import_votes(
    project: ProjectPath,
    file: Path,
    *,
    name: str = "",
    method: Method | None = None,
    scale: Annotated[tuple[float, float] | None, Parameter(allow_leading_hyphen=True)] = None,
    column: Repeatable = None,
    sheet: str = "",
    reference: str = "",
    mid_anchor: str = "",
    min_correlation: float = 0.0,
    as_json: AsJson = False,
) -> None:
    """Make a test from a table of votes or a webMUSHRA result file.

    Args:
        file: CSV, TSV or xlsx with the columns listener, item, system and score, or one for each listener.
        name: The test's name; by default the file's.
        method: By default what the columns and most of the scores suggest.
        scale: The lowest and highest score; by default the method's.
        column: ROLE=HEADER, for a column that is not found by itself, such as system=codec.
        sheet: Which sheet of a workbook, if several hold votes.
        reference: MUSHRA's hidden reference, unless it is called reference or the like.
        mid_anchor: MUSHRA's 7 kHz anchor, unless it is called anchor70 or the like.
        min_correlation: Exclude who correlates less than this with the other listeners.
    """
    from sorilab.exchange.votes.reading import chosen_columns

    with opened(project) as store, terminal_progress("Importing") as progress:
        imported = sorilab.import_votes(
            store,
            file,
            name,
            method=method,
            scale=scale,
            columns=chosen_columns(column or ()),
            sheet=sheet,
            reference=reference,
            mid_anchor=mid_anchor,
            min_correlation=min_correlation,
            progress=progress,
        )
    if as_json:
        test, counts = imported.test, {key: value for key, value in vars(imported).items() if key != "test"}
        described = {"name": test.name, "id": test.id, "method": test.method, "scale": [test.low, test.high]}
        print_json({**described, "systems": len(test.systems), **counts})
    else:
        print(imported.summary(), *imported.notes, sep="\n")


@listen.command
def results(
    project: ProjectPath,
    name: str,
    *,
    question: str = "",
    screened: Screened = True,
    measure: Measure = False,
    everything: Annotated[bool, Parameter(name="--all", negative=())] = False,
    as_json: AsJson = False,
) -> None:
    """Show a test's means, intervals and verdicts.

    Args:
        name: The test.
        question: In P.835: overall (the default), signal or background.
        everything: Also the histograms, the listeners, and the pairs for each noise and SNR.
    """
    from sorilab.listening.analysis.listings import listings

    with opened(project) as store, terminal_progress("Analysing") as progress:
        if measure:
            sorilab.measure_stimuli(store, name, progress=progress)
        found = sorilab.listen_results(store, name, question=question, screened=screened)
    if as_json:
        print_json(found)
        return
    for listing in listings(found):
        if everything or listing.name in USUAL_TABLES:
            fields, rows = listing.in_print()
            print(f"{listing.title}. {listing.caption}")
            titles, numbers = (
                [field.title for field in fields],
                [field.title for field in fields if field.show],
            )
            print_table([dict(zip(titles, row, strict=True)) for row in rows], numbers)
            print()
    excluded = [f"{one.listener}: {one.excluded}." for one in found.listeners if one.excluded]
    others = [f"Choose another question with --question: {', '.join(found.questions)}."]
    print(*found.notes, *excluded, *others * (len(found.questions) > 1), sep="\n")


@listen.command
def export(
    project: ProjectPath,
    name: str,
    target: Path,
    *,
    screened: Screened = True,
    measure: Measure = False,
    as_json: AsJson = False,
) -> None:
    """Write a test's report, figures (SVG, PDF), tables (CSV, LaTeX) and votes.

    Args:
        name: The test.
        target: A folder for all of it, or a file ending in .html for the report alone.
    """
    with opened(project) as store, terminal_progress("Exporting") as progress:
        exported = sorilab.export_results(
            store, name, target, screened=screened, measure=measure, progress=progress
        )
    notice(*exported.notes)
    if as_json:
        print_json(exported)
    else:
        print(*exported.files, sep="\n")
