"""What a recording device must do to be used by Sorilab.

A device plugin is a module (or package) with a module-level `DRIVER`. Those in `sorilab_devices.drivers`
are found by scanning, others through the entry point group `sorilab.devices`. Every listing imports the
module, the window's too, so it imports heavy things inside `Driver.open`. Streams are opened, read and
closed by one thread of the capture process.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

FULL_SCALE = 2**31


@dataclass(frozen=True)
class Device:
    """One line of `sorilab devices`. It has no index, since indexes change on replugging."""

    name: str
    driver: str
    inputs: int
    outputs: int = 0
    host_api: str = ""
    simulated: bool = False
    preferred: bool = False
    """The system's default input."""
    unusable: str = ""
    """Why samples from this device cannot be trusted, with the fix. Such a device is listed but refused."""


@dataclass(frozen=True)
class CarrierOutput:
    """The output, counted from 0, that sends the carrier, and the sine's peak level."""

    output: int
    level_dbfs: float


@dataclass(frozen=True)
class Request:
    """What to open: the device's first `inputs` inputs at exactly `rate_hz`."""

    rate_hz: int
    inputs: int
    carrier_hz: float | None = None
    """The generator's nominal frequency; None for a rig without ultrasound."""
    carrier_output: CarrierOutput | None = None
    """None when an outside generator sends the carrier."""


@dataclass(frozen=True)
class Block:
    """Consecutive samples from a device."""

    samples: NDArray[np.int32]
    """(samples, inputs), left-justified: full scale is `FULL_SCALE` whatever the converter's width."""
    clock_s: float
    """When the last sample arrived, on a monotonic clock that keeps running while samples are lost.

    A device that runs faster than real time gives its own, equally fast, time.
    """
    overflow: bool = False
    """The device says that it lost samples before this block."""
    speech: NDArray[np.bool_] | None = None
    """(samples,): where the subject really speaks. Only a simulator knows."""


class Stream(ABC):
    """An open device. It runs from `Driver.open` until `close`, between takes too."""

    reports_overflow: bool = False
    """Whether `Block.overflow` is ever set. Stored with each take, as one of its gap detectors."""

    simulated: bool = False
    """For a device that knows only once it is open, such as one that replays a simulated take."""

    @abstractmethod
    def read(self, timeout_s: float) -> Block | None:
        """The next block, of about 10 to 50 ms, or None if none came in time.

        Raises `SorilabError` when the device is gone or has nothing more to give.
        """

    @abstractmethod
    def close(self) -> None:
        """Releases the device. It may hang on a dead one: the capture process is then ended."""

    def cue(self, text: str | None) -> None:  # noqa: B027
        """The subject is asked to read `text` once, to talk freely (""), or to be silent (None).

        A real subject sees this on the screen, so only a simulator needs to act.
        """

    def cover(self, receiver: int | None) -> None:  # noqa: B027
        """The operator is asked to cover this receiver, counted from 0, or none. Only a simulator acts."""


class Options(BaseModel):
    """A driver's own settings, such as a simulated voice. The class alone yields their form.

    Every field needs a default. Values also come from the command line, as text.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")


OptionsT = TypeVar("OptionsT", bound=Options)


@dataclass(frozen=True)
class Driver(Generic[OptionsT]):
    """A kind of device."""

    name: str
    options: type[OptionsT]
    devices: Callable[[], Sequence[Device]]
    """The devices that can be recorded from now. Raises `SorilabError` where a library is missing."""
    open: Callable[[Device, Request, OptionsT], Stream]
    """Gives exactly what was requested, or raises `SorilabError` naming the cause and the fix."""
