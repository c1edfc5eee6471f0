"""The project's tests, and for the chosen one its design, its listeners and what can be done with it."""

from functools import partial

from pydantic import BaseModel, Field
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QWidget

from sorilab.corpus.removal import delete
from sorilab.gui.widgets.buttons import Button
from sorilab.gui.widgets.dialogs import choose_folder, choose_new_path
from sorilab.gui.widgets.form_dialog import FormDialog, Question
from sorilab.gui.widgets.layout import Card, page, pane, row
from sorilab.gui.widgets.table import Column, Table
from sorilab.gui.widgets.text import label
from sorilab.gui.workspace import Workspace
from sorilab.listening.booklet import carried_kits, why_unplayable
from sorilab.listening.kits import MOST_LISTENERS, merge_kit, write_kit
from sorilab.listening.methods import METHODS
from sorilab.listening.roster import Listener, list_listeners, withdraw_listener
from sorilab.listening.size import size_of
from sorilab.listening.tests import kits_of, why_locked
from sorilab.wording import counted
from sorilab_projects import Project
from sorilab_projects.records.listening import Kit, ListeningTest

Source = ListeningTest | Kit

FACTS = ("Systems", "Sentences", "Noise", "Size", "Kits", "State")
TEST_COLUMNS: list[Column[Source]] = [
    Column("Test", lambda one: f"Kit {one.name}" if isinstance(one, Kit) else one.name, stretch=True),
    Column("Method", lambda one: METHODS[one.method].title),
]
LISTENER_COLUMNS: list[Column[Listener]] = [
    Column("Listener", lambda one: one.listener),
    Column("Trials", lambda one: one.trials, numeric=True),
    Column("Done", lambda one: one.done, numeric=True),
    Column("Heard with a gap", lambda one: one.underruns, numeric=True),
    # The check is stored with the first vote.
    Column(
        "Left/right check", lambda one: "passed" if one.sides_passed else "not passed" if one.done else ""
    ),
    Column("State", lambda one: one.state, stretch=True),
]


class KitSize(BaseModel):
    listeners: int = Field(
        5, ge=1, le=MOST_LISTENERS, description="How many will sit it on the other computer."
    )


