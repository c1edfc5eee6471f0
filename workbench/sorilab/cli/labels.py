"""`sorilab labels detect`, `learn`, `import`, `use` and `export`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from sorilab.cli.app import AsJson, ProjectPath, Switch, labels
from sorilab.cli.output import notice, opened, print_table, report, terminal_progress
from sorilab_projects import SorilabError

if TYPE_CHECKING:
    from sorilab.labelling.importing import Imported

Repeatable = Annotated[list[str] | None, Parameter(consume_multiple=False)]
NonSpeech = Annotated[
    Repeatable,
    Parameter(help="A label that means non-speech, in place of sil, pau and so on. May be repeated."),
]
Labeller = Annotated[str | None, Parameter(help="Who made the labels. By default your user name.")]


@labels.command
def detect(
    project: ProjectPath,
    *,
    recording: Repeatable = None,
    model: str | None = None,
    again: Switch = False,
    as_json: AsJson = False,
) -> int:
    """Pre-label speech and non-speech in the tier `speech`. A person's labels are never touched.

    Parameters
    ----------
    recording
        Only this recording. May be repeated.
    model
        A detector by its name. By default the last one learnt that helped, or else the built-in one.
    again
        Also redo the recordings that this detector has pre-labelled already.
    """
    from sorilab.labelling.prelabelling import detect_speech

    with opened(project) as found, terminal_progress("Detecting speech") as progress:
        detection = detect_speech(found, recording, model=model, again=again, progress=progress)
    return report(detection, detection.summary(), detection.problems, as_json)


@labels.command
def learn(project: ProjectPath, *, name: str | None = None, as_json: AsJson = False) -> None:
    """Teach the detector from the takes that people have finished. It is kept if it helps on left-out takes.

    Parameters
    ----------
    name
        What to call the taught detector.
    """
    from sorilab.labelling.learning import learn_detector

    with opened(project) as found, terminal_progress("Learning") as progress:
        lesson = learn_detector(found, name=name, progress=progress)
    for note in lesson.notes:
        notice(note)
    if not as_json:
        print_table(
            [
                {"take": take.name, "built-in %": 100 * take.error_before, "taught %": 100 * take.error_after}
                for take in lesson.takes
            ]
        )
    report(lesson, lesson.summary(), [], as_json)


@labels.command(name="import")
def import_(
    project: ProjectPath,
    *files: Path,
    recording: str | None = None,
    speech_tier: Repeatable = None,
    non_speech: NonSpeech = None,
    labeller: Labeller = None,
    as_json: AsJson = False,
) -> int:
    """Import TextGrid, ELAN, Audacity, HTK, ESPS, TIMIT, RTTM or CSV labels, by file or by folder.

    Parameters
    ----------
    files
        Label files or folders. Each goes to the recording that has its name.
    recording
        The recording that they all belong to, whatever their names.
    speech_tier
        Also make the speech tier from this tier: its labels are speech, its gaps non-speech. May be repeated.
    """
    from sorilab.labelling.importing import import_labels

    if not files:
        raise SorilabError("Name the label files, or their folder, after the project.")
    with opened(project) as found, terminal_progress("Importing labels") as progress:
        imported = import_labels(
            found,
            files,
            recording=recording,
            speech_tier=speech_tier,
            non_speech=non_speech,
            labeller=labeller,
            progress=progress,
        )
    return _report(imported, as_json)


@labels.command
def speech_tier(
    project: ProjectPath,
    *tiers: str,
    recording: Repeatable = None,
    non_speech: NonSpeech = None,
    labeller: Labeller = None,
    as_json: AsJson = False,
) -> int:
    """Make the speech tier from other tiers: their labels are speech, their gaps non-speech.

    Parameters
    ----------
    tiers
        The names of the tiers, such as words.
    recording
        Only this recording. May be repeated. By default all that have such a tier.
    """
    from sorilab.labelling.importing import make_speech_tier

    if not tiers:
        raise SorilabError("Name the tier to make the speech tier from, after the project.")
    with opened(project) as found, terminal_progress("Making speech tiers") as progress:
        made = make_speech_tier(
            found, recording, tiers, non_speech=non_speech, labeller=labeller, progress=progress
        )
    return _report(made, as_json)


@labels.command
def export(
    project: ProjectPath,
    folder: Path,
    *,
    format: str = "textgrid",
    recording: Repeatable = None,
    tier: Repeatable = None,
    as_json: AsJson = False,
) -> None:
    """Write each recording's labels to a file of its name.

    Parameters
    ----------
    folder
        Where to write. A different file of the same name is kept, ending in .bak.
    format
        textgrid, elan, audacity, rttm, csv, or frames for a NumPy array of 10 ms frames.
    recording
        Only this recording. May be repeated.
    tier
        Only this tier. May be repeated.
    """
    from sorilab.labelling.exporting import export_labels

    with opened(project) as found, terminal_progress("Exporting labels") as progress:
        exported = export_labels(
            found, folder, format=format, recordings=recording, tiers=tier, progress=progress
        )
    for note in exported.notes:
        notice(note)
    report(exported, exported.summary(), [], as_json)


def _report(imported: "Imported", as_json: bool) -> int:
    for note in imported.notes:
        notice(note)
    return report(imported, imported.summary(), imported.problems, as_json)
