"""The commands that act on a whole project."""

from pathlib import Path

import sorilab
from sorilab.cli.app import AsJson, OnlyRecordings, OnlySubjects, ProjectPath, app
from sorilab.cli.output import (
    confirmed,
    notice,
    opened,
    print_json,
    print_table,
    report,
    report_outcome,
    terminal_progress,
)
from sorilab.corpus.lookup import SHORT_ID, chosen_recordings
from sorilab.wording import counted, duration, moment, share_done, size


@app.command
def new(project: ProjectPath, /) -> None:
    """Make an empty project in a new folder."""
    print(f"Made the project {sorilab.new(project).root}.")


@app.command
def status(project: ProjectPath, /, *, as_json: AsJson = False) -> None:
    """Show hours by subject and session, the share labelled, flagged takes, disk use and the last backup."""
    from sorilab.corpus.status import disk_bytes

    with opened(project) as store:
        state, used = sorilab.status(store), disk_bytes(store)
    groups = [("speech", "all", state.speech), ("noise", "all", state.noise)]
    groups += [("subject", one.name, state.by_subject[key]) for key, one in state.subjects.items()]
    groups += [("session", one.name, state.by_session[one.key]) for one in state.sessions]
    if as_json:
        rows = [{"group": group, "name": name, **vars(tally)} for group, name, tally in groups]
        print_json({"rows": rows, "disk_bytes": used, "backed_up": state.backed_up})
        return
    print_table(
        [
            {
                "group": group,
                "name": name,
                "recordings": tally.recordings,
                "length": duration(tally.duration_s),
                "labelled": None if group == "noise" else share_done(tally.labelled_share or 0),
                "flagged": tally.flagged,
            }
            for group, name, tally in groups
        ]
    )
    print(f"\nOn disk: {size(used)}. Last backup: {moment(state.backed_up) if state.backed_up else 'never'}.")


@app.command
def check(project: ProjectPath, /, *, repair_from: Path | None = None, as_json: AsJson = False) -> int:
    """Recover unfinished work, then verify every checksum and reference.

    Args:
        repair_from: A backup, whose files first replace any that are damaged or missing.
    """
    store = sorilab.open(project)
    notice(*store.notices)
    with terminal_progress("Checking") as progress:
        if repair_from:
            notice(f"Restored {counted(sorilab.repair(store, repair_from, progress=progress), 'file')}.")
        problems = sorilab.check(store, progress=progress)
    verdict = f"Found {counted(len(problems), 'problem')}." if problems else "The project is whole."
    return report({"recovered": store.notices, "problems": problems}, verdict, problems, as_json)


@app.command
def merge(project: ProjectPath, other: Path, /, *, as_json: AsJson = False) -> int:
    """Add to a project what another copy, a pack or a kit has and it lacks.

    Args:
        other: The project to take from, which stays as it is.
    """
    with opened(project) as store:
        with terminal_progress("Merging") as progress:
            copied = sorilab.merge(store, other, progress=progress)
        for ours, theirs in copied.namesakes:
            if confirmed(f"Both have a subject called {ours.name}. Are they one person?"):
                sorilab.unite_subjects(store, ours, theirs)
            else:
                command = f"sorilab subjects unite PROJECT {ours.key[:SHORT_ID]} {theirs.key[:SHORT_ID]}"
                notice(f"Two subjects are called {ours.name}. If they are one person, run: {command}")
    return report_outcome(copied, as_json)


@app.command
def backup(project: ProjectPath, folder: Path, /, *, as_json: AsJson = False) -> int:
    """Copy what is new to another folder, and verify it. The folder opens as a project.

    Args:
        folder: A new folder, or an earlier backup of this project.
    """
    with opened(project) as store, terminal_progress("Backing up") as progress:
        copied = sorilab.backup(store, folder, progress=progress)
    return report_outcome(copied, as_json)


@app.command
def pack(
    project: ProjectPath,
    file: Path,
    /,
    *,
    recording: OnlyRecordings = None,
    subject: OnlySubjects = None,
) -> None:
    """Write the project, or some recordings with their labels, as one .h5 file that opens and merges.

    Args:
        file: The new file.
    """
    with opened(project) as store, terminal_progress("Packing") as progress:
        path = sorilab.pack(
            store, file, recordings=chosen_recordings(store, recording, subject), progress=progress
        )
    print(f"Wrote {path} ({size(path.stat().st_size)}).")
