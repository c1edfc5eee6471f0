"""Playing one question's sounds: what has been heard, and so what may be answered."""

import time
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sorilab.dsp.levels import TARGET_DBOV
from sorilab.dsp.noises import pink
from sorilab.listening.plan import GAP_S
from sorilab.listening.stimuli import read_sounds
from sorilab_devices.player import Player
from sorilab_projects import Project, SorilabError
from sorilab_projects.records.listening import Method, Trial

BURST_S = 0.4


class Sound(NamedTuple):
    samples: NDArray[np.float32]
    is_reference: bool


class Presentation:
    """All sounds are in memory before the first plays.

    They play once through as one gapless sequence, after which the listener may answer, replay and switch.
    MUSHRA has no sequence: its sounds loop, and each may be rated once it has played for its whole length.

    Attributes:
        sounds: In the order shown: an open reference comes first, and the X of ABX last.
        replays: How often something was played again.
    """

    def __init__(self, project: Project, method: Method, trial: Trial, player: Player) -> None:
        clips, references = trial.clips.split(), trial.reference.split()
        samples, self.rate_hz = read_sounds(project, trial.stimuli, {*clips, *references})
        judged = [Sound(samples[clip], False) for clip in clips]
        given = [Sound(samples[reference], True) for reference in references]
        self.sounds = judged + given if method == "abx" else given + judged
        self.replays = 0
        self._player, self._free = player, method == "mushra"
        self._length = len(self.sounds[0].samples)
        gap = round(GAP_S * self.rate_hz)
        self._sequence = np.concatenate([np.pad(sound.samples, (0, gap)) for sound in self.sounds])[:-gap]
        self._period = self._length + gap
        self._started: set[int | None] = set()
        self._heard: dict[int | None, int] = {}
        self._now: int | None = None  # An index into the sounds, or None for the sequence.
        self._active = False
        self._shown_at, self._underruns_before = time.monotonic(), player.underruns

    @property
    def response_s(self) -> float:
        return time.monotonic() - self._shown_at

    @property
    def underruns(self) -> int:
        return self._player.underruns - self._underruns_before

    @property
    def sounding(self) -> int | None:
        """The sound that is being heard."""
        if not self._active or not self._player.playing:
            return None
        if self._now is not None:
            return self._now
        index, into = divmod(self._player.position, self._period)
        return index if into < self._length else None

    @property
    def fraction(self) -> float:
        """How far the sound that is being heard has got."""
        return self._player.position % self._period / self._length if self.sounding is not None else 0.0

    @property
    def ready(self) -> bool:
        """Whether every sound that is judged has been heard to its end."""
        return all(self.was_heard(index) for index, sound in enumerate(self.sounds) if not sound.is_reference)

    def was_heard(self, index: int) -> bool:
        if self._free:
            return self._samples_heard(index) >= self._length
        return self._samples_heard(None) >= len(self._sequence)

    def play(self, index: int | None = None) -> None:
        """Plays the sequence or one sound. While another sound plays, it switches at the same position."""
        if index is None and self._free:
            index = self._now or 0
        if not self._free and not self.ready and (index is not None or self._active):
            return
        switching = self._now is not None and index is not None and self.sounding is not None
        if switching and index == self._now:
            return
        self._bank()
        source = self._sequence if index is None else self.sounds[index].samples
        if switching:
            self._player.switch(source)
        else:
            self._player.play(source, self.rate_hz, loop=self._free)
        self.replays += index in self._started or (index is not None and not self._free)
        self._started.add(index)
        self._now, self._active = index, True

    def stop(self) -> None:
        """A sequence that is stopped before its end has to be heard again from its start."""
        self._bank()
        self._player.stop()
        if not self._free and not self.ready:
            self._heard.clear()

    def check(self) -> None:
        """Call it on a timer: a device that is unplugged raises nothing by itself."""
        if self._active and self._player.stalled:
            self.stop()
            raise SorilabError("The sound output has stopped. Check that the headphones are plugged in.")

    def _samples_heard(self, index: int | None) -> int:
        return self._heard.get(index, 0) + (self._player.heard if self._active and index == self._now else 0)

    def _bank(self) -> None:
        self._heard[self._now], self._active = self._samples_heard(self._now), False


def level_sound(project: Project, trials: list[Trial]) -> tuple[NDArray[np.float32], int]:
    """Speech at the test's level for setting the volume, with a pause to loop over, and its rate."""
    name = trials[0].reference or trials[0].clips.split()[0]
    sounds, rate_hz = read_sounds(project, trials[0].stimuli, [name])
    return np.pad(sounds[name], (0, round(GAP_S * rate_hz))), rate_hz


def side_sound(side: int, rate_hz: int) -> NDArray[np.float32]:
    """(samples, 2): a soft burst of noise in the left (0) or the right (1) ear, then silence."""
    length = round(BURST_S * rate_hz)
    sound = np.zeros((3 * length, 2), np.float32)
    burst = pink(length, rate_hz, np.random.default_rng(0)) * np.hanning(length)
    sound[:length, side] = burst * 10 ** (TARGET_DBOV / 20)
    return sound
