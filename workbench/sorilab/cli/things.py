"""The commands that act on a thing of any kind: its provenance, the trash and erasing."""

from collections.abc import Iterable

import sorilab
from sorilab.cli.app import AsJson, ProjectPath, Switch, app
from sorilab.cli.output import confirmed, opened, print_json, print_rows, print_table
from sorilab.corpus.lookup import SHORT_ID, anything_named
from sorilab.corpus.provenance import census, noun
from sorilab.corpus.removal import still_in_use
from sorilab.wording import counted
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.base import Record


@app.command
def provenance(project: ProjectPath, thing: str, /, *, as_json: AsJson = False) -> None:
    """Show what a recording, model, result or test was made from, and what was made from it.

    Args:
        thing: Its name or id.
    """
    with opened(project) as store:
        found = sorilab.provenance(store, sorilab.find(store, thing))
    groups = {"made_from": _rows(found.made_from), "made_into": _rows(found.made_into)}
    if as_json:
        print_json(groups | {"withdrawn": found.withdrawn})
        return
    for (title, rows), records in zip(groups.items(), (found.made_from, found.made_into), strict=True):
        print(f"{title.replace('_', ' ').capitalize()}: {census(records) or 'nothing'}.")
        print_table([row | {"id": row["id"][:SHORT_ID]} for row in rows])
    if found.withdrawn:
        print(f"{counted(found.withdrawn, 'source')} of it has since been withdrawn.")


@app.command
def delete(project: ProjectPath, things: list[str], /) -> None:
    """Move things to the trash, and say what depends on them.

    Args:
        things: Their names or ids. A subject takes their recordings along.
    """
    with opened(project) as store:
        print(sorilab.delete(store, [sorilab.find(store, thing) for thing in things]))


@app.command
def restore(project: ProjectPath, things: list[str], /) -> None:
    """Bring things back from the trash.

    Args:
        things: Their names or ids.
    """
    with opened(project) as store:
        sorilab.restore(store, _in_trash(store, things))


@app.command
def trash(project: ProjectPath, /, *, as_json: AsJson = False) -> None:
    """List the trash."""
    with opened(project) as store:
        rows = _rows(sorilab.list_trash(store))
    print_rows(rows, as_json, "The trash is empty.")


@app.command
def erase(project: ProjectPath, /, *things: str, all: Switch = False, yes: Switch = False) -> None:
    """Erase things in the trash for good, here and in every copy or backup that later meets this project.

    Args:
        things: Their names or ids.
        all: Everything in the trash.
        yes: Do not ask where that would also erase recordings or stimuli that are still in use.
    """
    if bool(things) == all:
        raise SorilabError("Name the things in the trash to erase, or give --all.")
    with opened(project) as store:
        chosen = sorilab.list_trash(store) if all else _in_trash(store, things)
        if not chosen:
            raise SorilabError("The trash is empty already.")
        if not yes and (in_use := still_in_use(store, chosen)):
            question = f"That would also erase {census(in_use)}, still in use."
            if not confirmed(f"{question} Go on?"):
                raise SorilabError(f"{question} Nothing was erased. Add --yes to erase.")
        print(sorilab.erase(store, chosen, "The trash was emptied.").summary())


def _in_trash(project: Project, names: Iterable[str]) -> list[Record]:
    held = sorilab.list_trash(project)
    return [anything_named(held, name, "The trash has nothing") for name in names]


def _rows(records: list[Record]) -> list[dict[str, str]]:
    return [{"kind": noun(record.KIND), "name": record.title, "id": record.id} for record in records]
