"""The commands about subjects."""

from cyclopts import App

import sorilab
from sorilab.cli.app import ProjectPath, Switch, app, given
from sorilab.cli.output import confirmed, opened
from sorilab_projects import SorilabError
from sorilab_projects.records.subjects import Answer, Sex

subjects = App(name="subjects", help="Edit, unite and withdraw subjects.")
app.command(subjects)


@subjects.command
def edit(
    project: ProjectPath,
    subject: str,
    /,
    *,
    name: str | None = None,
    sex: Sex | None = None,
    language: str | None = None,
    notes: str | None = None,
    training: Answer | None = None,
    listening: Answer | None = None,
    publishing: Answer | None = None,
) -> None:
    """Change a subject's details or consent.

    Args:
        subject: Their name or id.
        training: Consent to training models.
        listening: Consent to being played to listeners.
        publishing: Consent to publishing the recordings.
    """
    details = given(name=name, sex=sex, language=language, notes=notes)
    consent = given(training=training, listening=listening, publishing=publishing)
    with opened(project) as store:
        sorilab.edit_subject(store, subject, **details, **consent)


@subjects.command
def unite(project: ProjectPath, keep: str, other: str, /) -> None:
    """Declare two subjects one person. The first gets all the recordings, and the stricter consent."""
    with opened(project) as store:
        sorilab.unite_subjects(store, keep, other)


@subjects.command
def withdraw(project: ProjectPath, subject: str, /, *, yes: Switch = False) -> None:
    """List everything that holds a subject's data, then erase it for good.

    Args:
        subject: Their name or id. They may be in the trash.
        yes: Erase without asking.
    """
    with opened(project) as store:
        if not yes:
            print("A withdrawal would do this.")
            print(sorilab.withdraw_subject(store, subject, dry_run=True).summary())
            if not confirmed("It cannot be undone. Go on?"):
                raise SorilabError("Nothing was erased. Add --yes to erase.")
        print(sorilab.withdraw_subject(store, subject).summary())
