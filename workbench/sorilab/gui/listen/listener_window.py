"""The full-screen mode in which listeners sit a test, one after another. It shows no name and no result."""

import gc
import random
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QLineEdit, QProgressBar, QStackedWidget, QWidget

from sorilab.failures import explain
from sorilab.gui.listen.controls import ENTER, KeyButton, Page, centred, listener_style
from sorilab.gui.listen.trial_page import TrialPage
from sorilab.gui.widgets.buttons import shortcut
from sorilab.gui.widgets.layout import column, row
from sorilab.gui.widgets.text import label
from sorilab.listening.booklet import Booklet
from sorilab.listening.presentation import level_sound, side_sound
from sorilab.listening.sitting import LONGEST_CODE, Sitting
from sorilab.listening.wording import phrases
from sorilab_devices.player import Player
from sorilab_projects import SorilabError

LEAVE_KEY = "Ctrl+Shift+Q"


class ListenerWindow(QWidget):
    """With `guarded`, only the experimenter's key closes it, since the results are behind it."""

    left = Signal()

    def __init__(
        self, booklet: Booklet, player: Player, *, pilot: bool = False, guarded: bool = False
    ) -> None:
        super().__init__()
        self._booklet, self._player, self._pilot, self._guarded = booklet, player, pilot, guarded
        self._words = phrases(booklet.source.wording.language)
        self.sitting: Sitting | None = None
        self.trial: TrialPage | None = None
        self._rate_hz = 0
        self.setObjectName("listener")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setStyleSheet(listener_style())
        self.setWindowTitle(self._words["title"])
        self._pages = QStackedWidget()
        self.count = label("", "muted")
        self.pause = self._button("pause", self._pause, "Esc")
        self.pause.setFlat(True)
        self._progress = QProgressBar(textVisible=False)
        badge = [label(self._words["pilot"], "badge")] if pilot else []
        self.who = label("", "muted")
        top = row(self.count, None, *badge, self.who, self.pause)
        top.addStrut(self.pause.height())
        for part in badge:
            top.setAlignment(part, Qt.AlignmentFlag.AlignVCenter)
        self.setLayout(whole := column(top, self._progress, (self._pages, 1)))
        whole.setContentsMargins(32, 10, 32, 16)
        shortcut(self, LEAVE_KEY, "Leave the listener's mode", self.leave)
        self._ask_code()
        # A full collection of the main window's objects can take longer than the sound card can wait.
        gc.freeze()

    @property
    def page(self) -> QWidget | None:
        return self._pages.currentWidget()

    def leave(self) -> None:
        self._guarded = False
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._guarded:
            event.ignore()
            return
        try:
            self._end_sitting()
        finally:
            gc.unfreeze()
            self.left.emit()

    def _attempt(self, action: Callable[[], object]) -> None:
        """No other window can show a failure. Trying again starts from what is stored."""
        try:
            action()
        except Exception as error:
            self._drop_trial()
            retry = self._button("retry", self._show_stage if self.sitting else self._ask_code, ENTER)
            self._show(Page(self._words["trouble"], explain(error), retry, middle=self._hint("operator")))

    def _button(self, phrase: str, action: Callable[[], object], key: str = "") -> KeyButton:
        return KeyButton(self._words[phrase], partial(self._attempt, action), key, primary=key == ENTER)

    def _hint(self, phrase: str) -> QWidget:
        return centred(self._words[phrase], "muted")

    def _show(self, page: QWidget, *, can_pause: bool = False) -> None:
        """Replaces the page, and silences it. A trial that is paused is kept."""
        self._player.stop()
        for old in map(self._pages.widget, reversed(range(self._pages.count()))):
            if old is not None and old is not self.trial:
                self._pages.removeWidget(old)
                old.hide()
                old.deleteLater()
        self._pages.addWidget(page)
        self._pages.setCurrentWidget(page)
        page.setFocus()
        self.pause.setVisible(can_pause)
        self.who.setText(self.sitting.code if self.sitting else "")
        self._progress.setVisible(page is self.trial)
        self.count.setVisible(page is self.trial)

    def _drop_trial(self) -> None:
        if self.trial is not None:
            self.trial.suspend()
            self.trial = None

    def _end_sitting(self) -> None:
        self._drop_trial()
        self._player.stop()
        sitting, self.sitting = self.sitting, None
        if sitting is not None:
            sitting.close()

    def _ask_code(self) -> None:
        self._end_sitting()
        self.code = QLineEdit(self._booklet.next_code(self._pilot), maxLength=LONGEST_CODE)
        self.code.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.code.setFixedWidth(320)
        self.problem = centred("", "danger")
        middle = column(row(None, self.code, None), self.problem, self._hint("code_hint"))
        if codes := self._booklet.unfinished_codes(self._pilot):
            middle.addWidget(centred(self._words["unfinished"].format(codes=", ".join(codes)), "muted"))
        middle.addWidget(self._hint("operator"))
        self._show(Page(self._words["code"], "", self._button("start", self._start, ENTER), middle=middle))
        self.code.setFocus()
        self.code.selectAll()

    def _start(self) -> None:
        try:
            self.sitting = Sitting(self._booklet, self.code.text(), pilot=self._pilot)
        except SorilabError as error:
            self.problem.setText(str(error))
            return
        if not self.sitting.resumed:
            self._show_stage()
            return
        title = self._words["welcome_back"].format(code=self.sitting.code)
        step = self._proceed if self.sitting.stage == "instructions" else self._show_stage
        buttons = self._button("not_me", self._ask_code, "Esc"), self._button("continue", step, ENTER)
        self._show(Page(title, self.sitting.wording.instructions, *buttons))

    def _proceed(self, sides_passed: bool = False) -> None:
        assert self.sitting is not None
        self.sitting.proceed(sides_passed=sides_passed)
        self._show_stage()

    def _show_stage(self) -> None:
        sitting, words = self.sitting, self._words
        assert sitting is not None
        self._drop_trial()
        match sitting.stage:
            case "consent":
                answers = (
                    self._button("decline", self._ask_code, "Esc"),
                    self._button("agree", self._proceed, "Y"),
                )
                answers[1].setProperty("primary", True)  # Not Enter, or a double press would consent unread.
                self._show(Page(words["consent"], sitting.wording.consent, *answers))
            case "sides":
                self._ask_side(random.sample((0, 1), 2))
            case "trial":
                self._show_trial(sitting)
            case "done":
                buttons = (
                    self._button("withdraw", self._ask_withdrawal, "W"),
                    self._button("next_listener", self._ask_code, "N"),
                )
                self._show(Page(words["done"], words["done_text"], *buttons))
            case stage:
                phrase = stage.replace(" ", "_")
                text = sitting.wording.instructions if stage == "instructions" else words[f"{phrase}_text"]
                self._show(
                    Page(words[phrase], text, self._button("continue", self._proceed, ENTER)), can_pause=True
                )
                if stage == "level":
                    sound, self._rate_hz = level_sound(sitting.project, sitting.trials)
                    self._player.play(sound, self._rate_hz, loop=True)

    def _ask_side(self, sides: list[int], missed: bool = False) -> None:
        def answer(side: int) -> None:
            if side != sides[0]:
                self._ask_side(random.sample((0, 1), 2), missed=True)
            elif sides[1:]:
                self._ask_side(sides[1:], missed)
            else:
                self._proceed(sides_passed=True)

        buttons = [
            self._button(phrase, partial(answer, side), phrase.title())
            for side, phrase in enumerate(("left", "right"))
        ]
        if missed:  # One loudspeaker, or one good ear, must not keep a listener out.
            buttons.append(self._button("skip", self._proceed, "S"))
        hint = self._hint("sides_again") if len(sides) == 1 else self._hint("sides_wrong") if missed else None
        self._show(
            Page(self._words["sides"], self._words["sides_text"], *buttons, middle=hint), can_pause=True
        )
        self._player.play(side_sound(sides[0], self._rate_hz), self._rate_hz, loop=True)

    def _show_trial(self, sitting: Sitting) -> None:
        practice = sum(trial.purpose == "practice" for trial in sitting.trials)
        practising = sitting.done < practice
        done, total = (
            (sitting.done, practice)
            if practising
            else (sitting.done - practice, len(sitting.trials) - practice)
        )
        self.count.setText(
            self._words["practice_count" if practising else "trial_count"].format(
                number=done + 1, total=total
            )
        )
        self._progress.setRange(0, total)
        self._progress.setValue(done)
        self.trial = TrialPage(sitting, self._player, self._words, self._attempt, self._show_stage)
        self._resume()

    def _resume(self) -> None:
        if self.trial is None:
            self._show_stage()
        else:
            self._show(self.trial, can_pause=True)
            self.trial.begin()

    def _pause(self) -> None:
        if self.trial is not None:
            self.trial.suspend()
        buttons = (
            self._button("withdraw", self._ask_withdrawal, "W"),
            self._button("later", self._ask_code, "S"),
            self._button("continue", self._resume, ENTER),
        )
        self._show(Page(self._words["paused"], self._words["paused_text"], *buttons))

    def _ask_withdrawal(self) -> None:
        buttons = self._button("withdraw_yes", self._withdraw, "Y"), self._button("back", self._resume, ENTER)
        self._show(Page(self._words["withdraw_title"], self._words["withdraw_text"], *buttons))

    def _withdraw(self) -> None:
        assert self.sitting is not None
        self.sitting.withdraw()
        self._end_sitting()
        self._show(Page(self._words["withdrawn"], "", self._button("next_listener", self._ask_code, "N")))
