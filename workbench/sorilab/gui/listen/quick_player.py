"""The quick A/B player: any recordings or model outputs, switched at the same position."""

import random
from functools import partial
from string import ascii_uppercase

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QTimer
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QLineEdit,
    QStackedWidget,
    QWidget,
)

from sorilab.dsp.spectrogram import Spectrogram, spectrogram
from sorilab.exchange.sound_files import SOUND_SUFFIXES
from sorilab.gui.listen.choosers import noise_choices, recordings_table, set_choices
from sorilab.gui.theme import theme
from sorilab.gui.widgets.buttons import Button
from sorilab.gui.widgets.dialogs import choose_files, file_filter
from sorilab.gui.widgets.empty_state import EmptyState
from sorilab.gui.widgets.layout import Card, column, page, row
from sorilab.gui.widgets.spectrogram import COLUMNS, Spectrograms
from sorilab.gui.widgets.text import label
from sorilab.gui.workspace import Reader, Workspace
from sorilab.listening.comparison import Clip, file_clip, recording_clip, side_by_side
from sorilab.listening.mixtures import Floats
from sorilab.listening.systems import CHANNEL_SYSTEMS, audible_models, chosen_conditions, spec_of
from sorilab_projects import SorilabError
from sorilab_projects.records.listening import Design
from sorilab_projects.records.recordings import Recording

MOST_CLIPS = 6
WINDOW_S = 0.016


