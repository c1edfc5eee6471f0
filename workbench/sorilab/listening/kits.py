"""Taking a test to another computer, and bringing its votes back."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from sorilab.listening.booklet import Booklet, carried_kits, free_slots, planned_trials
from sorilab.listening.tests import find_built_test, sittings
from sorilab.progress import SILENT, Progress
from sorilab.wording import counted
from sorilab_projects import Project, SorilabError, merging
from sorilab_projects.records.listening import Kit, ListeningTest, Stimuli

MOST_LISTENERS = 1000


@dataclass(frozen=True)
class Returned:
    """What a kit brought back.

    Attributes:
        listeners: Those with votes that the project did not have.
        votes: How many those were, practice and pilots included.
        kept_apart: Whether they are for another version than the test's current one, and so do not count.
        problems: A message for each damaged file.
    """

    test: str
    kit: str
    listeners: list[str]
    votes: int
    kept_apart: bool
    problems: list[str]

    def summary(self) -> str:
        new = f"{counted(self.votes, 'new vote')} from {counted(len(self.listeners), 'listener')}"
        apart = " They are for another version of the test, and are kept apart." * bool(
            self.kept_apart and self.votes
        )
        told = f"Kit {self.kit} of “{self.test}”: {new if self.votes else 'no new votes'}.{apart}"
        return " ".join([told, *self.problems])


def write_kit(
    project: Project,
    test: str | ListeningTest,
    folder: str | Path,
    listeners: int = 5,
    *,
    progress: Progress = SILENT,
) -> Kit:
    """Writes a project that holds the plans of so many listeners and their sounds, and locks the test."""
    test = find_built_test(project, test)
    if not 1 <= listeners <= MOST_LISTENERS:
        raise SorilabError(f"A kit is for 1 to {MOST_LISTENERS} listeners.")
    if Path(folder).expanduser().resolve().is_relative_to(project.root):
        raise SorilabError("A kit goes in a folder of its own, outside the project.")
    Booklet(project, test).check_open()
    # Two kits at once would get the same name and the same places in the plan.
    with project.layout.holding(test.key):
        return _write_next_kit(project, test, folder, listeners, progress)


def _write_next_kit(
    project: Project, test: ListeningTest, folder: str | Path, listeners: int, progress: Progress
) -> Kit:
    slots = free_slots(project, test, listeners)
    trials = planned_trials(project, test, slots)
    stimuli = sorted({trial.stimuli for trial in trials})
    kit = Kit(
        name=f"K{1 + len({one.key for one in project.versions(Kit) if one.test == test.key})}",
        test=test.key,
        version=test.id,
        method=test.method,
        wording=test.wording,
        slots=tuple(slots),
        made_from=tuple(stimuli),
    )
    carrier = Project.create(folder)
    try:
        for record in progress.each(stimuli, "Copying the stimuli"):
            merging.copy_records(project, carrier, [project.get(Stimuli, record)])
        kit = carrier.add(kit, tables={"trials": trials})
        merging.copy_records(carrier, project, [kit])
    except BaseException:
        shutil.rmtree(carrier.layout.records, ignore_errors=True)
        shutil.rmtree(carrier.layout.work, ignore_errors=True)
        carrier.layout.index.unlink(missing_ok=True)
        raise
    carrier.close()
    return kit


def merge_kit(project: Project, folder: str | Path, *, progress: Progress = SILENT) -> Returned:
    """Brings a kit's votes and withdrawals back. Doing it again counts nothing twice."""
    carrier = Project.open(folder)
    tests = {test.key for test in project.versions(ListeningTest)}
    kits = carried_kits(carrier)
    if not kits:
        raise SorilabError(f"{carrier.root} is a project, but not a kit.")
    if kits[0].test not in tests:
        raise SorilabError(f"{carrier.root} is a kit of a test that this project does not have.")
    kit, test = kits[0], project.latest(ListeningTest, kits[0].test)
    before = {sat.record.key: len(sat.votes) for sat in sittings(project, test.key)}
    merged = merging.merge(project, carrier, lambda done: progress(done, "Merging"))
    gains = [
        (sat.record, len(sat.votes) - before.get(sat.record.key, 0)) for sat in sittings(project, test.key)
    ]
    return Returned(
        test=test.name,
        kit=kit.name,
        listeners=[record.listener for record, gain in gains if gain > 0],
        votes=sum(gain for _, gain in gains if gain > 0),
        kept_apart=kit.version != test.id,
        problems=merged.problems,
    )
