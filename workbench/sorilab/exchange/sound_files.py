"""Sound files, read whole and unchanged or refused with the reason, and written whole or not at all."""

import re
import sys
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Self

import numpy as np
import soundfile

from sorilab.exchange.replacing import replacing
from sorilab.wording import counted
from sorilab_projects import SorilabError
from sorilab_projects.errors import WriteError
from sorilab_projects.sound import SIMULATED_MARK, Samples

SOUND_SUFFIXES = (
    ".wav", ".flac", ".mp3", ".ogg", ".oga", ".opus", ".aif", ".aiff", ".aifc",
    ".sph", ".nist", ".w64", ".rf64", ".bwf", ".caf", ".au", ".snd",
)  # fmt: skip
BLOCK_SAMPLES = 1 << 17
MAX_CHANNELS = 64
MAX_RATE_HZ = 768_000
FLAC_CHANNELS = 8

WIDE_INTEGERS = ("PCM_24", "PCM_32", "ALAC_20", "ALAC_24", "ALAC_32", "DWVW_24")
DECODED_AS_FLOATS = ("FLOAT", "VORBIS", "OPUS", "MPEG_LAYER_I", "MPEG_LAYER_II", "MPEG_LAYER_III")
WAV_ENCODINGS = {"int16": "PCM_16", "int32": "PCM_32", "float32": "FLOAT", "float64": "DOUBLE"}
WAV_LIMIT_BYTES = (1 << 32) - (1 << 16)

# libsndfile quietly shortens a file that ends early, and says so only in its log.
SHORT_CHUNK = re.compile(r"^\s*(?:data|SSND|riff|Data Size)\s*: (\d+) \(should be (\d+)\)", re.MULTILINE)
SHORT_STREAM = re.compile(r"does not match value from 'ds64'|lacks an end-of-stream bit")
# Programs that write to a pipe cannot know the length, and put a size near one of these in its place.
UNKNOWN_SIZES = (1 << 31, 1 << 32, 0x7F000000)


class SoundReader:
    """An open sound file.

    Attributes:
        stated_samples: The header's length, good for a progress bar. Only `blocks` gives the true one.
        simulated: Whether Sorilab wrote it from simulated sound.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file = _open(path)
        self.rate_hz: int = self._file.samplerate
        self.channels: int = self._file.channels
        self.encoding: str = self._file.subtype
        self.stated_samples: int = self._file.frames
        self.simulated: bool = SIMULATED_MARK in self._file.comment
        if self.channels > MAX_CHANNELS or self.rate_hz > MAX_RATE_HZ:
            self.close()
            raise SorilabError(f"{path} is past the limit of {MAX_CHANNELS} channels and {MAX_RATE_HZ} Hz.")
        if self._header_promises_more():
            self.close()
            raise self._truncated()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._file.close()

    @property
    def dtype(self) -> str:
        """The narrowest type that holds the file's samples exactly."""
        if self.encoding == "DOUBLE":
            return "float64"
        if self.encoding in DECODED_AS_FLOATS:
            return "float32"
        return "int32" if self.encoding in WIDE_INTEGERS else "int16"

    def blocks(self) -> Iterator[Samples]:
        """(samples, channels) blocks of `dtype`. A fault further on raises when it is reached."""
        count = 0
        try:
            while len(block := self._file.read(BLOCK_SAMPLES, self.dtype, always_2d=True)):
                if block.dtype.kind == "f" and not np.isfinite(block).all():
                    at_s = (count + np.argmin(np.isfinite(block).all(axis=1))) / self.rate_hz
                    raise SorilabError(f"{self.path} holds NaN or infinite samples, first at {at_s:.3f} s.")
                count += len(block)
                yield block
        except soundfile.SoundFileError as error:
            raise self._truncated() from error
        if self._ended_early(count):
            raise self._truncated()
        if count == 0:
            raise SorilabError(f"{self.path} is empty: it has a header but no samples.")

    def _header_promises_more(self) -> bool:
        log = self._file.extra_info
        if self._file.format == "NIST":
            stated = re.search(rb"sample_count -i (\d+)", self._head(1024))
            return stated is not None and int(stated[1]) > self.stated_samples
        return bool(SHORT_STREAM.search(log)) or any(
            # An odd-sized chunk often lacks its padding byte.
            int(stated) > int(found) + 1 and all(abs(int(stated) - size) > 8192 for size in UNKNOWN_SIZES)
            for stated, found in SHORT_CHUNK.findall(log)
        )

    def _ended_early(self, count: int) -> bool:
        if self._file.format == "MP3":
            # Without a Xing or Info frame, an MP3's length is only the decoder's guess.
            return count < self.stated_samples - 2304 and bool(
                re.search(rb"\0{9}(Xing|Info)", self._head(1 << 22))
            )
        return count < self.stated_samples < 1 << 62

    def _head(self, size: int) -> bytes:
        with self.path.open("rb") as file:
            return file.read(size)

    def _truncated(self) -> SorilabError:
        return SorilabError(f"{self.path} is truncated or damaged: its sound ends early. Copy it again.")