class QuickPlayer(QWidget):
    """Blind, the letters are shuffled and the names and spectrograms are hidden until it is switched off."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._reader = Reader(workspace)
        self.clips: list[Clip] = []
        self.current = 0
        self._sounds: list[Floats] = []
        self._pictures: list[Spectrogram] = []
        self._rate_hz, self._resume_at, self._playing = 1, 0, False
        self._cursors: list[pg.InfiniteLine] = []
        page(row(self._chooser(), (self._stage(), 1)), self)
        self._timer = QTimer(self, interval=40)
        self._timer.timeout.connect(self._follow)
        self._show()

    def refresh(self) -> None:
        project = self._workspace.project
        systems = (*audible_models(project), *CHANNEL_SYSTEMS.values())
        set_choices(self.model, {"": "None", **{spec_of(system): system.name for system in systems}})

        def read() -> tuple[list[Recording], dict[str, str]]:
            return [one for one in project.current(Recording) if one.columns("microphone")], noise_choices(
                project
            )

        def show(found: tuple[list[Recording], dict[str, str]]) -> None:
            self.recordings.set_rows(found[0])
            set_choices(self.noise, {"": "None", **found[1]})

        self._reader.ask(read, show)

    def stop(self) -> None:
        if self._playing:
            self._resume_at = self._workspace.player.position if self._workspace.player.playing else 0
            self._workspace.player.stop()
        self._set_playing(False)

    def _chooser(self) -> QWidget:
        self.recordings = recordings_table(self._workspace.project, brief=True)
        self.recordings.row_activated.connect(self._add)
        search = QLineEdit(placeholderText="Filter", clearButtonEnabled=True)
        search.textChanged.connect(self.recordings.set_filter)
        self.noise, self.model = QComboBox(), QComboBox()
        self.snr = QDoubleSpinBox(minimum=-30, maximum=60, value=5, decimals=0, suffix=" dB", singleStep=5)
        form = QFormLayout()
        form.addRow("Noise", row((self.noise, 1), self.snr))
        form.addRow("Model", self.model)
        self.add = Button(
            "Add", self._add, key="Ins", icon="plus", tip="Add the selected recordings", primary=True
        )
        self.add_files = Button("Add files…", self._add_files)
        card = Card("", search, (self.recordings, 1), form, row(self.add_files, None, self.add))
        card.setFixedWidth(390)
        return card

    def _stage(self) -> QWidget:
        self.play = Button("Play", self._toggle, key="Space", icon="play", tip="Play or pause")
        self.letters = [
            Button(letter, partial(self._choose, index), key=letter, tip=f"Hear {letter}")
            for index, letter in enumerate(ascii_uppercase[:MOST_CLIPS])
        ]
        for button in self.letters:
            button.setCheckable(True)
        self.remove = Button("", self._remove, key="Del", icon="close", tip="Remove the chosen clip")
        self.loop, self.level, self.blind = QCheckBox("Loop"), QCheckBox("Equal level"), QCheckBox("Blind")
        self.loop.setChecked(True)
        self.level.setChecked(True)
        self.loop.toggled.connect(self._replay)
        self.level.toggled.connect(lambda: self._arrange(self.clips))
        self.blind.toggled.connect(self._shuffle)
        self.time = label("", "muted")
        self.spectrograms = Spectrograms("Compared clips")
        self.spectrograms.scene().sigMouseClicked.connect(lambda click: self._seek(click.scenePos()))
        self._empty = EmptyState(
            "compare-horizontal",
            "Compare by ear",
            "Add two or more clips: a recording as it is, in noise, or through a model. "
            "The letter keys switch between them without losing the place.",
        )
        self._hidden = EmptyState(
            "eye-off-outline", "Blind", "The letters are shuffled. Untick Blind to see which was which."
        )
        self._views = QStackedWidget()
        for view in (self._empty, self.spectrograms, self._hidden):
            self._views.addWidget(view)
        controls = row(
            self.play, *self.letters, self.remove, self.time, None, self.loop, self.level, self.blind
        )
        return Card("", column(controls, (self._views, 1)))

    def _add(self, _activated: object = None) -> None:
        project, chosen = self._workspace.project, self.recordings.selected_rows()
        self._require_room(len(chosen))
        noise, model = self.noise.currentData(), self.model.currentData()
        design = Design(noises=(noise,), snrs_db=(self.snr.value(),))
        condition = chosen_conditions(project, design)[0] if noise else None
        for recording in chosen:
            work = partial(recording_clip, project, recording, condition, model)
            if model:
                self._workspace.run(f"Processing {recording.name}", work, self._take)
            else:
                self._workspace.background(work, self._take)

    def _add_files(self) -> None:
        if paths := choose_files(self, "Compare sound files", file_filter("Sound", SOUND_SUFFIXES)):
            self._require_room(len(paths))
        for path in paths:
            self._workspace.background(partial(file_clip, path), self._take)

    def _require_room(self, count: int) -> None:
        if not count:
            raise SorilabError("Select a recording to add.")
        if len(self.clips) + count > MOST_CLIPS:
            raise SorilabError(f"The player compares up to {MOST_CLIPS} clips. Remove one first.")

    def _take(self, clip: Clip) -> None:
        self._require_room(1)
        self.blind.setChecked(False)
        self._arrange([*self.clips, clip])

    def _remove(self) -> None:
        self._arrange([clip for index, clip in enumerate(self.clips) if index != self.current])

    def _shuffle(self, blind: bool) -> None:
        self._arrange(random.sample(self.clips, len(self.clips)) if blind else self.clips)

    def _arrange(self, clips: list[Clip]) -> None:
        self.stop()
        self.clips, self._sounds, self._pictures = clips, [], []
        self.current, self._resume_at = min(self.current, max(len(clips) - 1, 0)), 0
        self._show()
        if clips:
            self._workspace.background(partial(_prepared, clips, self.level.isChecked()), self._arrive)

    def _arrive(self, prepared: tuple[list[Clip], list[Floats], int, list[Spectrogram]]) -> None:
        if prepared[0] is self.clips:
            _, self._sounds, self._rate_hz, self._pictures = prepared
            self._show()

    def _show(self) -> None:
        blind = self.blind.isChecked()
        self._views.setCurrentWidget(
            self._empty if not self.clips else self._hidden if blind else self.spectrograms
        )
        titles = (f"{letter}: {clip.name}" for letter, clip in zip(ascii_uppercase, self.clips, strict=False))
        self.spectrograms.show_spectrograms({} if blind else dict(zip(titles, self._pictures, strict=False)))
        self._cursors = [
            plot.addLine(x=0, pen=pg.mkPen(theme().accent, width=2)) for plot in self.spectrograms.plots
        ]
        for index, button in enumerate(self.letters):
            button.setVisible(index < max(len(self.clips), 2))
            button.setEnabled(index < len(self._sounds))
        for button in (self.play, self.remove):
            button.setEnabled(bool(self._sounds))
        self._mark(self._resume_at)

    def _toggle(self) -> None:
        if self._playing:
            self.stop()
        else:
            self._play_from(self._resume_at)

    def _choose(self, index: int) -> None:
        before, self.current = self.current, index
        if not self._playing:
            self._play_from(self._resume_at)
        elif index != before:
            self._workspace.player.switch(self._sounds[index])
        self._follow()

    def _replay(self) -> None:
        if self._playing:
            self._play_from(self._workspace.player.position)

    def _seek(self, point: QPointF) -> None:
        for index, plot in enumerate(self.spectrograms.plots):
            if plot.vb.sceneBoundingRect().contains(point):
                self.current = index
                self._play_from(max(round(plot.vb.mapSceneToView(point).x() * self._rate_hz), 0))

    def _play_from(self, start: int) -> None:
        self._mark(start)
        self._workspace.player.play(self._sounds[self.current], self._rate_hz, start, self.loop.isChecked())
        self._set_playing(True)

    def _set_playing(self, playing: bool) -> None:
        self._playing = playing
        self.play.setText("Pause" if playing else "Play")
        self.play.set_icon("pause" if playing else "play")
        (self._timer.start if playing else self._timer.stop)()

    def _follow(self) -> None:
        if not self._workspace.player.playing:
            self.stop()
        self._mark(self._workspace.player.position if self._playing else self._resume_at)

    def _mark(self, position: int) -> None:
        self.time.setText(f"{position / self._rate_hz:.1f} s" if self._sounds else "")
        for index, button in enumerate(self.letters):
            button.setChecked(index == self.current and bool(self._sounds))
        for index, cursor in enumerate(self._cursors):
            cursor.setVisible(index == self.current)
            cursor.setValue(position / self._rate_hz)


def _prepared(
    clips: list[Clip], equal_level: bool
) -> tuple[list[Clip], list[Floats], int, list[Spectrogram]]:
    sounds, rate_hz = side_by_side(clips, equal_level)
    pictures = [spectrogram(sound, rate_hz, 0, len(sound) / rate_hz, COLUMNS, WINDOW_S) for sound in sounds]
    return clips, sounds, rate_hz, pictures
