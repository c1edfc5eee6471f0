"""Demodulating a sound file of any length into another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from os import PathLike
from pathlib import Path

import numpy as np

from sorilab.dsp.baseband import BASEBAND_RATE_HZ
from sorilab.dsp.carrier import carrier_level_db, find_carrier, require_carrier
from sorilab.dsp.demodulation import TrackingDemodulator, real_signal
from sorilab.exchange.sound_files import BLOCK_SAMPLES, SoundReader, write_sound
from sorilab.progress import SILENT, Progress
from sorilab.wording import counted
from sorilab_projects import SorilabError
from sorilab_projects.sound import Samples

SEARCHED_BLOCKS = 16
SEARCH_SHARE = 0.3


@dataclass(frozen=True)
class Demodulated:
    """What was written.

    Attributes:
        carrier_hz: The carrier's median frequency.
        drift_hz: Its highest frequency less its lowest, each measured over 4 s.
        channels: The input's channels, counted from 1, in the order of the output.
        levels_dbfs: The carrier at each of them, where it is strongest. A full-scale sine is 0.
        simulated: Whether the input was marked as simulated. The output is then marked too.
    """

    path: Path
    carrier_hz: float
    drift_hz: float
    channels: tuple[int, ...]
    levels_dbfs: tuple[float, ...]
    rate_hz: int
    samples: int
    simulated: bool


def demodulate(
    source: str | PathLike[str],
    target: str | PathLike[str],
    *,
    carrier_hz: float | None = None,
    channels: Sequence[int] | None = None,
    progress: Progress = SILENT,
) -> Demodulated:
    """Writes each channel of a sound file at 4 kHz, with its carrier moved to 1 kHz and its level kept.

    The carrier is the strongest tone within 10 % of `carrier_hz`, or else above 17 kHz. `channels`
    are counted from 1. A WAV file gets floats, and any other format 24 bits.
    """
    source, target = Path(source), Path(target)
    with SoundReader(source) as reader:
        if target.is_dir() or (target.exists() and target.samefile(source)):
            raise SorilabError(
                f"{target} is {'a folder' if target.is_dir() else 'the input'}. Name a new file."
            )
        columns = _columns(reader, channels)
        clearest = _clearest_block(reader, columns, carrier_hz, progress.part(0, SEARCH_SHARE))
    try:
        found_hz = require_carrier(clearest, reader.rate_hz, carrier_hz)
    except SorilabError as error:
        raise SorilabError(f"{source.name}: {error}") from error
    demodulator, written = TrackingDemodulator(reader.rate_hz, found_hz, len(columns)), 0

    def signal() -> Iterator[Samples]:
        nonlocal written
        with SoundReader(source) as again:
            for band in demodulator.run(_blocks(again, columns, progress.part(SEARCH_SHARE, 1))):
                yield real_signal(band, written)
                written += len(band)

    encoding = "FLOAT" if target.suffix.lower() == ".wav" else "PCM_24"
    expected = reader.stated_samples * BASEBAND_RATE_HZ // reader.rate_hz
    write_sound(
        target, signal(), BASEBAND_RATE_HZ, len(columns), encoding, expected, simulated=reader.simulated
    )
    return Demodulated(
        path=target,
        carrier_hz=round(float(np.median(demodulator.carriers_hz)), 2),
        drift_hz=round(float(np.ptp(demodulator.carriers_hz)), 2),
        channels=tuple(column + 1 for column in columns),
        levels_dbfs=tuple(carrier_level_db(clearest, reader.rate_hz, found_hz).round(1).tolist()),
        rate_hz=BASEBAND_RATE_HZ,
        samples=written,
        simulated=reader.simulated,
    )


def _columns(reader: SoundReader, channels: Sequence[int] | None) -> list[int]:
    if missing := [channel for channel in channels or () if not 1 <= channel <= reader.channels]:
        raise SorilabError(
            f"{reader.path.name} has no channel {missing[0]}: it has {counted(reader.channels, 'channel')}, "
            "counted from 1."
        )
    return [channel - 1 for channel in channels] if channels else list(range(reader.channels))


def _blocks(reader: SoundReader, columns: list[int], progress: Progress) -> Iterator[Samples]:
    for number, block in enumerate(reader.blocks()):
        progress(number * BLOCK_SAMPLES / max(reader.stated_samples, 1))
        yield block.take(columns, axis=1)


def _clearest_block(
    reader: SoundReader, columns: list[int], near_hz: float | None, progress: Progress
) -> Samples:
    """Of blocks spread over the file, the one with the strongest tone: the generator may start late."""

    def strength_db(block: Samples) -> float:
        found_hz = find_carrier(block, reader.rate_hz, near_hz)
        return float(carrier_level_db(block, reader.rate_hz, found_hz).max()) if found_hz else -np.inf

    stride = reader.stated_samples // (SEARCHED_BLOCKS * BLOCK_SAMPLES) + 1
    return max(islice(_blocks(reader, columns, progress), 0, None, stride), key=strength_db)
