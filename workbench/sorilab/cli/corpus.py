"""The commands that bring recordings in, list them and take them out."""

from pathlib import Path
from typing import Any, Literal

import sorilab
from sorilab.cli.app import AsJson, OnlyRecordings, OnlySubjects, ProjectPath, Switch, app, given
from sorilab.cli.output import (
    notice,
    opened,
    print_json,
    print_table,
    report,
    report_outcome,
    terminal_progress,
)
from sorilab.corpus.channels import DEFAULT_CARRIER_HZ, channel_numbers
from sorilab.corpus.listing import Listable
from sorilab.corpus.lookup import SHORT_ID, chosen_recordings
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
    notice(*imported.duplicates)
    names = [recording.name for recording in imported.recordings]
    as_data = {"imported": names, "duplicates": imported.duplicates, "problems": imported.problems}
    return report(as_data, imported.summary(), imported.problems, as_json)


@app.command(name="list")
def list_records(project: ProjectPath, what: Listable = "recordings", /, *, as_json: AsJson = False) -> None:
    """List a project's recordings, subjects, models, results or tests."""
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


@app.command
def export(
    project: ProjectPath,
    folder: Path,
    /,
    *,
    recording: OnlyRecordings = None,
    subject: OnlySubjects = None,
    format: Literal["wav", "flac", "kaldi"] = "wav",
    channels: str = "",
    rate_hz: int | None = None,
    labels: str | None = None,
    for_publication: Switch = False,
    as_json: AsJson = False,
) -> int:
    """Write each recording as NAME.wav with its samples unchanged, and a table that describes them.

    Args:
        folder: Where to write. A file that is there with other sound is never replaced.
        format: kaldi is a data folder of speech, with the first microphone as 16-bit WAV.
        channels: Which to keep, such as 1 or 2-5.
        rate_hz: Resample to this rate.
        labels: Also write the labels in this format, such as textgrid or csv.
        for_publication: Keep only subjects who granted publishing.
    """
    with opened(project) as store, terminal_progress("Exporting") as progress:
        exported = sorilab.export_sounds(
            store,
            folder,
            recordings=chosen_recordings(store, recording, subject),
            format=format,
            channels=channel_numbers(channels),
            rate_hz=rate_hz,
            labels=labels,
            for_publication=for_publication,
            progress=progress,
        )
    return report_outcome(exported, as_json)


@app.command
def edit(
    project: ProjectPath,
    recordings: list[str],
    /,
    *,
    name: str | None = None,
    kind: SoundKind | None = None,
    subject: str | None = None,
    category: str | None = None,
    text: str | None = None,
    split: Split | Literal["none"] | None = None,
    ultrasonic: str | None = None,
    carrier_hz: float = DEFAULT_CARRIER_HZ,
) -> None:
    """Correct what the project says about recordings. Their samples never change.

    Args:
        recordings: Their names or ids.
        subject: Who speaks. A subject who is new is added.
        category: The kind of noise.
        ultrasonic: The channels that are ultrasonic receivers, such as 2-5.
    """
    fields: dict[str, Any] = given(name=name, kind=kind, category=category, text=text, split=split)
    if split == "none":
        fields["split"] = None
    numbers = None if ultrasonic is None else channel_numbers(ultrasonic)
    with opened(project) as store:
        sorilab.edit_recordings(
            store, recordings, subject=subject, ultrasonic=numbers, carrier_hz=carrier_hz, **fields
        )
