"""Faults of single inputs and of their wiring: clipped, constant and duplicated channels."""

from collections.abc import Iterator

import numpy as np
import scipy.fft

from sorilab.dsp.levels import decibels
from sorilab.recording.checks.setup import Piece, Setup
from sorilab_projects.records.checks import Finding

CLIPPING_LEVEL = 0.999
CLIPPED_SAMPLES = 3
# A preamplifier or a digital gain may limit under full scale. Speech reaches its peak only for an instant.
FLAT_TOP_S = 0.002
FLAT_TOP_LEVEL = 0.1
SAME_PHASES = 0.95
GLIMPSE_SAMPLES = 2048


class ChannelCheck:
    def __init__(self, setup: Setup) -> None:
        channels = len(setup.names)
        self._setup = setup
        self._lows, self._highs = np.full(channels, np.inf), np.full(channels, -np.inf)
        self._clipped = np.zeros(channels, np.int64)
        self._first_clipped: dict[int, int] = {}
        self._copies: dict[int, tuple[int, int]] = {}

    def add(self, piece: Piece, start: int) -> None:
        lows, highs = piece.min(axis=1), piece.max(axis=1)
        self._lows, self._highs = np.minimum(self._lows, lows), np.maximum(self._highs, highs)
        for column in np.flatnonzero(highs > lows).tolist():
            self._count_clipped(column, piece, max(highs[column], -lows[column]), start)
        self._find_copies(piece, start)

    @property
    def peaks_dbfs(self) -> tuple[float, ...]:
        peaks = np.maximum(self._highs, -self._lows).clip(0)
        return tuple(decibels(peaks**2).round(1).tolist())

    @property
    def constant(self) -> list[int]:
        """The columns in which nothing ever changed."""
        return list(np.flatnonzero(self._highs <= self._lows).tolist())

    def findings(self) -> Iterator[Finding]:
        names = self._setup.names
        for column in np.flatnonzero(self._clipped >= CLIPPED_SAMPLES).tolist():
            first = self._first_clipped[column]
            message = (
                f"“{names[column]}” clips in {self._clipped[column]:,} samples, first at "
                f"{first / self._setup.rate_hz:.2f} s. Lower its gain."
            )
            yield Finding(flag="clipping", message=message, sample=first)
        for column in self.constant:
            message = f"“{names[column]}” is digital silence. Check its input, and that it is not muted."
            yield Finding(flag="dead channel", message=message)
        for column, (original, sample) in self._copies.items():
            message = f"“{names[column]}” is a copy of “{names[original]}”. Check the interface's routing."
            yield Finding(flag="duplicated channel", message=message, sample=sample)

    def _count_clipped(self, column: int, piece: Piece, peak: float, start: int) -> None:
        if peak >= CLIPPING_LEVEL:
            places = np.flatnonzero(np.abs(piece[column]) >= CLIPPING_LEVEL)
        elif column == self._setup.microphone and peak >= FLAT_TOP_LEVEL:
            at_peak = np.abs(piece[column]) == peak
            places = np.flatnonzero(at_peak[:-2] & at_peak[1:-1] & at_peak[2:])
            if len(places) < FLAT_TOP_S * self._setup.rate_hz:
                return
        else:
            return
        self._clipped[column] += len(places)
        self._first_clipped.setdefault(column, start + int(places[0]))

    def _find_copies(self, piece: Piece, start: int) -> None:
        """Receivers rightly share the carrier, and the voice. Only a copy, at any gain, shares the noise too.

        So every frequency gets one vote, whatever its level.
        """
        if len(piece) < 2 or piece.shape[1] < GLIMPSE_SAMPLES:
            return
        glimpse = piece[:, -GLIMPSE_SAMPLES:]
        spectra = scipy.fft.rfft((glimpse - glimpse[:, :1]) * np.hanning(GLIMPSE_SAMPLES))
        phases = spectra / (np.abs(spectra) + 1e-30)
        agreement = np.abs((phases @ phases.conj().T).real) / phases.shape[1]
        for original, column in np.argwhere(np.triu(agreement, 1) > SAME_PHASES).tolist():
            self._copies.setdefault(column, (original, start))
