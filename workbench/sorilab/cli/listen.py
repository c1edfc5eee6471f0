"""`sorilab listen new|mixtures|run|kit|merge|listeners|withdraw`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import sorilab
from sorilab.cli.app import AsJson, ProjectPath, Switch, listen
from sorilab.cli.display import require_display
from sorilab.cli.output import notice, opened, print_json, print_rows, terminal_progress
from sorilab.wording import counted
from sorilab_projects.records.listening import Design

Choices = Annotated[Design | None, Parameter(name="*", consume_multiple=True)]


@listen.command
def new(
    project: ProjectPath,
    name: str,
    *,
    design: Choices = None,
    wording: Path | None = None,
    replace: Switch = False,
    dry_run: Switch = False,
    as_json: AsJson = False,
) -> None:
    """Build a blind listening test.

    Args:
        name: The test's name, which no listener sees.
        wording: A TOML file that changes the consent text, instructions or scales.
        replace: Make it the next version of the test of this name, unless that is locked.
        dry_run: Only say how long a sitting would be and what the test could detect.
    """
    from sorilab.listening.outline import outline_test
    from sorilab.listening.size import size_of
    from sorilab.listening.wording import read_wording

    design = design or Design()
    texts = read_wording(wording, design) if wording else None
    with opened(project) as store, terminal_progress("Building") as progress:
        outline = outline_test(store, design, texts)
        test = outline.test
        if not dry_run:
            test = sorilab.new_test(store, name, design, wording=texts, replace=replace, progress=progress)
    notice(*outline.notes)
    size = size_of(test)
    if as_json:
        fields = test.model_dump(include={"method", "blocks", "rate_hz", "level_dbov"})
        names = {
            "systems": [one.name for one in test.systems],
            "sentences": [one.name for one in test.sentences],
        }
        sizes = {"trials": size.trials, "sitting_s": size.sitting_s, "detectable": size.detectable}
        print_json(
            {"name": name, "id": None if dry_run else test.key}
            | fields
            | names
            | sizes
            | {"notes": outline.notes}
        )
    else:
        systems = ", ".join(system.name for system in test.systems)
        print(f"{name}: {systems} on {counted(len(test.sentences), 'sentence')}.\n{size.summary}")


@listen.command
def mixtures(project: ProjectPath, folder: Path, *, design: Choices = None) -> None:
    """Write a design's noisy speech, for an outside system to process.

    Args:
        folder: Where the files go. Keep their names, and build the test with the same noises and seed.
    """
    with opened(project) as store, terminal_progress("Mixing") as progress:
        paths = sorilab.export_mixtures(store, folder, design, progress=progress)
    print(f"Wrote {counted(len(paths), 'file')} to {folder}.")


@listen.command
def run(project: ProjectPath, name: str = "", *, pilot: Switch = False, device: str | None = None) -> int:
    """Open the full-screen mode in which listeners sit a test or a kit. Ctrl+Shift+Q leaves it.

    Args:
        name: The test, where the project has several.
        pilot: Make a trial run, whose votes do not count.
        device: The output's name, or a part of it. By default, the one chosen on the Listen screen.
    """
    from sorilab.listening.booklet import open_booklet

    with opened(project) as store:
        booklet = open_booklet(store, name)
        require_display()
        from sorilab.gui.listen.standalone import run_listener_mode

        return run_listener_mode(booklet, pilot=pilot, device=device)


@listen.command
def kit(
    project: ProjectPath, name: str, folder: Path, *, listeners: int = 5, as_json: AsJson = False
) -> None:
    """Write a blind share of a test for another computer. This locks the test.

    Args:
        name: The test.
        folder: A new folder for the kit.
        listeners: How many will sit it there.
    """
    with opened(project) as store, terminal_progress("Writing the kit") as progress:
        written = sorilab.write_kit(store, name, folder, listeners, progress=progress)
    if as_json:
        print_json({"kit": written.name, "folder": folder, "listeners": len(written.slots)})
    else:
        print(f"Wrote kit {written.name} for {counted(listeners, 'listener')} to {folder}.")
        print("Sit it with `sorilab listen run`, and bring it back with `sorilab listen merge`.")


@listen.command
def merge(
    project: ProjectPath, *kits: Annotated[Path, Parameter(required=True)], as_json: AsJson = False
) -> None:
    """Bring the votes of kits back. Nothing is counted twice.

    Args:
        kits: The kits' folders.
    """

    returned = []
    with opened(project) as store:
        for folder in kits:
            returned.append(sorilab.merge_kit(store, folder))
            if not as_json:
                print(returned[-1].summary())
    if as_json:
        print_json(returned)


@listen.command
def listeners(project: ProjectPath, name: str = "", *, as_json: AsJson = False) -> None:
    """List who has sat a test, and how far they got.

    Args:
        name: The test, where the project has several.
    """
    with opened(project) as store:
        rows = [listener._asdict() for listener in sorilab.list_listeners(store, name)]
    print_rows(rows, as_json, "Nobody has sat it yet.")


@listen.command
def withdraw(project: ProjectPath, name: str, code: str) -> None:
    """Erase a listener's votes for good. No merge brings them back.

    Args:
        name: The test or kit.
        code: The listener's code.
    """
    with opened(project) as store:
        sorilab.withdraw_listener(store, name, code)
    print(f"Erased the votes of {code}.")
