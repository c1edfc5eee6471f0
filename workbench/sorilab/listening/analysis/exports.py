"""Writing out a test's results: the report, the figures, the tables and the votes."""

import math
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from sorilab.exchange.csv_writer import write_csv
from sorilab.exchange.file_names import safe_stem
from sorilab.factors import Floats
from sorilab.listening.analysis.drawing import draw
from sorilab.listening.analysis.latex import latex_table
from sorilab.listening.analysis.objective import measurable, measure_stimuli
from sorilab.listening.analysis.overview import Overview, overview
from sorilab.listening.analysis.report import GENERATOR, Section, html_report
from sorilab.listening.analysis.results import open_ballot
from sorilab.listening.analysis.screening import Listener, votes_that_count
from sorilab.listening.analysis.stored import Ballot
from sorilab.listening.analysis.votes import PAIRED_METHODS
from sorilab.listening.tests import find_test
from sorilab.progress import SILENT, Progress
from sorilab_projects import Project, SorilabError
from sorilab_projects.errors import writing_to
from sorilab_projects.records.listening import ListeningTest

REPORT = "report.html"
CONTENTS = ".sorilab-export"
NO_FONT = "No font on this computer has every letter of the names, so the PDF figures show boxes for some."


@dataclass(frozen=True)
class Exported:
    """The files that were written, the report first, and anything that is amiss with them."""

    files: list[Path]
    notes: list[str]


def export_results(
    project: Project,
    name: str | ListeningTest,
    target: str | Path,
    *,
    screened: bool = True,
    measure: bool = False,
    progress: Progress = SILENT,
) -> Exported:
    """Writes everything into the folder `target`, or only the report if `target` ends in `.html`.

    `measure` first takes the objective measures that the project lacks. Files of an earlier export are
    replaced; nothing else is.
    """
    test, target = find_test(project, name), Path(target)
    alone = target.suffix.lower() == ".html"
    if measure and measurable(test):
        measure_stimuli(project, test, progress=progress.part(0, 0.8))
        progress = progress.part(0.8, 1)
    ballot = open_ballot(project, test)
    if not ballot.votes:
        raise SorilabError(f"“{test.name}” has no votes that count yet, so there is nothing to export.")
    first = overview(ballot, screened=screened)
    every = [first, *(overview(ballot, asked, screened=screened) for asked in first.results.questions[1:])]
    # Made aside, so that a cancelled or refused export leaves the folder as it was.
    with writing_to(target), tempfile.TemporaryDirectory() as scratch:
        folder, sections, legible = Path(scratch), [], True
        for done, question in enumerate(every):
            part = progress.part(done / len(every), (done + 1) / len(every))
            section, drawn = _write_question(question, folder, ("svg",) if alone else ("svg", "pdf"), part)
            sections.append(section)
            legible &= drawn or alone
        (folder / REPORT).write_text(html_report(sections), encoding="utf-8")
        if not alone:
            (folder / "methods.txt").write_text(first.methods + "\n", encoding="utf-8")
            write_votes(folder / "votes.csv", ballot, first.results.listeners)
        files = [_place_report(folder / REPORT, target)] if alone else _place_all(folder, target)
    return Exported(files, [] if legible else [NO_FONT])


def _write_question(
    question: Overview, folder: Path, formats: tuple[Literal["svg", "pdf"], ...], progress: Progress
) -> tuple[Section, bool]:
    """Also tells whether the figures have all their letters."""
    results, tables, charts, _ = question
    prefix = f"{safe_stem(results.question)}-" * (len(results.questions) > 1)
    pictures, legible = {}, True
    for listing in tables:
        marked, stem = listing.marked(results.simulated), prefix + listing.name
        write_csv(folder / f"{stem}.csv", [field.title for field in marked.fields], marked.rows)
        label = "".join(letter for letter in stem if letter.isalnum() or letter == "-")
        (folder / f"{stem}.tex").write_text(latex_table(listing, label), encoding="utf-8")
    for chart in progress.each(charts, "Drawing the figures"):
        drawing = draw(chart, formats)
        pictures[chart.name], legible = drawing.files["svg"], legible and drawing.legible
        for suffix, content in drawing.files.items():
            (folder / f"{prefix}{chart.name}.{suffix}").write_bytes(content)
    return Section(question, pictures), legible


def write_votes(path: Path, ballot: Ballot, listeners: list[Listener]) -> None:
    """One row a vote, excluded ones too, in a form that can be imported again."""
    votes = ballot.votes
    reasons = {one.listener: one.excluded for one in listeners}
    columns: dict[str, Sequence[object]] = {
        "listener": votes.listener.texts(),
        "item": votes.item.texts(),
        "system": votes.system.texts(),
        "versus": votes.versus.texts() if ballot.test.method in PAIRED_METHODS else [""] * len(votes),
        "question": votes.question.texts(),
        "noise": votes.noise.texts(),
        "snr_db": _cells(votes.snr_db),
        "score": _cells(votes.score),
        "valid": votes.valid.astype(int).tolist(),
        "counted": votes_that_count(votes, listeners).astype(int).tolist(),
        "excluded_because": [reasons[listener] for listener in votes.listener.texts()],
        "simulated": [int(ballot.simulated)] * len(votes),
    }
    columns |= {name: values.tolist() for name, values in votes.details.items()}
    columns |= {title: _cells(values) for title, values in votes.measures.items()}
    write_csv(path, list(columns), zip(*columns.values(), strict=True))


def _cells(values: Floats) -> list[float | None]:
    return [
        None if math.isnan(value) else int(value) if value % 1 == 0 else value for value in values.tolist()
    ]


def _place_report(made: Path, target: Path) -> Path:
    if target.exists() and GENERATOR.encode() not in target.read_bytes()[:500]:
        raise _taken(target)
    target.parent.mkdir(parents=True, exist_ok=True)
    return shutil.copyfile(made, target)


def _place_all(made: Path, target: Path) -> list[Path]:
    """An earlier export goes whole, or its figures would pass for this one's. Nothing else may go: the
    table that the votes came from is often called votes.csv, and often stands in this very folder.
    """
    names = sorted((path.name for path in made.iterdir()), key=lambda name: (name != REPORT, name))
    contents = target / CONTENTS
    earlier = contents.read_text(encoding="utf-8").splitlines() if contents.is_file() else []
    if taken := [name for name in names if name not in earlier and (target / name).exists()]:
        raise _taken(target / taken[0])
    target.mkdir(parents=True, exist_ok=True)
    for path in target.iterdir():
        if path.name in earlier:
            path.unlink()
    contents.write_text("\n".join(names), encoding="utf-8")
    return [shutil.copyfile(made / name, target / name) for name in names]


def _taken(path: Path) -> SorilabError:
    return SorilabError(
        f"{path} exists and is not from an earlier export of this kind. Choose another place."
    )
