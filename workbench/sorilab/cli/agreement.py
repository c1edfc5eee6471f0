"""Commands for labelling twice: choosing the share, and measuring how well two labellers agree."""

from sorilab.cli.app import AsJson, ProjectPath, labels
from sorilab.cli.output import notice, opened, print_json, print_table, terminal_progress


@labels.command(name="double")
def double(path: ProjectPath, /, *, share: float, from_prelabels: bool = True, json: AsJson = False) -> None:
    """Choose the share of takes that a second person labels blind, in the window.

    Args:
        share: From 0 to 1, such as 0.1.
        from_prelabels: Whether the second labeller starts from the automatic labels, or from nothing.
    """
    from sorilab.labelling.opinions import plan_double_labelling

    with opened(path) as project:
        chosen = plan_double_labelling(project, share, from_prelabels=from_prelabels)
    names = sorted(recording.name for recording in chosen)
    if json:
        print_json(names)
    else:
        print(f"Takes to label twice: {len(names)}", *names, sep="\n")


@labels.command(name="agreement")
def agreement(path: ProjectPath, /, *, takes: bool = False, json: AsJson = False) -> None:
    """Compare two labellers on the takes that both accepted: frames, Cohen's kappa, onsets and offsets.

    Args:
        takes: Also list each take. JSON always does.
    """
    from sorilab.labelling.comparison import label_agreement

    with opened(path) as project, terminal_progress("Comparing labels") as progress:
        pairs = label_agreement(project, progress=progress)
    if json:
        print_json([pair.row() | {"notes": pair.notes, "by_take": pair.take_rows()} for pair in pairs])
    elif not pairs:
        notice("No take has been accepted by two labellers yet. `sorilab labels double` chooses some.")
    else:
        for pair in pairs:
            print(pair.summary())
            if takes:
                print_table(pair.take_rows())
