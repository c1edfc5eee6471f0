"""The commands about labels."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import sorilab
from sorilab.cli.app import AsJson, OnlyRecordings, ProjectPath, Repeatable, Switch, labels
from sorilab.cli.output import notice, opened, print_json, print_table, report_outcome, terminal_progress

NonSpeech = Annotated[
    Repeatable,
    Parameter(help="A label that means non-speech, in place of sil, pau and so on. May be repeated."),
]
Labeller = Annotated[str | None, Parameter(help="Who made the labels. By default your user name.")]


@labels.command
def detect(
    project: ProjectPath,
    /,
    *,
    recording: OnlyRecordings = None,
    model: str | None = None,
    again: Switch = False,
    as_json: AsJson = False,
) -> int:
    """Detect speech, and store it as pre-labels in the tier `speech`. A person's labels are never touched.

    Args:
        model: A detector by its name. By default the last one learnt that helped, or else the built-in one.
        again: Also redo the recordings that this detector has pre-labelled already.
    """
    with opened(project) as store, terminal_progress("Detecting speech") as progress:
        detection = sorilab.detect_speech(store, recording, model=model, again=again, progress=progress)
    return report_outcome(detection, as_json)


@labels.command
def learn(project: ProjectPath, /, *, name: str | None = None, as_json: AsJson = False) -> int:
    """Teach the detector from the takes that people have finished. It is kept if it helps on left-out takes.

    Args:
        name: What to call the taught detector.
    """
    with opened(project) as store, terminal_progress("Learning") as progress:
        lesson = sorilab.learn_detector(store, name=name, progress=progress)
    if not as_json:
        print_table(
            [
                {"take": take.name, "built-in %": 100 * take.error_before, "taught %": 100 * take.error_after}
                for take in lesson.takes
            ]
        )
    return report_outcome(lesson, as_json)


@labels.command(name="import")
def import_labels(
    project: ProjectPath,
    files: list[Path],
    /,
    *,
    recording: str | None = None,
    speech_tier: Repeatable = None,
    non_speech: NonSpeech = None,
    labeller: Labeller = None,
    as_json: AsJson = False,
) -> int:
    """Import TextGrid, ELAN, Audacity, HTK, ESPS, TIMIT, RTTM or CSV labels, by file or by folder.

    Args:
        files: Label files or folders. Each goes to the recording that has its name.
        recording: The recording that they all belong to, whatever their names.
        speech_tier: Also make the speech tier from this tier, as `labels speech-tier` does. May be repeated.
    """
    with opened(project) as store, terminal_progress("Importing labels") as progress:
        imported = sorilab.import_labels(
            store,
            files,
            recording=recording,
            speech_tier=speech_tier,
            non_speech=non_speech,
            labeller=labeller,
            progress=progress,
        )
    return report_outcome(imported, as_json)


@labels.command
def speech_tier(
    project: ProjectPath,
    tiers: list[str],
    /,
    *,
    recording: OnlyRecordings = None,
    non_speech: NonSpeech = None,
    labeller: Labeller = None,
    as_json: AsJson = False,
) -> int:
    """Make the speech tier from other tiers: their labels are speech, their gaps non-speech.

    Args:
        tiers: The names of the tiers, such as words.
    """
    with opened(project) as store, terminal_progress("Making speech tiers") as progress:
        made = sorilab.make_speech_tier(
            store, recording, tiers, non_speech=non_speech, labeller=labeller, progress=progress
        )
    return report_outcome(made, as_json)


@labels.command
def export(
    project: ProjectPath,
    folder: Path,
    /,
    *,
    format: str = "textgrid",
    recording: OnlyRecordings = None,
    tier: Repeatable = None,
    as_json: AsJson = False,
) -> int:
    """Write each recording's labels to a file of its name.

    Args:
        folder: Where to write. A different file of the same name is kept, ending in .bak.
        format: textgrid, elan, audacity, rttm, csv, or frames for a NumPy array of 10 ms frames.
        tier: Only this tier. May be repeated.
    """
    with opened(project) as store, terminal_progress("Exporting labels") as progress:
        exported = sorilab.export_labels(
            store, folder, format=format, recordings=recording, tiers=tier, progress=progress
        )
    return report_outcome(exported, as_json)


@labels.command
def double(
    project: ProjectPath, /, *, share: float, from_prelabels: bool = True, as_json: AsJson = False
) -> None:
    """Choose the share of takes that a second person labels blind, in the window.

    Args:
        share: From 0 to 1, such as 0.1.
        from_prelabels: Whether the second labeller starts from the pre-labels, or from nothing.
    """
    with opened(project) as store:
        chosen = sorilab.plan_double_labelling(store, share, from_prelabels=from_prelabels)
    names = sorted(recording.name for recording in chosen)
    if as_json:
        print_json(names)
    else:
        print(f"Takes to label twice: {len(names)}", *names, sep="\n")


@labels.command
def agreement(project: ProjectPath, /, *, takes: Switch = False, as_json: AsJson = False) -> None:
    """Compare two labellers on the takes that both accepted: frames, Cohen's kappa, onsets and offsets.

    Args:
        takes: Also list each take. JSON always does.
    """
    with opened(project) as store, terminal_progress("Comparing labels") as progress:
        pairs = sorilab.label_agreement(store, progress=progress)
    if as_json:
        print_json([pair.row() | {"notes": pair.notes, "by_take": pair.take_rows()} for pair in pairs])
    elif not pairs:
        notice("No take has been accepted by two labellers yet. `sorilab labels double` chooses some.")
    else:
        for pair in pairs:
            print(pair.summary())
            if takes:
                print_table(pair.take_rows())
