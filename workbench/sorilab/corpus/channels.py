"""Which channels of imported sound are ultrasonic receivers."""

import re
from collections.abc import Sequence
from typing import TypedDict

from sorilab.wording import counted
from sorilab_projects import SorilabError
from sorilab_projects.records.recordings import Channel

DEFAULT_CARRIER_HZ = 40000.0


class ChannelFields(TypedDict):
    channels: tuple[Channel, ...]
    carrier_hz: float | None


def channel_fields(
    name: str, count: int, rate_hz: int, ultrasonic: Sequence[int], carrier_hz: float
) -> ChannelFields:
    """A recording's fields for a channel map, in which channels count from 1."""
    require_channels(name, count, ultrasonic)
    if ultrasonic:
        from sorilab.dsp.baseband import require_room

        try:
            require_room(rate_hz, carrier_hz)
        except SorilabError as error:
            raise SorilabError(f"{name}: {error}") from error
    receivers = {number: place for place, number in enumerate(dict.fromkeys(ultrasonic), 1)}
    channels = tuple(
        Channel(name=f"receiver {receivers[number]}", sensor="ultrasonic")
        if number in receivers
        else Channel(name="microphone" if count - len(receivers) == 1 else f"channel {number}")
        for number in range(1, count + 1)
    )
    return {"channels": channels, "carrier_hz": carrier_hz if ultrasonic else None}


def require_channels(name: str, count: int, numbers: Sequence[int]) -> None:
    if beyond := [number for number in numbers if not 1 <= number <= count]:
        raise SorilabError(f"{name} has no channel {beyond[0]}: it has {counted(count, 'channel')}.")


def channel_numbers(text: str) -> list[int]:
    """`1, 3-5` is channels 1, 3, 4 and 5."""
    numbers: list[int] = []
    for part in text.replace(",", " ").split():
        if not (span := re.fullmatch(r"([0-9]{1,3})(?:[-–]([0-9]{1,3}))?", part)):
            raise SorilabError(
                f"“{text}” is not a list of channels. Write their numbers, as in 2,3,4,5 or 2-5."
            )
        first, last = sorted((int(span[1]), int(span[2] or span[1])))
        numbers += range(first, last + 1)
    return numbers
