"""The Label screen's jobs: pre-labelling, learning from corrections, and other tools' files."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtWidgets import QWidget

from sorilab.gui.label.editor import Editor
from sorilab.gui.widgets.buttons import Button
from sorilab.gui.widgets.dialogs import choose_files, choose_folder, file_filter
from sorilab.labelling.review import Entry
from sorilab_projects.records.recordings import Recording

if TYPE_CHECKING:
    from sorilab.labelling.importing import Imported
    from sorilab.labelling.learning import Lesson

T = TypeVar("T")

EXPORTS = {
    "textgrid": "Praat TextGrid…",
    "elan": "ELAN…",
    "audacity": "Audacity labels…",
    "rttm": "RTTM…",
    "csv": "CSV…",
    "frames": "Frame arrays (NumPy)…",
}


class Tools:
    """Each job first stores the open take's edits, so that it works on what the labeller sees.

    The verbs are imported when they are first used, which keeps them out of opening the screen.
    """

    def __init__(self, screen: QWidget, editor: Editor, labeller: Callable[[], str]) -> None:
        self._screen, self._editor, self._labeller = screen, editor, labeller
        self._workspace, self._project = editor.workspace, editor.workspace.project
        self._running: set[Button] = set()
        self._usable: dict[Button, bool] = {}
        self.prelabel = Button(
            "Detect speech",
            self._prelabel,
            key="Ctrl+P",
            icon="auto-fix",
            tip="Pre-label what no person has labelled",
        )
        self.learn = Button(
            "Learn",
            self._learn,
            icon="school-outline",
            tip="Teach the detector from the accepted takes, and see on left-out ones whether that helps",
        )
        self.imports, self.exports = Button("Import", icon="import"), Button("Export", icon="export")
        self.buttons = (self.prelabel, self.learn, self.imports, self.exports)
        menu = self.imports.add_menu()
        menu.addAction("Label files, matched by name…", lambda: self._import(self._choose_files()))
        menu.addAction("A folder of label files…", self._import_folder)
        menu.addAction(
            "Label files for this take…", lambda: self._import(self._choose_files(), self._recording)
        )
        menu.addSeparator()
        menu.addAction("Make the speech tier from another tier…", self._ask_for_speech_tier)
        menu = self.exports.add_menu()
        for name, caption in EXPORTS.items():
            menu.addAction(caption, partial(self._export, name))

    def offer(self, entries: Sequence[Entry], *, blind: bool) -> None:
        """A second labeller gets none of these: each writes or shows the labels that count."""
        self._usable = dict.fromkeys(self.buttons, bool(entries) and not blind)
        self._usable[self.learn] &= any(entry.status == "done" for entry in entries)
        self._enable()

    @property
    def _recording(self) -> Recording | None:
        return self._editor.take.recording if self._editor.take else None

    def _enable(self) -> None:
        for button, usable in self._usable.items():
            button.setEnabled(usable and button not in self._running)

    def _run(self, button: Button, title: str, work: Callable[..., T], show: Callable[[T], object]) -> None:
        def end(_: object) -> None:
            self._running.discard(button)
            self._enable()

        def done(result: T) -> None:
            end(result)
            show(result)

        self._editor.store()
        self._workspace.run(title, work, done, end)
        self._running.add(button)
        self._enable()

    def _report(self, summary: str, *remarks: str) -> None:
        self._workspace.notify("\n".join([summary, *remarks]), "warning" if remarks else "info")

    def _prelabel(self) -> None:
        from sorilab.labelling.prelabelling import detect_speech

        work = partial(detect_speech, self._project)
        self._run(
            self.prelabel, "Detecting speech", work, lambda done: self._report(done.summary(), *done.problems)
        )

    def _learn(self) -> None:
        from sorilab.labelling.learning import learn_detector

        self._run(
            self.learn, "Learning from corrections", partial(learn_detector, self._project), self._show_lesson
        )

    def _show_lesson(self, lesson: "Lesson") -> None:
        from sorilab.gui.label.lesson import LessonDialog

        LessonDialog(self._screen, lesson, self._prelabel).show()

    def _choose_files(self) -> list[Path]:
        from sorilab.labelling.importing import SUFFIXES

        return choose_files(
            self._screen, "Import label files", file_filter("Labels", (*SUFFIXES, ".TextGrid"))
        )

    def _import_folder(self) -> None:
        if folder := choose_folder(self._screen, "Import a folder of label files"):
            self._import([folder])

    def _import(self, paths: list[Path], recording: Recording | None = None) -> None:
        from sorilab.labelling.importing import import_labels

        if paths:
            work = partial(
                import_labels, self._project, paths, recording=recording, labeller=self._labeller()
            )
            self._run(self.imports, "Importing labels", work, self._show_import)

    def _show_import(self, imported: "Imported") -> None:
        kinds = {tier.kind for tier in imported.tiers}
        advice = " The Import menu can make the speech tier from one of them."
        summary = imported.summary() + (advice if "interval" in kinds and "speech" not in kinds else "")
        self._report(summary, *imported.problems, *imported.notes)

    def _ask_for_speech_tier(self) -> None:
        from sorilab.gui.label.speech_source import SpeechSourceDialog

        self._editor.store()
        desk = self._editor.canvas.desk
        dialog = SpeechSourceDialog(self._screen, self._project, desk.tier.name if desk else "")
        dialog.chosen.connect(self._use_as_speech)
        dialog.open()

    def _use_as_speech(self, tier: str, non_speech: list[str], everywhere: bool) -> None:
        from sorilab.labelling.importing import make_speech_tier

        recordings = None if everywhere or self._recording is None else [self._recording]
        work = partial(
            make_speech_tier,
            self._project,
            recordings,
            tier,
            non_speech=non_speech,
            labeller=self._labeller(),
        )
        self._run(self.imports, "Making speech tiers", work, self._show_import)

    def _export(self, name: str) -> None:
        from sorilab.labelling.exporting import export_labels

        if folder := choose_folder(self._screen, "Export the labels of all takes to a folder"):
            work = partial(export_labels, self._project, folder, format=name)
            self._run(
                self.exports, "Exporting labels", work, lambda done: self._report(done.summary(), *done.notes)
            )
