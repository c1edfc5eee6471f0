"""What commands print: results on stdout; notices and progress on stderr."""

import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from pydantic_core import to_json

from sorilab.progress import SILENT, Point, Progress, Step
from sorilab_projects import Project


def notice(*messages: str) -> None:
    for message in messages:
        print(message, file=sys.stderr)


def confirmed(question: str) -> bool:
    """Asks on a terminal. Anywhere else the answer is no."""
    if not sys.stdin.isatty():
        return False
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def print_json(value: object) -> None:
    """Plain values, dataclasses and pydantic models. NaN and infinity, which JSON lacks, become null."""
    print(to_json(value, indent=2, inf_nan_mode="null", ensure_ascii=True).decode())


class Outcome(Protocol):
    """What a verb returns. It may also have `notes` and `problems`."""

    def summary(self) -> str: ...


def report_outcome(outcome: Outcome, as_json: bool) -> int:
    notice(*getattr(outcome, "notes", ()))
    return report(outcome, outcome.summary(), getattr(outcome, "problems", ()), as_json)


def report(value: object, summary: str, problems: Sequence[str], as_json: bool) -> int:
    """Prints the outcome of work that may have failed in part, and returns the exit code.

    `summary` ends with the problems, a line each; those go to stderr.
    """
    if as_json:
        print_json(value)
    else:
        print(summary.removesuffix("\n".join(["", *problems])))
    notice(*problems)
    return 1 if problems else 0


def print_rows(rows: Sequence[Mapping[str, object]], as_json: bool, none: str = "") -> None:
    """A list as JSON or as a table. `none` stands in for an empty table."""
    if as_json:
        print_json(rows)
    elif rows:
        print_table(rows)
    else:
        print(none)


def print_table(rows: Sequence[Mapping[str, object]], right: Collection[str] = ()) -> None:
    """Columns headed by the keys of the first row, never cut. Numbers and the columns `right` align right."""
    if rows:
        columns = [_aligned(title, [row[title] for row in rows], title in right) for title in rows[0]]
        print("\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True)))


def _aligned(title: str, values: list[object], right: bool) -> list[str]:
    """A Korean syllable is two letters wide on a terminal."""
    cells = [title, *map(_cell, values)]
    measure: Callable[[str], int] = len
    if not all(map(str.isascii, cells)):
        from rich.cells import cell_len

        measure = cell_len
    width = max(map(measure, cells))
    pad = str.rjust if right or not {int, float}.isdisjoint(map(type, values)) else str.ljust
    return [pad(cell, width + len(cell) - measure(cell)) for cell in cells]


def _cell(value: object) -> str:
    if isinstance(value, str):
        return " ".join(value.split())
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.3g}" if 0 < abs(value) < 0.01 else f"{value:.2f}"
    if isinstance(value, list | tuple):
        return ", ".join(map(_cell, value))
    return _cell(str(value))


@contextmanager
def opened(path: Path) -> Iterator[Project]:
    """The project, after telling the user what had to be recovered."""
    with Project.open(path) as project:
        notice(*project.notices)
        yield project
        notice(*project.damaged())


@contextmanager
def terminal_progress(title: str) -> Iterator[Progress]:
    """A bar with the time left, where stderr is a terminal."""
    if not sys.stderr.isatty():
        yield SILENT
        return
    from rich import console, progress

    text = progress.TextColumn("{task.description}", markup=False)
    columns = (text, progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeRemainingColumn())
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task(title, total=1)

        def show(update: Step | Point) -> None:
            if isinstance(update, Step):
                bar.update(task, completed=update.fraction, description=update.message or title)

        yield Progress(show)
