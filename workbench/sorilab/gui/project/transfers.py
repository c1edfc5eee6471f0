"""Asking what to import, export, merge, back up or pack, and starting the job."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol

from pydantic import Field
from PySide6.QtWidgets import QWidget

import sorilab
from sorilab.corpus.channels import DEFAULT_CARRIER_HZ, channel_numbers
from sorilab.corpus.copies import Copied, last_backup
from sorilab.gui.widgets.buttons import Button, shortcut
from sorilab.gui.widgets.dialogs import choose_file, choose_files, choose_folder, choose_new_path, file_filter
from sorilab.gui.widgets.form_dialog import FormDialog, Question
from sorilab.gui.workspace import Workspace
from sorilab.wording import counted
from sorilab_projects.records.base import Frozen
from sorilab_projects.records.recordings import SoundKind, Split
from sorilab_projects.records.subjects import Subject

if TYPE_CHECKING:
    from pydantic.config import JsonDict

ADVANCED: "JsonDict" = {"advanced": True}


class Outcome(Protocol):
    problems: list[str]

    def summary(self) -> str: ...


class ImportOptions(Frozen):
    kind: SoundKind = Field("speech", title="They hold")
    split: Split | None = Field(None, title="Split", description="Without one, training splits by speaker.")
    subject: str = Field("", title="One subject for all", json_schema_extra=ADVANCED)
    ultrasonic: str = Field(
        "", title="Ultrasonic channels", description="Such as 2-5.", json_schema_extra=ADVANCED
    )
    carrier_hz: float = Field(DEFAULT_CARRIER_HZ, gt=0, json_schema_extra=ADVANCED)
    channel_suffixes: tuple[str, ...] = Field(
        (),
        title="A file for each channel",
        description="How their names end, in channel order, such as _mic, _u1, _u2.",
        json_schema_extra=ADVANCED,
    )


class ExportOptions(Frozen):
    format: Literal["wav", "flac", "kaldi"] = "wav"
    labels: Literal["textgrid", "elan", "audacity", "rttm", "csv"] | None = None
    channels: str = Field("", description="Such as 1 or 2-5. Empty keeps all.")
    rate_hz: int | None = Field(None, description="Empty keeps the samples unchanged.")
    for_publication: bool = Field(False, description="Keeps only subjects who granted publishing.")


class Transfers:
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        self._parent = parent
        self._workspace = workspace
        self._project = workspace.project

    def import_buttons(self, *, keys: bool) -> list[Button]:
        return [
            Button("Import files…", self._import_files, key="Ctrl+Shift+I" * keys, icon="file-music-outline"),
            Button(
                "Import a folder…",
                self._import_folder,
                key="Ctrl+I" * keys,
                icon="folder-plus-outline",
                primary=True,
            ),
        ]

    def selection_buttons(self, chosen: Callable[[], Sequence[str]]) -> list[Button]:
        return [
            Button("Export…", lambda: self._ask_to_export(chosen()), icon="export-variant"),
            Button("Pack…", lambda: self._pack(chosen()), tip="Write them with their labels as one .h5 file"),
        ]

    def more_button(self) -> Button:
        button = Button("Whole project", icon="database-outline")
        menu = button.add_menu()
        slots: dict[str, Callable[[], object]] = {
            "Back up": self._back_up_again,
            "Back up to another folder…": self._back_up_elsewhere,
            "Merge a project or kit…": lambda: self._merge(
                choose_folder(self._parent, "Merge a project or kit")
            ),
            "Merge a pack…": lambda: self._merge(choose_file(self._parent, "Merge a pack", "Packs (*.h5)")),
            "Pack as one file…": partial(self._pack, None),
            "Export all recordings…": partial(self._ask_to_export, None),
            "Check every file": self._check,
            "Repair from a backup…": self._repair,
        }
        for caption, slot in slots.items():
            shortcut(menu, "", caption, slot)
        return button

    def ask_to_import(self, paths: Sequence[Path]) -> None:
        def start(options: ImportOptions) -> None:
            settings: dict[str, Any] = vars(options) | {"ultrasonic": channel_numbers(options.ultrasonic)}
            self._workspace.run(
                "Importing", partial(sorilab.import_sounds, self._project, paths, **settings), self._tell
            )

        if paths:
            what = str(paths[0]) if len(paths) == 1 else counted(len(paths), "item")
            text = (
                f"{what}\n\nEach folder names the speaker, or the kind of noise, of the files in it. "
                "A table beside the audio can give speakers, sexes, texts and splits."
            )
            noisy = any("noise" in part.lower() for part in paths[0].parts[-3:])
            FormDialog(
                self._parent,
                "Import",
                text,
                "Import",
                ImportOptions(kind="noise" if noisy else "speech"),
                start,
            )

    def _import_files(self) -> None:
        from sorilab.exchange.sound_files import SOUND_SUFFIXES

        self.ask_to_import(
            choose_files(self._parent, "Import sound files", file_filter("Sound", SOUND_SUFFIXES))
        )

    def _import_folder(self) -> None:
        if folder := choose_folder(self._parent, "Import a folder of sound files"):
            self.ask_to_import([folder])

    def _ask_to_export(self, recordings: Sequence[str] | None) -> None:
        def start(options: ExportOptions) -> None:
            settings: dict[str, Any] = vars(options) | {
                "channels": channel_numbers(options.channels),
                "recordings": recordings,
            }
            if folder := choose_folder(self._parent, "Export to a folder"):
                self._workspace.run(
                    "Exporting", partial(sorilab.export_sounds, self._project, folder, **settings), self._tell
                )

        what = "All recordings" if recordings is None else counted(len(recordings), "recording")
        FormDialog(
            self._parent,
            "Export",
            f"{what}, with a table that describes them.",
            "Export…",
            ExportOptions(),
            start,
        )

    def _pack(self, recordings: Sequence[str] | None) -> None:
        if path := choose_new_path(self._parent, "Pack as one file", self._project.name, ".h5"):
            work = partial(sorilab.pack, self._project, path, recordings=recordings)
            self._workspace.run("Packing", work, lambda written: self._workspace.notify(f"Wrote {written}."))

    def _back_up_again(self) -> None:
        last = last_backup(self._project)
        if last and sorilab.Project.exists(Path(last.destination)):
            self._back_up(Path(last.destination))
        else:
            self._back_up_elsewhere()

    def _back_up_elsewhere(self) -> None:
        if folder := choose_folder(self._parent, "Back up to an empty folder, or to an earlier backup"):
            self._back_up(folder)

    def _back_up(self, folder: Path) -> None:
        self._workspace.run("Backing up", partial(sorilab.backup, self._project, folder), self._tell)

    def _merge(self, other: Path | None) -> None:
        def done(copied: Copied) -> None:
            self._tell(copied)
            self._ask_about(copied.namesakes)

        if other:
            self._workspace.run("Merging", partial(sorilab.merge, self._project, other), done)

    def _ask_about(self, namesakes: list[tuple[Subject, Subject]]) -> None:
        if not namesakes:
            return
        unite = partial(sorilab.unite_subjects, self._project, *namesakes[0])
        question = Question(
            self._parent,
            "One person?",
            f"Both projects have a subject called {namesakes[0][0].name}. Are they the same person?",
            "The same person",
            lambda: self._workspace.run("Uniting subjects", unite),
            grave=True,
            cancel="Two people",
        )
        question.finished.connect(lambda _: self._ask_about(namesakes[1:]))

    def _check(self) -> None:
        def done(problems: list[str]) -> None:
            verdict = "\n".join(problems) or "Every checksum and reference holds: the project is whole."
            self._workspace.notify(verdict, "error" if problems else "info")

        self._workspace.run("Checking", partial(sorilab.check, self._project), done)

    def _repair(self) -> None:
        if folder := choose_folder(self._parent, "Repair from a backup of this project"):
            work = partial(sorilab.repair, self._project, folder)
            self._workspace.run(
                "Repairing", work, lambda count: self._workspace.notify(f"Restored {counted(count, 'file')}.")
            )

    def _tell(self, outcome: Outcome) -> None:
        self._workspace.notify(outcome.summary(), "warning" if outcome.problems else "info")
