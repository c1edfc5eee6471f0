"""The fields that lists show, which are read from the index many times faster than whole records."""

from datetime import datetime

from msgspec import Struct

from sorilab_projects.records.labels import Origin
from sorilab_projects.records.recordings import SoundKind, Split


class ChannelBrief(Struct, frozen=True, gc=False):
    """Only their number is of use."""


class TakeBrief(Struct, frozen=True, gc=False):
    session: str


class RecordingBrief(Struct, frozen=True, gc=False):
    key: str
    name: str
    kind: SoundKind
    subject: str | None
    category: str
    text: str
    split: Split | None
    rate_hz: int
    channels: tuple[ChannelBrief, ...]
    samples: int
    digest: str
    flags: tuple[str, ...]
    simulated: bool
    created: datetime
    take: TakeBrief | None

    @property
    def duration_s(self) -> float:
        return self.samples / self.rate_hz


class LabelsBrief(Struct, frozen=True, gc=False):
    key: str
    recording: str
    tier: str
    origin: Origin
    accepted: bool
    blind: bool
    removed: bool
