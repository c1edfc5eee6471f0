"""What a model does with one unseen clip: its sounds, their spectrograms and the method's own plots."""

from functools import partial

from PySide6.QtWidgets import QComboBox, QWidget

from sorilab.gui.train.figures import Figures
from sorilab.gui.widgets.buttons import Button
from sorilab.gui.widgets.layout import column, pane, row
from sorilab.gui.widgets.spectrogram import Spectrograms
from sorilab.gui.widgets.text import as_caption, label
from sorilab.gui.workspace import Workspace
from sorilab.training.demonstration import Demonstration, demonstrate
from sorilab_projects.records.models import Model

SNRS_DB = (-5, 0, 5, 10, 15, 20)


class ExampleView(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._model: Model | None = None
        self._turn = 0
        self._requests = 0
        self.shown: Demonstration | None = None
        self.noises, self.snrs = QComboBox(), QComboBox()
        self.noises.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.noises.setToolTip("A noise that the model has not heard, or a built-in one")
        for snr_db in SNRS_DB:
            self.snrs.addItem(f"{snr_db} dB SNR", snr_db)
        self.snrs.setCurrentIndex(SNRS_DB.index(5))
        for chooser in (self.noises, self.snrs):
            chooser.activated.connect(self._request)
        self.receiver = QComboBox()
        self.receiver.setToolTip("The receiver whose echoes are drawn")
        self.receiver.activated.connect(self._draw)
        self._players = [
            Button(
                "", partial(self._play, place), key=f"{place + 1}", icon="play", tip=f"Play the {word} sound"
            )
            for place, word in enumerate(("first", "second", "third", "fourth"))
        ]
        stop = Button("", workspace.stop_playing, key="0", icon="stop", tip="Stop playing")
        another = Button("Next clip", self._next, key="N", icon="skip-next")
        self.caption = label("", "muted")
        self.caption.setMinimumWidth(1)
        self.spectrograms = Spectrograms("Example")
        self.figures = Figures(columns=1)
        controls = row(
            *self._players, stop, (self.caption, 1), self.receiver, self.noises, self.snrs, another
        )
        pane(column(controls, (row((self.spectrograms, 1), (self.figures, 1)), 1)), self)
        self._show(0, None)

    def show_model(self, model: Model | None) -> None:
        if (model and model.id) != (self._model and self._model.id):
            self._model = model
            self._show(self._requests, None)
            self._request()

    def _next(self) -> None:
        self._turn += 1
        self._request()

    def _request(self) -> None:
        self._requests += 1
        self.caption.setText("Making an example…" if self._model else "Select a trained model.")
        if self._model:
            choice = (self.noises.currentText(), self.snrs.currentData(), self._turn)
            work = partial(demonstrate, self._workspace.project, self._model, *choice)
            self._workspace.run("Making an example", work, partial(self._show, self._requests), self._failed)

    def _failed(self, error: BaseException) -> None:
        self.caption.setText("No example could be made.")

    def _show(self, request: int, shown: Demonstration | None) -> None:
        if request != self._requests:
            return
        self.shown = shown
        titles = list(shown.sounds) if shown else []
        for place, button in enumerate(self._players):
            button.setVisible(place < len(titles))
        for title, button in zip(titles, self._players, strict=False):
            button.setText(as_caption(title))
            button.setAccessibleName(title)
        count, chosen = len(shown.echoes) if shown else 0, self.receiver.currentIndex()
        self.receiver.clear()
        self.receiver.addItems([f"Receiver {number + 1}" for number in range(count)])
        self.receiver.setCurrentIndex(chosen if 0 <= chosen < count else 0)
        self.receiver.setVisible(count > 1)
        self._draw()
        self.figures.show_figures(shown.figures if shown else ())
        self.figures.setVisible(bool(shown and shown.figures))
        self.caption.setText(shown.caption if shown else "Select a trained model.")
        if shown:
            self.noises.clear()
            self.noises.addItems(shown.noises)
            self.noises.setCurrentText(shown.noise)
        for chooser in (self.noises, self.snrs):
            chooser.setVisible(bool(shown and shown.noises))

    def _draw(self) -> None:
        sounds, echoes = (self.shown.sounds, self.shown.echoes) if self.shown else ({}, [])
        heading = f"Doppler shift, {self.receiver.currentText().lower()}"
        self.spectrograms.show_sounds(
            {title: (one.samples, one.rate_hz) for title, one in sounds.items()},
            {heading: echoes[self.receiver.currentIndex()]} if echoes else None,
        )

    def _play(self, place: int) -> None:
        if self.shown:
            self._workspace.player.play(*list(self.shown.sounds.values())[place])
