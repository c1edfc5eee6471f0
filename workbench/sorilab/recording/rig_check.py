"""The guided check of a rig: room noise, the receivers' gains, and which receiver is on which input."""

from typing import NamedTuple

import numpy as np

from sorilab.recording.alignment import NO_CARRIER_DB
from sorilab.recording.monitor import SILENCE_DB, Monitor
from sorilab_devices.capture.handle import Capture
from sorilab_devices.capture.messages import Cover

QUIET_S = 3.0
SETTLE_S = 0.5
PATIENCE_S = 20.0
COVERED_DB = 6.0
NOISY_ROOM_DBFS = -55.0
GAINS_WITHIN_DB = 6.0


class Verdict(NamedTuple):
    """The fields of a `RigCheck`, which only a session stores."""

    room_noise_dbfs: float
    levels_db: tuple[float, ...]
    fell: tuple[int, ...]
    problems: tuple[str, ...]


class RigChecker:
    """Steps on by itself as the levels answer, since the operator's hands are at the rig.

    Attributes:
        covering: The receiver, from 0, that should be covered now.
        result: What was found, once it is over.
    """

    def __init__(self, capture: Capture, monitor: Monitor) -> None:
        self.covering: int | None = None
        self.result: Verdict | None = None
        self._capture, self._monitor = capture, monitor
        self._since_s = monitor.time_s
        self._room_dbfs: float | None = None
        self._levels_db: tuple[float, ...] = ()
        self._fell: list[int] = []

    @property
    def fraction(self) -> float:
        steps = 1 + len(self._capture.rig.receiver_inputs)
        return 1.0 if self.result else ((self._room_dbfs is not None) + len(self._fell)) / steps

    @property
    def instruction(self) -> str:
        if self._room_dbfs is None:
            return "Keep still and quiet. The room's noise is being measured."
        if self.covering is None:
            return "Take your hand away."
        return f"Cover receiver {self.covering + 1} with a fingertip."

    def update(self) -> None:
        waited_s = self._monitor.time_s - self._since_s
        if self.result or waited_s < (QUIET_S if self._room_dbfs is None else SETTLE_S):
            return
        if self._room_dbfs is None:
            self._room_dbfs = float(np.median(self._monitor.voice_levels_db(QUIET_S - SETTLE_S)))
            self._levels_db = self._monitor.carrier_levels_db(QUIET_S - SETTLE_S)
            self._next()
            return
        falls_db = np.subtract(self._levels_db, self._monitor.carrier_levels_db(SETTLE_S))
        # A hand that shades the transducer lowers all of them, and proves nothing.
        others_db = np.sort(falls_db)[-2] if len(falls_db) > 1 else 0.0
        covered = falls_db.max() - max(others_db, 0.0) > COVERED_DB
        if self.covering is None and (falls_db.max() < COVERED_DB / 2 or waited_s > PATIENCE_S):
            self._next()
        elif self.covering is not None and (covered or waited_s > PATIENCE_S):
            self._fell.append(int(falls_db.argmax()) + 1 if covered else 0)
            self.cover(None)

    def cover(self, receiver: int | None) -> None:
        self.covering, self._since_s = receiver, self._monitor.time_s
        self._capture.send(Cover(receiver))

    def _next(self) -> None:
        assert self._room_dbfs is not None
        while len(self._fell) < len(self._levels_db):
            if max(self._levels_db) > NO_CARRIER_DB:
                self.cover(len(self._fell))
                return
            self._fell.append(0)
        self.result = Verdict(
            room_noise_dbfs=round(self._room_dbfs, 1),
            levels_db=self._levels_db,
            fell=tuple(self._fell),
            problems=(*self._microphone_problems(self._room_dbfs), *self._receiver_problems()),
        )

    def _microphone_problems(self, room_dbfs: float) -> list[str]:
        if room_dbfs <= SILENCE_DB:
            return ["The microphone gives nothing. Check its input, its cable and its phantom power."]
        if room_dbfs > NOISY_ROOM_DBFS:
            return [
                f"The room's noise is {room_dbfs:.0f} dBFS, over {NOISY_ROOM_DBFS:.0f}. "
                "Switch off fans, and shut the door."
            ]
        return []

    def _receiver_problems(self) -> list[str]:
        levels_db, inputs = self._levels_db, self._capture.rig.receiver_inputs
        if not levels_db:
            return []
        if max(levels_db) <= NO_CARRIER_DB:
            return ["No receiver hears the carrier. Switch the generator on, and check its frequency."]
        problems = []
        for number, fell in enumerate(self._fell, 1):
            if fell == 0:
                problems.append(f"No input fell alone when receiver {number} was covered. Check its cable.")
            elif fell != number:
                problems.append(
                    f"Receiver {number} is on input {inputs[fell - 1]}, but the rig says input "
                    f"{inputs[number - 1]}. Swap the cables, or edit the rig."
                )
        if (spread_db := max(levels_db) - min(levels_db)) > GAINS_WITHIN_DB:
            problems.append(
                f"Receiver {np.argmin(levels_db) + 1} is {spread_db:.0f} dB under receiver "
                f"{np.argmax(levels_db) + 1}. Set their gains equal, and aim both at the mouth."
            )
        return problems