class Overview(QWidget):
    """Signals:
    sit_asked: The test or kit, and whether as a pilot.
    build_asked: The test to start from, and whether to replace it.
    """

    sit_asked = Signal(object, bool)
    build_asked = Signal(object, bool)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._project = workspace, workspace.project
        self.tests = Table[Source]("Tests", TEST_COLUMNS, key=lambda one: one.key)
        self.tests.setFixedWidth(320)
        self.tests.selection_changed.connect(self._show)
        self.listeners = Table[Listener]("Listeners", LISTENER_COLUMNS, key=lambda one: one.listener)
        self.listeners.selection_changed.connect(self._offer_withdrawal)
        self.title, self.simulated, self.tally = (
            label("", "heading"),
            label("simulated", "badge"),
            label("", "heading"),
        )
        self.facts = {name: label(wrap=True) for name in FACTS}
        self._form = QFormLayout()
        for name, value in self.facts.items():
            self._form.addRow(label(name, "muted"), value)
        self.sit = Button(
            "Start the sittings", partial(self._sit, False), key="F5", icon="play", primary=True
        )
        self.pilot = Button(
            "Pilot run", partial(self._sit, True), key="Shift+F5", tip="Sit it; the votes do not count"
        )
        self.write_kit = Button(
            "Write a kit…", self._ask_for_kit, tip="A blind share of the test for another computer"
        )
        self.merge_kit = Button("Merge a kit…", self._merge_kit, tip="Bring a kit's votes back")
        self.edit = Button("Edit", lambda: self.build_asked.emit(self.tests.selected_row(), True))
        self.copy = Button("Copy", lambda: self.build_asked.emit(self.tests.selected_row(), False))
        self.results = Button("Results", lambda: workspace.go_to("results", self._chosen().key), icon="poll")
        self.trash = Button("", self._trash, icon="delete-outline", tip="Move the test to the trash")
        self.withdraw = Button("Withdraw the listener…", self._withdraw)
        self._lab = pane(
            row(self.write_kit, self.merge_kit, None, self.edit, self.copy, self.trash, self.results)
        )
        self.title.setMinimumWidth(1)
        self._form.setHorizontalSpacing(14)
        detail = Card(
            "",
            row(self.title, self.simulated, None),
            self._form,
            row(self.sit, self.pilot, (self._lab, 100), None),
            label(
                "The sittings fill the screen, one listener after another. Ctrl+Shift+Q comes back here.",
                "muted",
            ),
            row(self.tally, None, self.withdraw),
            (self.listeners, 1),
        )
        page(row(self.tests, (detail, 1)), self)

    def refresh(self) -> None:
        built = [test for test in self._project.current(ListeningTest) if test.sentences]
        self.tests.set_rows([*built, *carried_kits(self._project)])
        if self.tests.rows and self.tests.selected_row() is None:
            self.tests.select_keys([self.tests.rows[-1].key])
        else:
            self._show()

    def _chosen(self) -> Source:
        source = self.tests.selected_row()
        assert source is not None
        return source

    def _show(self) -> None:
        source = self.tests.selected_row()
        for button in (self.sit, self.pilot, self._lab):
            button.setEnabled(source is not None)
        if source is not None:
            self.edit.setEnabled(False)
            self._workspace.background(
                partial(_described, self._project, source), partial(self._fill, source)
            )

    def _fill(self, source: Source, described: tuple[dict[str, str], list[Listener], bool]) -> None:
        if source != self.tests.selected_row():
            return
        facts, listeners, editable = described
        self.title.setText(f"{TEST_COLUMNS[0].value(source)} ({METHODS[source.method].title})")
        self.simulated.setVisible(source.simulated or any("simulated" in one.state for one in listeners))
        for name, value in self.facts.items():
            value.setText(facts.get(name, ""))
            self._form.setRowVisible(value, bool(value.text()))
        self._lab.setVisible(isinstance(source, ListeningTest))
        self.edit.setEnabled(editable)
        self.listeners.set_rows(listeners)
        finished = sum(one.state in ("finished", "simulated, finished") for one in listeners)
        expected = len(source.slots) if isinstance(source, Kit) else source.design.listeners
        self.tally.setText(f"{finished} of {counted(expected, 'listener')} finished")
        self._offer_withdrawal()

    def _offer_withdrawal(self) -> None:
        self.withdraw.setEnabled(len(self.listeners.selected_rows()) == 1)

    def _sit(self, pilot: bool) -> None:
        self.sit_asked.emit(self._chosen(), pilot)

    def _ask_for_kit(self) -> None:
        text = "A kit takes a share of the listeners to another computer. Writing one locks the test."
        FormDialog(self, "Write a kit", text, "Choose a folder…", KitSize(), self._write_kit)

    def _write_kit(self, size: KitSize) -> None:
        test = self._chosen()
        assert isinstance(test, ListeningTest)
        number = len(kits_of(self._project, test.key)) + 1
        if folder := choose_new_path(self, "A new folder for the kit", f"{test.method} kit {number}"):

            def written(kit: Kit) -> None:
                self._workspace.notify(
                    f"Kit {kit.name} is in {folder}. On the other computer, open that folder as a project."
                )

            work = partial(write_kit, self._project, test, folder, size.listeners)
            self._workspace.run("Writing the kit", work, written)

    def _merge_kit(self) -> None:
        if folder := choose_folder(self, "The kit's folder"):
            self._workspace.run(
                "Merging the kit",
                partial(merge_kit, self._project, folder),
                lambda back: self._workspace.notify(
                    back.summary(), "warning" if back.kept_apart or back.problems else "info"
                ),
            )

    def _trash(self) -> None:
        self._workspace.background(partial(delete, self._project, [self._chosen()]), self._workspace.notify)

    def _withdraw(self) -> None:
        code = self.listeners.selected_rows()[0].listener
        erase = partial(
            self._workspace.background, partial(withdraw_listener, self._project, self._chosen(), code)
        )
        Question(
            self, "Withdraw", f"Erase all votes of {code}? This cannot be undone.", "Erase", erase, grave=True
        )


def _described(project: Project, source: Source) -> tuple[dict[str, str], list[Listener], bool]:
    """A test's facts in words, its listeners, and whether it may still be edited."""
    listeners = list_listeners(project, source)
    if isinstance(source, Kit):
        return (
            {"State": "When the listeners have finished, take this folder back and merge it."},
            listeners,
            False,
        )
    locked, talkers = why_locked(project, source), {sentence.talker for sentence in source.sentences}
    noises = ", ".join(dict.fromkeys(condition.noise for condition in source.conditions))
    snrs = ", ".join(dict.fromkeys(f"{condition.snr_db:g}" for condition in source.conditions))
    state = f"Locked, since {locked}." if locked else "Open to changes until the first real vote or kit."
    facts = {
        "Systems": ", ".join(one.name + " (reference)" * (one.role == "reference") for one in source.systems),
        "Sentences": f"{len(source.sentences)} by {counted(len(talkers), 'talker')}, at "
        f"{source.rate_hz / 1000:g} kHz and {source.level_dbov:.1f} dBov",
        "Noise": f"{noises} at {snrs} dB" if noises else "",
        "Size": size_of(source).summary,
        "Kits": ", ".join(
            f"{kit.name} ({counted(len(kit.slots), 'listener')})" for kit in kits_of(project, source.key)
        ),
        "State": why_unplayable(project, source) or state,
    }
    return facts, listeners, not locked
