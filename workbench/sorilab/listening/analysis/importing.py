"""Importing a test that was run elsewhere."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from sorilab.exchange.tables import plain_name
from sorilab.exchange.votes.reading import read_votes
from sorilab.listening.analysis.stored import store_imported
from sorilab.listening.tests import check_name
from sorilab.progress import SILENT, Progress
from sorilab.wording import counted
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.listening import ListeningTest, Method, Role, Screening, System

# An anchor of unstated bandwidth has no role: the rule for the 7 kHz anchor must not hit another.
USUAL_NAMES: dict[Role, Sequence[str]] = {
    "reference": ("hiddenreference", "hiddenref", "reference", "ref", "href", "hr"),
    "anchor_3500": ("anchor35", "anchor3500", "anchor35k", "anchor35khz", "lp35", "lp3500", "lowpass3500"),
    "anchor_7000": ("anchor70", "anchor7000", "anchor7k", "anchor7khz", "lp70", "lp7000", "lowpass7000"),
}


@dataclass(frozen=True)
class Imported:
    """The new test, its size, and what there is to know about how its file was read."""

    test: ListeningTest
    votes: int
    listeners: int
    items: int
    repeats: int
    notes: list[str]

    def summary(self) -> str:
        return (
            f"Imported {counted(self.votes, 'vote')} by {counted(self.listeners, 'listener')} on "
            f"{counted(len(self.test.systems), 'system')} and {counted(self.items, 'sentence')} as "
            f"“{self.test.name}”, on a scale from {self.test.low:g} to {self.test.high:g}."
        )


def import_votes(
    project: Project,
    file: str | Path,
    name: str = "",
    *,
    method: Method | None = None,
    scale: tuple[float, float] | None = None,
    columns: Mapping[str, str] | None = None,
    sheet: str = "",
    reference: str = "",
    mid_anchor: str = "",
    min_correlation: float = 0.0,
    progress: Progress = SILENT,
) -> Imported:
    """Makes a test from a table of votes or a webMUSHRA result file. A fault in it changes nothing.

    Args:
        name: The test's name; by default the file's.
        method: By default what the columns and most of the scores suggest.
        scale: The lowest and highest score; by default the method's.
        columns: The header of any column that is not found by itself, as in {"system": "codec"}.
        sheet: Which sheet of a workbook, if several hold votes.
        reference: MUSHRA's hidden reference, unless it is called `reference` or the like.
        mid_anchor: MUSHRA's 7 kHz anchor, unless it is called `anchor70` or the like.
        min_correlation: Excludes who correlates less than this with the other listeners.
    """
    path = Path(file)
    name = check_name(project, name or path.stem)
    if not 0 <= min_correlation <= 1:
        raise SorilabError(f"The least correlation lies between 0 and 1, not at {min_correlation:g}.")
    progress(0, f"Reading {path.name}")
    read = read_votes(path, method, scale, columns, sheet)
    votes, notes = read.votes, read.notes
    given: dict[Role, str] = {"reference": reference, "anchor_7000": mid_anchor}
    roles = _roles(votes.system.names, given) if (read.method, read.high) == ("mushra", 100) else {}
    if not roles and any(given.values()):
        raise SorilabError("Only a MUSHRA test from 0 to 100 has a hidden reference and anchors.")
    if read.method == "mushra" and "reference" not in roles.values():
        notes.append(
            "No system is the hidden reference, so nobody is screened by it. Name it with --reference."
        )
    if invalid := int((~votes.valid).sum()):
        notes.append(
            f"{counted(invalid, 'vote')} marked as invalid or as practice will be kept but not counted."
        )
    if repeats := votes[votes.valid].repeats:
        notes.append(f"Kept {counted(repeats, 'repeated vote')}, to be averaged for each listener and clip.")
    test = ListeningTest(
        name=name,
        method=read.method,
        systems=tuple(System(name=system, role=roles.get(system, "")) for system in votes.system.names),
        low=read.low,
        high=read.high,
        screening=Screening(correlation=min_correlation),
        imported_from=path.name,
        simulated=read.simulated,
    )
    progress(0.8, "Storing the votes")
    stored = store_imported(project, test, votes)
    return Imported(stored, len(votes), len(votes.listener.names), len(votes.item.names), repeats, notes)


def _roles(systems: Sequence[str], given: Mapping[Role, str]) -> dict[str, Role]:
    by_plain_name = {plain_name(system): system for system in systems}
    roles = {}
    for role, usual in USUAL_NAMES.items():
        if (named := given.get(role)) and named not in systems:
            raise SorilabError(f"No system is called “{named}”. The file has: {', '.join(systems[:20])}.")
        if system := named or next((by_plain_name[name] for name in usual if name in by_plain_name), ""):
            roles[system] = role
    return roles
