"""The commands that bring recordings in, list them and take them out."""

from pathlib import Path

import sorilab
from sorilab.cli.app import AsJson, ProjectPath, app
from sorilab.cli.output import notice, opened, print_json, print_table, terminal_progress
from sorilab.corpus.channels import DEFAULT_CARRIER_HZ, channel_numbers
from sorilab.corpus.listing import Listable
from sorilab.corpus.lookup import SHORT_ID
from sorilab_projects.records.recordings import SoundKind, Split

# What a terminal has no room for. The JSON has it all.
WIDE_COLUMNS = ("text", "samples")


@app.command(name="import")
def import_sounds(
    project: ProjectPath,
    paths: list[Path],
    /,
    *,
    kind: SoundKind = "speech",
    split: Split | None = None,
    subject: str | None = None,
    table: Path | None = None,
    ultrasonic: str = "",
    carrier_hz: float = DEFAULT_CARRIER_HZ,
    channel_suffixes: str = "",
    as_json: AsJson = False,
) -> int:
    """Import sound files and folders.

    A bad file is named and does not stop the others, but the exit code is then 1.

    Args:
        paths: Sound files, or folders to search at any depth.
        kind: What they hold.
        split: Fix the side of training that they belong to.
        subject: Who speaks in all of them. By default a table beside the audio says, or each file's folder.
        table: A CSV, TSV or xlsx table with a column `file`, and any of `speaker`, `sex`, `text`, `split`.
        ultrasonic: The channels that are ultrasonic receivers, such as 2,3,4,5.
        carrier_hz: The frequency of their carrier.
        channel_suffixes: Where each channel is a file of its own, how their stems end, such as _mic,_u1,_u2.
    """
    with opened(project) as store, terminal_progress("Importing") as progress:
        imported = sorilab.import_sounds(
            store,
            paths,
            kind=kind,
            split=split,
            subject=subject,
            table=table,
            ultrasonic=channel_numbers(ultrasonic),
            carrier_hz=carrier_hz,
            channel_suffixes=channel_suffixes.replace(",", " ").split(),
            progress=progress,
        )
    for message in imported.duplicates + imported.problems:
        notice(message)
    if as_json:
        names = [recording.name for recording in imported.recordings]
        print_json({"imported": names, "duplicates": imported.duplicates, "problems": imported.problems})
    else:
        print(imported.summary().partition("\n")[0].replace(":", "."))
    return 1 if imported.problems else 0


@app.command(name="list")
def list_records(project: ProjectPath, what: Listable = "recordings", /, *, as_json: AsJson = False) -> None:
    """List a project's recordings, subjects, models or tests."""
    with opened(project) as store:
        rows = sorilab.list_records(store, what)
    if as_json:
        print_json(rows)
    elif rows:
        shown = [
            column for column in rows[0] if column not in WIDE_COLUMNS and any(row[column] for row in rows)
        ]
        print_table(
            [{column: row[column] for column in shown} | {"id": str(row["id"])[:SHORT_ID]} for row in rows]
        )
    else:
        print(f"The project has no {what} yet.")