def _open(path: Path) -> soundfile.SoundFile:
    if not path.is_file():
        raise SorilabError(f"{path} is not a file." if path.exists() else f"{path} does not exist.")
    try:
        with path.open("rb") as file:
            if not file.read(1):
                raise SorilabError(f"{path} is empty.")
        return soundfile.SoundFile(_native(path))
    except OSError as error:
        raise SorilabError(f"{path} cannot be read: {error.strerror}.") from error
    except (soundfile.SoundFileError, TypeError, UnicodeError) as error:
        raise SorilabError(
            f"{path} is not a sound file that Sorilab reads (WAV, FLAC, AIFF, MP3, Ogg, SPHERE), "
            "or its header is truncated or damaged."
        ) from error


def _native(path: Path) -> str | bytes:
    """soundfile cannot encode a name whose bytes are not UTF-8, such as one from an old Korean zip file."""
    return str(path) if sys.platform == "win32" else bytes(path)


def sound_files_in(folder: Path) -> list[Path]:
    """The sound files at any depth, without hidden ones such as the `._` twins that macOS leaves."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in SOUND_SUFFIXES
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and not path.is_dir()
    )


def lossless_encoding(dtype: str, original: str) -> str:
    """The WAV encoding that holds samples of this type unchanged."""
    return "PCM_24" if original == "PCM_24" else WAV_ENCODINGS[dtype]


def write_sound(
    path: Path,
    blocks: Iterable[Samples],
    rate_hz: int,
    channels: int,
    encoding: str,
    samples: int = 0,
    *,
    replace: bool = True,
    simulated: bool = False,
) -> None:
    """Writes the format that the suffix names. `samples`, roughly, decides whether a WAV needs RF64.

    Without `replace`, a file that is there already must hold the same sound, and is left as it is.
    """
    form = path.suffix.lstrip(".").upper()
    if not soundfile.check_format(form, encoding) or (form == "FLAC" and channels > FLAC_CHANNELS):
        held = f"{counted(channels, 'channel')} of {encoding} samples"
        raise SorilabError(f"{path.name}: “{path.suffix}” files cannot hold {held}. Use WAV.")
    width = {"PCM_16": 2, "PCM_24": 3, "DOUBLE": 8}.get(encoding, 4)
    if form == "WAV" and samples * channels * width > WAV_LIMIT_BYTES:
        form = "RF64"
    with replacing(path) as partial:
        try:
            with soundfile.SoundFile(_native(partial), "w", rate_hz, channels, encoding, format=form) as file:
                if simulated:
                    file.comment = SIMULATED_MARK
                for block in blocks:
                    file.write(block)
        except (soundfile.SoundFileError, AssertionError) as error:  # soundfile asserts on a short write.
            raise WriteError(f"Cannot write {path}. Is its disk full or read-only?") from error
        if not replace and path.exists():
            if not _same_sound(partial, path):
                raise SorilabError(f"{path} is there already, with other sound. It was left as it is.")
            partial.unlink()


def _same_sound(first: Path, second: Path) -> bool:
    with SoundReader(first) as one, SoundReader(second) as other:
        pairs = zip_longest(one.blocks(), other.blocks(), fillvalue=())
        return one.rate_hz == other.rate_hz and all(np.array_equal(*pair) for pair in pairs)
