"""Sound files, played into the recorder as if they were live."""

from collections.abc import Generator
from itertools import cycle
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray
from pydantic import Field

from sorilab_devices.contract import FULL_SCALE, Block, Device, Driver, Request
from sorilab_devices.pacing import PacedOptions, PacedStream, block_samples
from sorilab_projects.errors import SorilabError
from sorilab_projects.sound import SIMULATED_MARK

NAME = "replay"
MOST_INPUTS = 64
SUFFIXES = (".wav", ".flac", ".rf64", ".w64", ".aif", ".aiff", ".caf")


class ReplayOptions(PacedOptions):
    path: str = Field(
        "", description="A sound file, or a folder whose files play in the order of their names."
    )
    loop: bool = Field(False, description="Start again at the end.")


def _files(path: Path) -> list[Path]:
    if not path.exists():
        raise SorilabError(f"There is nothing to replay at {path}.")
    if not path.is_dir():
        return [path]
    found = sorted(one for one in path.iterdir() if one.suffix.lower() in SUFFIXES and one.name[0] != ".")
    if not found:
        raise SorilabError(f"The folder {path} holds no sound files to replay ({', '.join(SUFFIXES)}).")
    return found


def _require_fit(path: Path, request: Request) -> None:
    try:
        info = soundfile.info(path)
    except soundfile.SoundFileError as error:
        raise SorilabError(f"{path.name} cannot be replayed: it is not a sound file.") from error
    if not info.frames:
        raise SorilabError(f"{path.name} cannot be replayed: it holds no samples.")
    if info.samplerate != request.rate_hz or info.channels < request.inputs:
        raise SorilabError(
            f"{path.name} has {info.channels} channels at {info.samplerate} Hz, but the rig needs "
            f"{request.inputs} at {request.rate_hz} Hz. Use a rig that matches the file."
        )


def _is_simulated(path: Path) -> bool:
    with soundfile.SoundFile(path) as file:
        return SIMULATED_MARK in file.comment


class ReplayStream(PacedStream):
    """The samples are those of the files, unchanged. A join between two files is a jump, like any gap."""

    def __init__(self, device: Device, request: Request, options: ReplayOptions) -> None:
        super().__init__(options.speed)
        if not options.path:
            raise SorilabError("Replay needs a sound file or a folder. Give it as the device option 'path'.")
        self._paths = _files(Path(options.path).expanduser())
        for path in self._paths:
            _require_fit(path, request)
        self.simulated = any(map(_is_simulated, self._paths))
        self._request = request
        self._samples = self._read(options.loop)
        self._given = 0

    def next_block(self) -> Block:
        samples = next(self._samples, None)
        if samples is None:
            raise SorilabError(f"The replay has reached the end of {self._paths[-1].name}.")
        self._given += len(samples)
        return Block(samples, self._given / self._request.rate_hz)

    def close(self) -> None:
        self._samples.close()

    def _read(self, loop: bool) -> Generator[NDArray[np.int32], None, None]:
        size = block_samples(self._request.rate_hz)
        for path in cycle(self._paths) if loop else self._paths:
            try:
                with soundfile.SoundFile(path) as file:
                    # Doubles hold every integer width exactly; libsndfile would not scale floats to integers.
                    while len(block := file.read(size, "float64", always_2d=True)):
                        scaled = np.nan_to_num(block[:, : self._request.inputs]) * FULL_SCALE
                        yield np.clip(scaled, -FULL_SCALE, FULL_SCALE - 1).astype(np.int32)
            except soundfile.SoundFileError as error:
                raise SorilabError(f"{path.name} cannot be read to its end: {error}") from error


DRIVER = Driver(NAME, ReplayOptions, lambda: [Device(NAME, NAME, MOST_INPUTS)], ReplayStream)
