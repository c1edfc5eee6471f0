"""What the loudspeaker gets next: reading ahead, looping, and the fades at a switch.

Nothing here touches a sound card or a clock. `Player` drives it from PortAudio's callback.
"""

from dataclasses import dataclass
from math import ceil, gcd
from typing import NamedTuple, Protocol

import numpy as np
import soxr
from numpy.typing import NDArray

FADE_S = 0.005
BLOCK_SAMPLES = 65_536
BLOCKS_AHEAD = 8


class Source(Protocol):
    """Sound within ±1: a slice of it is (samples,) for both ears, or (samples, 2) for left and right."""

    def __len__(self) -> int: ...

    def __getitem__(self, span: slice, /) -> NDArray[np.floating]: ...


def raised_cosine(samples_from_edge: NDArray[np.integer], fade_samples: int) -> NDArray[np.float32]:
    """The gain of a fade: near 0 at the edge, and exactly 1 from `fade_samples` on."""
    phase = np.clip((samples_from_edge + 0.5) / fade_samples, 0.0, 1.0)
    gain: NDArray[np.float32] = (0.5 - 0.5 * np.cos(np.pi * phase)).astype(np.float32)
    return gain


class Resampled:
    """A source at a rate that the card accepts. Any slice equals that part of the resampled whole."""

    def __init__(self, source: Source, from_hz: int, to_hz: int) -> None:
        self._source = source
        common = gcd(from_hz, to_hz)
        self._down, self._up = from_hz // common, to_hz // common

    def __len__(self) -> int:
        return ceil(len(self._source) * self._up / self._down)

    def __getitem__(self, span: slice, /) -> NDArray[np.floating]:
        start, stop, _ = span.indices(len(self))
        # Cuts fall where the two sample grids meet, with a margin in which the filter settles.
        margin = ceil(2048 / min(self._up, self._down))
        first, last = max(start // self._up - margin, 0), stop // self._up + 1 + margin
        part = self._source[first * self._down : min(last * self._down, len(self._source))]
        padded = np.concatenate([part, np.zeros((2 * self._down, *part.shape[1:]))]).astype(np.float32)
        resampled: NDArray[np.float32] = soxr.resample(padded, self._down, self._up)
        return resampled[start - first * self._up : stop - first * self._up]


class Track:
    """One request to play the samples `first` to `last` of a source, with the blocks read ahead for it."""

    def __init__(self, source: Source, first: int, last: int, loop: bool) -> None:
        self.first, self.last, self.loop = first, last, loop
        # A clip's own end stays untouched. A cut or a loop would click.
        self.fades_out = loop or last < len(source)
        self._source = source
        self._blocks: dict[int, NDArray[np.float32]] = {}

    def read_ahead(self, position: int, blocks: int = BLOCKS_AHEAD) -> None:
        """Reads the source, which may be slow: never call it from the callback."""
        lowest, highest = self.first // BLOCK_SAMPLES, (self.last - 1) // BLOCK_SAMPLES
        here = min(max(position // BLOCK_SAMPLES, lowest), highest)
        wanted = [*range(here, min(here + blocks, highest + 1))]
        if self.loop:
            wanted += range(lowest, min(lowest + 2, highest + 1))
        for index in wanted:
            if index not in self._blocks:
                stop = min((index + 1) * BLOCK_SAMPLES, len(self._source))
                block = np.asarray(self._source[index * BLOCK_SAMPLES : stop], dtype=np.float32)
                self._blocks[index] = np.clip(np.nan_to_num(block), -1, 1).reshape(len(block), -1)
        self._blocks = {index: self._blocks[index] for index in wanted}

    def take(self, start: int, stop: int) -> NDArray[np.float32] | None:
        """(samples, 1 or 2) from `start` to `stop` or the end of its block; None if it is not read yet."""
        index, offset = divmod(start, BLOCK_SAMPLES)
        block = self._blocks.get(index)
        return None if block is None else block[offset : offset + stop - start]


class Run(NamedTuple):
    """Consecutive samples of one track, placed `offset` samples into the card's buffer."""

    track: Track
    offset: int
    position: int
    samples: int
    played_before: int


@dataclass
class _Change:
    track: Track | None
    position: int | None


class Playhead:
    """Plays one track at a time. A change fades out for 5 ms, then in for 5 ms: never a cross-fade."""

    def __init__(self, rate_hz: int) -> None:
        self.track: Track | None = None
        self.position = 0
        self.starved = 0
        self._fade_samples = max(round(FADE_S * rate_hz), 1)
        self._change: _Change | None = None
        self._fade_in_from: int | None = None
        self._fade_out_to: int | None = None
        self._played = 0

    def change_to(self, track: Track | None, position: int | None = None) -> None:
        """Goes on with `track`, or silence, from `position` or from wherever the fade-out ends."""
        if position is None and self._change is not None:
            position = self._change.position
        self._change = _Change(track, position)

    def upcoming(self) -> list[tuple[Track, int]]:
        """Each track that will be needed soon, and where."""
        needed = [] if self.track is None else [(self.track, self.position)]
        if (change := self._change) is not None and change.track is not None:
            needed.append((change.track, self.position if change.position is None else change.position))
        return needed

    def fill(self, out: NDArray[np.float32]) -> list[Run]:
        """Writes the next (samples, channels), with silence after the end, and says what it wrote."""
        out.fill(0)
        runs: list[Run] = []
        done = 0
        while done < len(out) and (track := self._advance()) is not None:
            stop = min(track.last, self._fade_out_to or track.last, self.position + len(out) - done)
            chunk = track.take(self.position, stop)
            if chunk is None:
                self.starved += 1
                if self._change is not None:
                    self.track = None
                break
            out[done : done + len(chunk)] = chunk[:, : out.shape[1]] * self._gain(track, len(chunk))
            runs.append(Run(track, done, self.position, len(chunk), self._played))
            done += len(chunk)
            self.position += len(chunk)
            self._played += len(chunk)
        return runs

    def _advance(self) -> Track | None:
        """Deals with changes, ends and loops, and gives the track that has a sample at `position`."""
        if (change := self._change) is not None:
            if self.track is not None and self._fade_out_to is None:
                self._fade_out_to = self.position + self._fade_samples
            if self.track is None or self.position >= min(self.track.last, self._fade_out_to or 0):
                self.track, self._change, self._fade_out_to, self._played = change.track, None, None, 0
                if change.position is not None:
                    self.position = change.position
                if self.track is not None:
                    self.position = max(self.position, self.track.first)
                self._fade_in_from = self.position or None
        if self.track is not None and self.position >= self.track.last:
            if self.track.loop:
                self.position = self._fade_in_from = self.track.first
            else:
                self.track = None
        return self.track

    def _gain(self, track: Track, samples: int) -> NDArray[np.float32]:
        index = np.arange(self.position, self.position + samples)[:, None]
        gain = np.ones((samples, 1), dtype=np.float32)
        if self._fade_in_from is not None and self.position < self._fade_in_from + self._fade_samples:
            gain *= raised_cosine(index - self._fade_in_from, self._fade_samples)
        for end in (self._fade_out_to, track.last if track.fades_out else None):
            if end is not None and self.position + samples > end - self._fade_samples:
                gain *= raised_cosine(end - 1 - index, self._fade_samples)
        return gain
