"""The editor of one take: the canvas, its buttons, and what each command does."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from sorilab.gui.label.bars import Bars
from sorilab.gui.label.canvas import Canvas
from sorilab.gui.label.history import HistoryDialog
from sorilab.gui.label.keys import Keys
from sorilab.gui.label.options import Options
from sorilab.gui.label.playback import SPEEDS, Playback
from sorilab.gui.label.pointer import Pointer
from sorilab.gui.label.typing_box import TypingBox
from sorilab.gui.widgets.layout import column
from sorilab.gui.workspace import Workspace
from sorilab.labelling.desk import Desk
from sorilab.labelling.open_take import OpenTake
from sorilab.labelling.signals import Signals
from sorilab.labelling.tiers import NON_SPEECH, SPEECH, UNLABELLED
from sorilab.wording import counted
from sorilab_projects import SorilabError

BESIDE_S = 0.4
ZOOM_A_KEY = 2.0
Gesture = Callable[[], object]


class Editor(QWidget):
    """Signals:
    accepted: The open take has been accepted.
    stepped: The labeller asks for the next take (1) or the one before (-1).
    """

    accepted = Signal()
    stepped = Signal(int)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.canvas = Canvas(Options.recall())
        self.playback = Playback(workspace, self)
        self._pointer = Pointer(self.canvas)
        self._typing = TypingBox(self.canvas)
        # The player may still be fading the last take out, so that stays open for one more.
        self._last_signals: Signals | None = None
        gestures = self._take_commands() | self._edit_commands() | self._move_commands()
        self.keys = Keys(self.canvas, {name: partial(self.run, one) for name, one in gestures.items()})
        self.bars = Bars(self)
        self.set_options(self.canvas.options)
        scroll = QScrollArea(widgetResizable=True)
        scroll.setWidget(self.canvas)
        scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        card = QFrame()
        card.setObjectName("card")
        card.setLayout(inside := column(scroll))
        inside.setContentsMargins(3, 3, 3, 3)
        self.setLayout(layout := column(self.bars.top, (card, 1), self.bars.tools, self.bars.status))
        layout.setContentsMargins(0, 0, 0, 0)
        self.setFocusProxy(self.canvas)
        self.playback.reached.connect(self._follow)
        self.canvas.moved.connect(self.bars.show_position)
        self._pointer.gestured.connect(partial(self.run, reveal=False))
        self._pointer.wants_text.connect(self.keys.actions["text"].trigger)
        self._typing.entered.connect(self.run)

    @property
    def desk(self) -> Desk:
        assert self.canvas.desk is not None
        return self.canvas.desk

    @property
    def take(self) -> OpenTake | None:
        return self.canvas.desk.take if self.canvas.desk else None

    def open(self, take: OpenTake) -> None:
        """Shows a take. Where it is the recording shown already, the view and the cursor stay."""
        desk, signals = Desk(take), self.canvas.signals
        if signals is None or signals.recording != take.recording:
            opened = Signals(take.project, take.recording)
            self.playback.stop()
            if self._last_signals is not None:
                self.canvas.pictures.retire(self._last_signals)
            self._last_signals, signals = signals, opened
        elif self.canvas.desk is not None:
            desk.selection = self.desk.selection
            desk.activate(self.desk.tier.name)
        self._pointer.cancel()
        self.canvas.show_take(desk, signals)
        self.bars.show_take()
        self.run(desk.go_to_dispute)

    def store(self) -> None:
        """Ends any typing, and makes a version of the edits so far."""
        self._typing.finish()
        if self.take is not None:
            self.take.store()

    def clear(self) -> None:
        self.playback.stop()
        self.canvas.desk = None

    def release(self) -> None:
        try:
            self.store()
        finally:
            self.clear()
            for signals in filter(None, (self.canvas.signals, self._last_signals)):
                self.canvas.pictures.retire(signals)
            self.canvas.pictures.close()

    def set_options(self, options: Options) -> None:
        self.canvas.options = options
        self.keys.use(options.keys)
        self.bars.show_keys()
        self.canvas.redraw()

    def run(self, gesture: Gesture, *, reveal: bool = True) -> None:
        """Does one thing to the open take. What it returns as text, or refuses with, is shown as a hint."""
        if self.canvas.desk is None:
            return
        desk = self.desk
        before, hint, refused = desk.selection, None, False
        self._pointer.cancel()
        try:
            hint = gesture()
        except SorilabError as error:
            # A full disk or a damaged file is more than a slip of the hand.
            if type(error) is not SorilabError:
                raise
            hint, refused = str(error), True
        finally:
            # The gesture may have gone on to another take.
            if desk is self.canvas.desk:
                if reveal and desk.selection != before:
                    self._reveal(desk)
                self.canvas.redraw()
                self.bars.show_state()
                self.bars.show_hint(hint if isinstance(hint, str) else "", refused)

    def play_selection(self) -> None:
        """The selection, or else from the cursor on."""
        start, stop = sorted(self.desk.selection)
        samples = self.desk.take.recording.samples
        if start == stop:
            start, stop = 0 if start >= samples - self.canvas.view.rate_hz // 50 else start, samples
        self._play(start, stop)

    def _take_commands(self) -> dict[str, Gesture]:
        return {
            "accept": self._accept,
            "next_take": lambda: self.stepped.emit(1),
            "previous_take": lambda: self.stepped.emit(-1),
            "history": self._show_history,
            "play": self._play_or_stop,
            "play_view": lambda: self._play(self.canvas.view.start, self.canvas.view.stop),
            "play_before": lambda: self._play_beside(self.desk.selection.start, -1),
            "play_after": lambda: self._play_beside(self.desk.selection.stop, 1),
            "loop": self._toggle_loop,
            "speed": self._next_speed,
            "stop": self._stop,
        }

    def _edit_commands(self) -> dict[str, Gesture]:
        return {
            "speech": lambda: self.desk.mark(SPEECH),
            "non_speech": lambda: self.desk.mark(NON_SPEECH),
            "unlabel": lambda: self.desk.mark(UNLABELLED),
            "flip": lambda: self.desk.flip(),
            "fill": lambda: self.desk.fill(),
            "split": lambda: self.desk.split(None if self.desk.selection.is_span else self.playback.position),
            "merge": lambda: self.desk.merge(),
            "delete": lambda: self.desk.delete(),
            "text": lambda: self._typing.begin(self.desk),
            "undo": lambda: self.desk.undo(),
            "redo": lambda: self.desk.redo(),
            "nudge_back": lambda: self.desk.nudge(-1),
            "nudge_on": lambda: self.desk.nudge(1),
            "fine_back": lambda: self.desk.nudge(-1, fine=True),
            "fine_on": lambda: self.desk.nudge(1, fine=True),
            "adopt_first": lambda: self.desk.adopt(0),
            "adopt_second": lambda: self.desk.adopt(1),
        }

    def _move_commands(self) -> dict[str, Gesture]:
        canvas = self.canvas

        def both_ways(back: str, on: str, step: Callable[[int], object]) -> dict[str, Gesture]:
            return {back: partial(step, -1), on: partial(step, 1)}

        return {
            **both_ways("previous_place", "next_place", lambda way: self.desk.step_place(way)),
            **both_ways("previous_boundary", "next_boundary", lambda way: self.desk.step_boundary(way)),
            **both_ways(
                "select_to_previous", "select_to_next", lambda way: self.desk.step_boundary(way, extend=True)
            ),
            **both_ways("previous_label", "next_label", lambda way: self.desk.step_label(way)),
            **both_ways("frame_back", "frame_on", lambda way: self.desk.step_frame(way)),
            **both_ways(
                "select_frame_back", "select_frame_on", lambda way: self.desk.step_frame(way, extend=True)
            ),
            **both_ways("start", "end", lambda way: self.desk.select(way * canvas.view.samples)),
            **both_ways("tier_up", "tier_down", lambda way: self.desk.step_tier(way)),
            **both_ways("zoom_out", "zoom_in", self._zoom),
            **both_ways(
                "page_back",
                "page_on",
                lambda way: canvas.show_view(canvas.view.panned(0.9 * way * canvas.view.span)),
            ),
            "select_all": lambda: self.desk.select(0, canvas.view.samples),
            "zoom_all": lambda: canvas.show_view(canvas.view.showing(0, canvas.view.samples)),
            "zoom_selection": self._zoom_to_selection,
        }

    def _accept(self) -> None:
        take = self.desk.take
        take.accept()
        if unlabelled := int((take.frames() < 0).sum()):
            frames = counted(unlabelled, "frame")
            self.workspace.notify(
                f"“{take.recording.name}” is accepted with {frames} not labelled, which will not train."
            )
        self.accepted.emit()

    def _show_history(self) -> None:
        if self.desk.take.role == "second":
            raise SorilabError(
                "The history would show the first labeller's work, so it is closed to the second."
            )
        self.store()
        HistoryDialog(self, self.workspace, self.desk.take.recording).open()

    def _play(self, start: float, stop: float) -> None:
        assert self.canvas.signals is not None
        self.playback.play(self.canvas.signals, start, stop)

    def _play_beside(self, sample: int, way: int) -> None:
        self._play(*sorted((sample, sample + way * BESIDE_S * self.canvas.view.rate_hz)))

    def _play_or_stop(self) -> None:
        """Stopping leaves the cursor where the sound was, so that playing again goes on from there."""
        position = self.playback.position
        if position is None:
            self.play_selection()
            return
        self.playback.stop()
        if not self.desk.selection.is_span:
            self.desk.select(position)

    def _stop(self) -> None:
        if self.playback.position is None:
            self.desk.select(self.desk.selection.cursor)
        self.playback.stop()

    def _toggle_loop(self) -> None:
        self.playback.looping = not self.playback.looping
        self.playback.carry_on()

    def _next_speed(self) -> None:
        self.playback.speed = SPEEDS[(SPEEDS.index(self.playback.speed) + 1) % len(SPEEDS)]
        self.playback.carry_on()

    def _zoom(self, way: int) -> None:
        view, middle = self.canvas.view, sum(self.desk.selection) / 2
        about = middle if view.start <= middle <= view.stop else view.start + view.span / 2
        self.canvas.show_view(view.zoomed(ZOOM_A_KEY**way, about))

    def _zoom_to_selection(self) -> None:
        start, stop = sorted(self.desk.selection)
        margin = (stop - start) / 10 or BESIDE_S * self.canvas.view.rate_hz
        self.canvas.show_view(self.canvas.view.showing(start - margin, stop + margin))

    def _reveal(self, desk: Desk) -> None:
        view, selection = self.canvas.view, desk.selection
        fits = selection.stop - selection.start <= view.span
        self.canvas.show_view(view.revealing(*(sorted(selection) if fits else [selection.cursor] * 2)))

    def _follow(self, sample: int | None) -> None:
        self.canvas.show_playhead(sample)
        self.bars.show_playing(sample is not None)
