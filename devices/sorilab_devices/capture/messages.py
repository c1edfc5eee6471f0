"""What the capture process and its parent say to each other, over the process's standard streams."""

import pickle
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from sorilab_devices.contract import Device
from sorilab_projects.records.recordings import Recording
from sorilab_projects.records.rigs import Rig


@dataclass(frozen=True)
class ListDevices:
    """As the first message: answer with a `Listing` after each driver, and end."""


@dataclass(frozen=True)
class Open:
    """As the first message: open the rig's device, for takes in the project at `root`."""

    root: Path
    rig: Rig


@dataclass(frozen=True)
class Start:
    """Begin a take. With `samples` it ends by itself, that long after its pre-roll."""

    recording: Recording
    samples: int | None = None


@dataclass(frozen=True)
class Stop:
    """End the take after its post-roll."""


@dataclass(frozen=True)
class Cover:
    receiver: int | None


@dataclass(frozen=True)
class Quit:
    """End the process. A take that has not been stopped is interrupted, for this reason."""

    reason: str


@dataclass(frozen=True)
class Opened:
    """The first samples have arrived in the ring of this name."""

    device: Device
    reports_overflow: bool
    ring: str


@dataclass(frozen=True)
class Started:
    """Samples are being kept."""

    recording_id: str


@dataclass(frozen=True)
class Ended:
    """The take's journal is let go, whole or not, and can be sealed."""

    recording_id: str


@dataclass(frozen=True)
class Failed:
    """Capture is over. The message is for the operator."""

    message: str


Command = Start | Stop | Cover | Quit


def send(pipe: IO[bytes], message: object) -> None:
    """Says nothing if the other end is gone: the reader of the opposite pipe finds that out."""
    with suppress(OSError, ValueError):
        pipe.write(pickle.dumps(message))
        pipe.flush()


def receive(pipe: IO[bytes]) -> Iterator[object]:
    """The messages until the other end is gone."""
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            yield pickle.load(pipe)
