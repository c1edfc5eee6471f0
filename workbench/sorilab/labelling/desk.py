"""The labeller's hands: a selection on an open take, and what each gesture does to it.

All positions are samples. On the speech tier they are snapped to frames. The window only maps keys
and pixels to these methods.
"""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sorilab.labelling import edits
from sorilab.labelling.agreement import disagreements
from sorilab.labelling.doubt import doubtful_places
from sorilab.labelling.open_take import Change, OpenTake
from sorilab.labelling.tiers import (
    FRAME_VALUES,
    FRAMES_PER_S,
    NON_SPEECH,
    SPEECH,
    SPEECH_TIER,
    UNLABELLED,
    Frames,
    Label,
    Tier,
    TierKind,
    speech_tier,
)
from sorilab_projects import SorilabError

Places = NDArray[np.int64]
"""(places, 2): the frames at which each starts and stops."""


class Selection(NamedTuple):
    """From where it was begun to where the cursor is. With both equal it is just the cursor."""

    anchor: int = 0
    cursor: int = 0

    @property
    def start(self) -> int:
        return min(self)

    @property
    def stop(self) -> int:
        return max(self)

    @property
    def is_span(self) -> bool:
        return self.anchor != self.cursor


class Desk:
    """A gesture that makes no sense where the cursor is raises `SorilabError`, which says what would."""

    def __init__(self, take: OpenTake) -> None:
        self.take = take
        self.selection = Selection()
        self._active = SPEECH_TIER
        self._place: int | None = None

    @property
    def tier(self) -> Tier:
        """The tier that gestures apply to."""
        return next((tier for tier in self.take.tiers if tier.name == self._active), self.take.tier())

    @cached_property
    def places(self) -> Places:
        """Frames to check: disagreements in order of time, or else doubtful pre-labels, the worst first."""
        if self.take.role == "adjudicate":
            found = disagreements([opinion.frames for opinion in self.take.opinions])
        else:
            found = [] if self.take.probability is None else doubtful_places(self.take.probability)
        return np.array(found, dtype=np.int64).reshape(-1, 2)

    def open_disputes(self) -> Places:
        """The disagreements in which some frame is still not labelled."""
        return self.places[self._open_places()]

    def to_units(self, sample: float, tier: Tier) -> int:
        """The nearest time that the tier can hold."""
        return round(sample * tier.units_per_s(self._rate_hz) / self._rate_hz)

    def to_sample(self, time: int, tier: Tier) -> int:
        return -(-time * self._rate_hz // tier.units_per_s(self._rate_hz))

    def activate(self, name: str) -> None:
        self._active = name

    def add_tier(self, name: str, kind: TierKind) -> None:
        self.take.add_tier(name.strip(), kind)
        self._active = name.strip()

    def rename_tier(self, name: str) -> None:
        self.take.rename_tier(self.tier.name, name.strip())
        self._active = name.strip()

    def step_tier(self, direction: int) -> None:
        names = [tier.name for tier in self.take.tiers]
        self._active = names[(names.index(self.tier.name) + direction) % len(names)]

    def select(self, anchor: float, cursor: float | None = None) -> None:
        """Selects a span, or places the cursor, inside the sound and on the active tier's grid."""
        times = (self.to_units(end, self.tier) for end in (anchor, anchor if cursor is None else cursor))
        self._select(*(min(max(time, 0), self._length) for time in times))

    def select_span(self, start: int, stop: int) -> None:
        """Selects between two times in the active tier's own units."""
        self._select(start, stop)

    def label_at(self, sample: float) -> Label:
        """The active tier's label, or gap, that covers a sample."""
        time = int(sample * self.tier.units_per_s(self._rate_hz) // self._rate_hz)
        return self.tier.segment_at(min(max(time, 0), self._length - 1), self._length)

    def selected_label(self) -> Label | None:
        """The label that is selected, or that the selection lies in. On a point tier, the cursor's point."""
        start, stop = self._span
        exact = [label for label in self.tier.labels if label[:2] == (start, stop)]
        if exact or self.tier.kind == "point":
            return exact[-1] if exact else None
        around = self.label_at(self.to_sample(start, self.tier))
        return around if stop <= around.stop else None

    def step_boundary(self, direction: int, *, extend: bool = False) -> None:
        """Goes to the next boundary, or to the sound's end where there is none."""
        start, stop = (self._cursor, self._cursor) if extend else self._span
        if start != stop:
            self._move(stop if direction > 0 else start, extend=False)
        else:
            self._move(self._next_boundary(start, direction), extend)

    def step_frame(self, direction: int, *, extend: bool = False) -> None:
        self._move(min(max(self._cursor + direction * self._frame, 0), self._length), extend)

    def step_label(self, direction: int) -> None:
        """Selects the next stretch between two boundaries, or the next point."""
        edge = self._span[direction > 0]
        if self.tier.kind == "point":
            self.step_boundary(direction)
        elif edge != (other := self._next_boundary(edge, direction)):
            self._select(*sorted((self._next_boundary(other, -direction), other)))

    def step_place(self, direction: int) -> str:
        """Selects the next place to check, and says which it is."""
        disputes = self.take.role == "adjudicate"
        if not len(self.places):
            raise SorilabError("The two agree on every frame." if disputes else "No place here is in doubt.")
        first = -1 if direction > 0 else 0
        place = ((first if self._place is None else self._place) + direction) % len(self.places)
        self._go_to_place(place)
        return f"{'Disagreement' if disputes else 'Doubtful place'} {place + 1} of {len(self.places)}"

    def mark(self, state: str) -> None:
        """Gives the selection a speech state. With only a cursor, the interval that it is in gets it."""
        self._active = SPEECH_TIER
        self.take.apply(edits.paint(self.tier, *self._target, state, self._length))

    def flip(self) -> None:
        """Turns what is mostly speech into non-speech, and anything else into speech."""
        self._active = SPEECH_TIER
        frames = self.take.frames()[slice(*self._target)]
        self.mark(
            NON_SPEECH if 2 * np.count_nonzero(frames == FRAME_VALUES[SPEECH]) > frames.size else SPEECH
        )

    def fill(self, source: Frames | None = None) -> None:
        """Gives all unlabelled frames their state in `source`, or else non-speech."""
        frames = self.take.frames()
        filled = np.where(frames < 0, FRAME_VALUES[NON_SPEECH] if source is None else source, frames)
        if (filled != frames).any():
            self.take.apply(speech_tier(filled.astype(np.int8)))

    def adopt(self, opinion: int) -> None:
        """Takes one labeller's word for the selection, then selects the next open disagreement."""
        if opinion >= len(self.take.opinions):
            raise SorilabError("There is no second opinion to take: this take is not being adjudicated.")
        self._active = SPEECH_TIER
        frames, (start, stop) = self.take.frames(), self._target
        frames[start:stop] = self.take.opinions[opinion].frames[start:stop]
        self.take.apply(speech_tier(frames))
        self.go_to_dispute(stop)

    def go_to_dispute(self, from_frame: int = 0) -> None:
        """Selects the next disagreement that is still open, if there is one."""
        waiting = self._open_places()
        if waiting.size:
            following = np.searchsorted(self.places[waiting, 0], from_frame) % waiting.size
            self._go_to_place(int(waiting[following]))

    def split(self, at: int | None = None) -> None:
        """Adds a boundary at `at`, or at the cursor, or at both ends of the selection."""
        tier = self.tier
        for time in self._span if at is None else [self.to_units(at, tier)]:
            tier = edits.split(tier, time, self._length)
        self.take.apply(tier)

    def merge(self) -> None:
        """Removes the boundary at the cursor, or every boundary inside the selection."""
        tier, (start, stop) = self.tier, self._span
        inside = [time for time in tier.boundaries if start < time < stop or start == time == stop]
        if not inside:
            raise SorilabError("To merge, put the cursor on a boundary or select across one.")
        self.take.apply(edits.merge(tier, inside[0], inside[-1], self._length))

    def delete(self) -> None:
        """Removes the boundary at the cursor, or else leaves what is selected unlabelled."""
        label = self.selected_label()
        if not self.selection.is_span or self.tier.kind == "point":
            self.merge()
        elif self.tier.kind == "interval" and label and label[:2] == self._span:
            self.take.apply(edits.remove(self.tier, label))
        else:
            self.take.apply(edits.paint(self.tier, *self._span, UNLABELLED, self._length))

    def nudge(self, direction: int, *, fine: bool = False) -> None:
        """Moves the boundary at the cursor by one frame or, `fine` on a free-text tier, by one sample."""
        if not self.tier.has_boundary(self._cursor):
            raise SorilabError("To nudge, put the cursor on a boundary first.")
        anchor = self.to_units(self.selection.anchor, self.tier) if self.selection.is_span else None
        self.move_boundary(self._cursor, self._cursor + direction * (1 if fine else self._frame))
        if anchor is not None:
            self._select(anchor, self._cursor)

    def move_boundary(self, time: int, target: int) -> None:
        """Moves a boundary of the active tier, in that tier's units. The cursor goes with it."""
        arrival = edits.reachable(self.tier, time, target, self._length)
        self.take.apply(edits.move_boundary(self.tier, time, arrival, self._length))
        self._select(arrival, arrival)

    def text_target(self) -> Label:
        """What typing would name: the selected label, or a new one on the selection or the cursor."""
        if self.tier.kind == "speech":
            raise SorilabError("The speech tier holds no text. Add a tier for words, phones or notes.")
        label, (start, stop) = self.selected_label(), self._span
        if self.tier.kind == "point":
            return label or Label(self._cursor, self._cursor, "")
        return label if label and (start == stop or label[:2] == (start, stop)) else Label(start, stop, "")

    def write(self, text: str) -> None:
        target = self.text_target()
        if target in self.tier.labels or self.tier.kind == "point":
            self.take.apply(edits.set_text(self.tier, target, text))
        elif text:
            self.take.apply(edits.paint(self.tier, target.start, target.stop, text, self._length))

    def undo(self) -> None:
        self._retrace(self.take.undo, "undo")

    def redo(self) -> None:
        self._retrace(self.take.redo, "redo")

    def _open_places(self) -> NDArray[np.intp]:
        if self.take.role != "adjudicate":
            return np.zeros(0, np.intp)
        unlabelled = np.searchsorted(np.flatnonzero(self.take.frames() < 0), self.places)
        return np.flatnonzero(unlabelled[:, 0] < unlabelled[:, 1])

    def _go_to_place(self, place: int) -> None:
        self._place, self._active = place, SPEECH_TIER
        self._select(*self.places[place].tolist())

    def _retrace(self, step: Callable[[], Change | None], word: str) -> None:
        """Puts the cursor where the tier changed, so that no change happens out of sight."""
        change = step()
        if change is None:
            raise SorilabError(
                f"There is nothing to {word} in this take. Earlier versions are in its history."
            )
        self._active = change.tier
        old, new = ({time for label in side for time in label[:2]} for side in change.splice[1:])
        time = min(new - old or old - new or new)
        self._select(time, time)

    @property
    def _rate_hz(self) -> int:
        return self.take.recording.rate_hz

    @property
    def _length(self) -> int:
        return self.take.length(self.tier)

    @property
    def _frame(self) -> int:
        return max(round(self.tier.units_per_s(self._rate_hz) / FRAMES_PER_S), 1)

    @property
    def _cursor(self) -> int:
        return self.to_units(self.selection.cursor, self.tier)

    @property
    def _span(self) -> tuple[int, int]:
        return self.to_units(self.selection.start, self.tier), self.to_units(self.selection.stop, self.tier)

    @property
    def _target(self) -> tuple[int, int]:
        start, stop = self._span
        return (start, stop) if start < stop else self.label_at(self.to_sample(start, self.tier))[:2]

    def _next_boundary(self, time: int, direction: int) -> int:
        found = self.tier.boundary_after(time) if direction > 0 else self.tier.boundary_before(time)
        return min(max((self._length if direction > 0 else 0) if found is None else found, 0), self._length)

    def _move(self, time: int, extend: bool) -> None:
        self._select(self.to_units(self.selection.anchor, self.tier) if extend else time, time)

    def _select(self, anchor: int, cursor: int) -> None:
        self.selection = Selection(self.to_sample(anchor, self.tier), self.to_sample(cursor, self.tier))
