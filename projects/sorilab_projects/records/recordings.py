"""Sound, recorded here or imported."""

from typing import Literal

from pydantic import Field

from sorilab_projects.records.base import Frozen, Id, SoundRecord
from sorilab_projects.records.sessions import Take

SoundKind = Literal["speech", "noise"]
Split = Literal["train", "test"]
Sensor = Literal["microphone", "ultrasonic"]


class Channel(Frozen):
    """One column of a recording's samples.

    Attributes:
        name: What the rig or the file calls it.
        sensor: `microphone` or `ultrasonic`.
    """

    name: str
    sensor: Sensor = "microphone"


class Recording(SoundRecord):
    """A take or an imported sound file. Its samples keep the type and values that they came with.

    Attributes:
        name: The stem of the imported file, or the take's name.
        kind: `speech` or `noise`.
        channels: What each column of the samples is.
        encoding: How the samples came, by libsndfile's names: `PCM_16`, `PCM_24`, `FLOAT` and so on.
            24-bit samples stand in the high bits of 32-bit integers.
        subject: The key of the subject who speaks.
        category: The kind of noise, from its folder's name.
        text: What is said; for a take, the prompt as it was shown.
        split: `train` or `test` where the user has fixed the side that it belongs to.
        carrier_hz: The nominal frequency of the ultrasonic carrier.
        flags: What is wrong with it, in short phrases. Empty when it is sound.
        source: The imported file, with the folder that it stood in.
        take: How it was recorded, for a take.
    """

    KIND = "recording"

    name: str
    kind: SoundKind = "speech"
    channels: tuple[Channel, ...] = Field(min_length=1)
    encoding: str
    subject: Id | None = None
    category: str = ""
    text: str = ""
    split: Split | None = None
    carrier_hz: float | None = None
    flags: tuple[str, ...] = ()
    source: str = ""
    take: Take | None = None

    def owners(self) -> set[str]:
        """Only its subject: a retake must outlive the take that it replaced."""
        return {self.subject} if self.subject else set()

    def columns(self, sensor: Sensor) -> list[int]:
        """The columns of the samples that hold this kind of sensor."""
        return [column for column, channel in enumerate(self.channels) if channel.sensor == sensor]
