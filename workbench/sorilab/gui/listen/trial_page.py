"""One question of any method: its sounds, its scale, and Next."""

from collections.abc import Callable, Mapping
from functools import partial
from string import ascii_uppercase

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from sorilab.gui.listen.controls import ENTER, KeyButton, centred
from sorilab.gui.listen.ratings import Choices, Sliders
from sorilab.gui.widgets.layout import column, row
from sorilab.listening.presentation import Presentation
from sorilab.listening.sitting import Sitting
from sorilab_devices.player import Player
from sorilab_projects.records.listening import Method

FOLLOW_MS = 30
# A breath between two trials, in which the page is also painted before there is sound to disturb.
LEAD_IN_MS = 400
BAR_STEPS = 1000

Attempt = Callable[[Callable[[], object]], None]


def _sound_names(method: Method, words: Mapping[str, str], count: int) -> list[tuple[str, str]]:
    """The caption and the key of each sound's button."""
    match method:
        case "mos" | "p835":
            return []
        case "dmos":
            return [(words["reference"], "R"), (words["second"], "B")]
        case "cmos":
            return [(words["first"], "A"), (words["second"], "B")]
        case "mushra":
            return [(words["reference"], "R"), *((letter, letter) for letter in ascii_uppercase[: count - 1])]
    return [(letter, letter) for letter in "ABX"[:count]]


class TrialPage(QWidget):
    """`attempt` runs an action and deals with its failure; `answered` is told once the vote is stored."""

    def __init__(
        self,
        sitting: Sitting,
        player: Player,
        words: Mapping[str, str],
        attempt: Attempt,
        answered: Callable[[], None],
    ) -> None:
        super().__init__()
        self._sitting, self._words, self._attempt, self._answered = sitting, words, attempt, answered
        self.presentation = Presentation(sitting.project, sitting.method, sitting.trial, player)
        self._free = sitting.method == "mushra"
        names = _sound_names(sitting.method, words, len(self.presentation.sounds))
        self.sounds = [self._sound_button(index, *name) for index, name in enumerate(names)]
        self.again = KeyButton(words["stop" if self._free else "again"], self._again, "Space")
        self.next = KeyButton(words["next"], partial(attempt, self._answer), ENTER, primary=True)
        self.hint = centred("", "muted")
        self.bar = QProgressBar(maximum=BAR_STEPS, textVisible=False)
        self.bar.setFixedWidth(440)
        self.rating = (
            Sliders(sitting.scale, self.sounds, self._play)
            if self._free
            else Choices(sitting.scale, sitting.method in ("ab", "abx"))
        )
        question = centred(sitting.scale.question, "heading")
        question.setContentsMargins(0, 0, 0, 12)
        body = column(
            None,
            question,
            *([row(None, *self.sounds, None)] if self.sounds and not self._free else []),
            row(None, self.bar, None),
            self.hint,
            (self.rating, 20 * self._free),
            row(None, self.again, self.next, None),
            None,
        )
        body.setSpacing(14)
        self.setLayout(body)
        if isinstance(self.rating, Choices):
            self.rating.chosen.connect(partial(attempt, self._follow))
        self._follow()
        self._timer = QTimer(self, interval=FOLLOW_MS)
        self._timer.timeout.connect(partial(attempt, self._follow))
        self._lead_in = QTimer(self, interval=LEAD_IN_MS, singleShot=True)
        self._lead_in.timeout.connect(partial(self._play, None))

    def begin(self) -> None:
        """Starts, or goes on after a pause."""
        self._timer.start()
        if not self.presentation.ready:
            self._lead_in.start()

    def suspend(self) -> None:
        self._timer.stop()
        self._lead_in.stop()
        self.presentation.stop()

    def _sound_button(self, index: int, caption: str, key: str) -> KeyButton:
        button = KeyButton(caption, partial(self._play, index), key)
        button.setCheckable(True)
        if caption == key:
            button.cap.hide()
            button.caption.setAlignment(Qt.AlignmentFlag.AlignCenter)
            button.line.setContentsMargins(0, 0, 0, 0)
            button.line.takeAt(1)
        button.setMinimumWidth(max(76 if self._free else 140, button.sizeHint().width()))
        return button

    def _play(self, index: int | None) -> None:
        self._lead_in.stop()
        self._attempt(partial(self.presentation.play, index))
        self._attempt(self._follow)

    def _again(self) -> None:
        if self._free and self.presentation.sounding is not None:
            self.presentation.stop()
        else:
            self._play(None)

    def _follow(self) -> None:
        shown = self.presentation
        shown.check()
        sounding, ready = shown.sounding, shown.ready
        for index, button in enumerate(self.sounds):
            button.setChecked(index == sounding)
        self.bar.setValue(round(BAR_STEPS * shown.fraction))
        self.hint.setText(self._words["listen_each" if self._free else "answer" if ready else "listen"])
        self.again.setEnabled(ready or self._free)
        if self._free:
            self.again.caption.setText(self._words["again" if sounding is None else "stop"])
        self.rating.follow(shown)
        self.next.setEnabled(self.rating.scores() is not None)

    def _answer(self) -> None:
        if scores := self.rating.scores():
            shown = self.presentation
            self._sitting.answer(scores, shown.response_s, shown.replays, shown.underruns)
            self._answered()
