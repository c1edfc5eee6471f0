"""The two ways of answering: one of a few choices, or a slider for each clip."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QButtonGroup, QGridLayout, QSlider, QStyle, QWidget

from sorilab.gui.listen.controls import KeyButton, centred
from sorilab.gui.widgets.buttons import shortcut
from sorilab.gui.widgets.layout import column, row
from sorilab.gui.widgets.text import label, restyle
from sorilab.listening.presentation import Presentation
from sorilab_projects.records.listening import Scale

PAIR_KEYS = {-1: "1", 1: "2", 0: "0"}
SLIDER_STEPS = {"Up": 1, "Down": -1, "PgUp": 10, "PgDown": -10, "Home": 100, "End": -100}
HANDLE_PIXELS = 12


class Choices(QWidget):
    """A category scale from top to bottom, keyed from 1 at its low end, or a pair side by side."""

    chosen = Signal()

    def __init__(self, scale: Scale, pair: bool) -> None:
        super().__init__()
        self.buttons: dict[int, KeyButton] = {}
        self._group = QButtonGroup(self)
        for score, text in scale.labels.items():
            key = PAIR_KEYS[score] if pair else str(score - min(scale.labels) + 1)
            button = self.buttons[score] = KeyButton(text, self.chosen.emit, key)
            button.setCheckable(True)
            button.setFixedHeight(64 if pair else 48 if len(scale.labels) <= 5 else 40)
            button.setMinimumWidth(max(200 if pair else 440, button.sizeHint().width()))
            self._group.addButton(button)
        buttons = self.buttons.values()
        self.setLayout(row(None, row(*buttons) if pair else column(*buttons), None))
        shortcut(self, "Up; Left", "The answer before", partial(self._move, -1))
        shortcut(self, "Down; Right", "The answer after", partial(self._move, 1))

    def scores(self) -> list[int] | None:
        return next(([score] for score, button in self.buttons.items() if button.isChecked()), None)

    def follow(self, presentation: Presentation) -> None:
        self.setEnabled(presentation.ready)

    def _move(self, step: int) -> None:
        """Starts from the middle, so that the keyboard favours neither end."""
        buttons = list(self.buttons.values())
        here = next((at for at, button in enumerate(buttons) if button.isChecked()), None)
        middle = (len(buttons) - (step < 0)) // 2
        buttons[middle if here is None else min(max(here + step, 0), len(buttons) - 1)].click()


class Slider(QSlider):
    """From 0 to 100, with no handle until it is first set. A click sets it where the pointer is."""

    rated = Signal(str)

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self.setMaximum(100)
        self.score: int | None = None
        self.setProperty("unset", True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.valueChanged.connect(self.rate)

    def rate(self, score: int) -> None:
        self.setValue(score)
        self.score = self.value()
        restyle(self, "unset", False)
        self.rated.emit(str(self.score))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        place, span = round(event.position().y()) - HANDLE_PIXELS // 2, self.height() - HANDLE_PIXELS
        self.rate(QStyle.sliderValueFromPosition(0, 100, place, span, upsideDown=True))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)


class Sliders(QWidget):
    """MUSHRA: each clip's button with its slider above. Only the playing clip's slider moves."""

    def __init__(self, scale: Scale, buttons: Sequence[KeyButton], play: Callable[[int], None]) -> None:
        """`buttons` and the argument of `play` count the reference as 0."""
        super().__init__()
        self.sliders = [Slider() for _ in buttons[1:]]
        self._play, self._sounding = play, 0
        grid = QGridLayout()
        bands = column()
        bands.setSpacing(0)
        bands.setContentsMargins(0, HANDLE_PIXELS // 2, 0, HANDLE_PIXELS // 2)
        for score, text in scale.labels.items():
            band = label(f"{text}\n{score - 10}–{score + 10}")
            band.setObjectName("band")
            bands.addWidget(band)
        grid.addLayout(bands, 1, 0)
        for place, slider in enumerate(self.sliders, 1):
            value = centred("–")
            slider.rated.connect(value.setText)
            grid.addWidget(value, 0, place)
            grid.addWidget(slider, 1, place, Qt.AlignmentFlag.AlignHCenter)
        for place, button in enumerate(buttons):
            grid.addWidget(button, 2, place)
        grid.setRowStretch(1, 1)
        self.setLayout(row(None, grid, None))
        self.setMinimumHeight(380)
        self.setMaximumHeight(620)
        for key, step in SLIDER_STEPS.items():
            shortcut(self, key, "Move the slider", partial(self._nudge, step))
        for key, step in (("Left", -1), ("Right", 1)):
            shortcut(self, key, "The neighbouring version", partial(self._move, step))

    def scores(self) -> list[int] | None:
        given = [slider.score for slider in self.sliders if slider.score is not None]
        return given if len(given) == len(self.sliders) else None

    def follow(self, presentation: Presentation) -> None:
        sounding = presentation.sounding
        self._sounding = self._sounding if sounding is None else sounding
        for index, slider in enumerate(self.sliders, 1):
            slider.setEnabled(index == sounding and presentation.was_heard(index))

    def _move(self, step: int) -> None:
        self._play((self._sounding + step) % (len(self.sliders) + 1))

    def _nudge(self, step: int) -> None:
        for slider in filter(Slider.isEnabled, self.sliders):
            slider.rate((50 if slider.score is None else slider.score) + step)
