"""Objective measures of a sound against its clean reference, the same for every method.

A measure that cannot be taken is missing, with its reason. It never becomes a number.
"""

import warnings
from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sorilab.dsp.framing import frame_count, frames
from sorilab.dsp.resampling import resample
from sorilab.training.contract import Measure
from sorilab_projects.errors import SorilabError

Floats = NDArray[np.floating]

SEGMENT_S = 0.032
SEGMENT_SNR_RANGE_DB = (-10, 35)
SPECTRUM_RANGE_DB = 50
LONGEST_PIECE_S = 60
# PESQ's C code writes past its table of 50 utterances, and crashes. 16 s cannot hold that many.
LONGEST_PESQ_PIECE_S = 16

MEASURES = {
    measure.key: measure
    for measure in (
        Measure("snr_db", "SNR (dB)"),
        Measure("segmental_snr_db", "Segmental SNR (dB)"),
        Measure("si_sdr_db", "SI-SDR (dB)"),
        Measure("rmse", "RMSE", higher_is_better=False),
        Measure("lsd_db", "LSD (dB)", higher_is_better=False),
        Measure("stoi", "STOI"),
        Measure("estoi", "ESTOI"),
        Measure("pesq_wb", "PESQ wide-band (MOS-LQO)"),
        Measure("pesq_nb", "PESQ narrow-band (MOS-LQO)"),
        Measure("pesq_raw", "PESQ narrow-band (raw)"),
    )
}


class Scores(NamedTuple):
    """The values by measure key, and for each measure that could not be taken, why."""

    values: dict[str, float]
    missing: dict[str, str]


class _MissingError(Exception):
    """Its text completes "missing, because …"."""


def chosen_measures(keys: Collection[str] | None) -> list[str]:
    """The keys in the usual order; all of them for None."""
    if unknown := [key for key in keys or () if key not in MEASURES]:
        raise SorilabError(f"No measure is called “{unknown[0]}”. Choose from: {', '.join(MEASURES)}.")
    return [key for key in MEASURES if keys is None or key in keys]


def available_measures() -> list[str]:
    """The keys of the measures that this installation can take."""
    return [key for key in MEASURES if not key.startswith("pesq") or find_spec("pesq")]


def measure(reference: Floats, degraded: Floats, rate_hz: int, keys: Collection[str] | None = None) -> Scores:
    """Scores (samples,) against a clean reference of the same length, with which it must be aligned."""
    if reference.shape != degraded.shape or reference.ndim != 1:
        raise SorilabError("Only two mono sounds of the same length can be compared.")
    pair = _Pair(reference, degraded, rate_hz)
    scores = Scores({}, {})
    for key in chosen_measures(keys):
        try:
            pair.check()
            scores.values[key] = float(getattr(pair, key))
        except _MissingError as reason:
            scores.missing[key] = str(reason)
    return scores


class _Pair:
    """One property for each key of `MEASURES`."""

    def __init__(self, reference: Floats, degraded: Floats, rate_hz: int) -> None:
        self.reference = reference
        self.degraded = degraded
        self.rate_hz = rate_hz
        self.segment_samples = round(SEGMENT_S * rate_hz)

    def check(self) -> None:
        if not (np.isfinite(self.reference).all() and np.isfinite(self.degraded).all()):
            raise _MissingError("the sound holds samples that are not numbers")
        if not self.reference.any():
            raise _MissingError("the reference is silent")

    @property
    def snr_db(self) -> float:
        return _ratio_db(_energy(self.reference), _energy(self.degraded - self.reference))

    @property
    def segmental_snr_db(self) -> float:
        """The mean over 32 ms segments, each held between -10 and 35 dB."""
        size = self.segment_samples
        speech, error = (
            np.square(frames(x, size, size)).sum(axis=1, dtype=np.float64) + 1e-30
            for x in (self.reference, self.degraded - self.reference)
        )
        ratios_db = np.where(error > 1e-30, 10 * np.log10(speech / error), np.inf)
        return float(np.clip(ratios_db, *SEGMENT_SNR_RANGE_DB).mean())

    @property
    def si_sdr_db(self) -> float:
        """The SNR after the offsets are removed and the reference is scaled to fit best."""
        reference, degraded = (x - x.mean(dtype=np.float64) for x in (self.reference, self.degraded))
        if not reference.any():
            raise _MissingError("the reference is silent")
        target = reference * (reference @ degraded / _energy(reference))
        return _ratio_db(_energy(target), _energy(degraded - target))

    @property
    def rmse(self) -> float:
        return float(np.sqrt(_energy(self.degraded - self.reference) / len(self.reference)))

    @property
    def lsd_db(self) -> float:
        """The mean over frames of the RMS difference in dB, over the reference's upper 50 dB."""
        from sorilab.dsp.stft import Stft, power

        stft = Stft(self.segment_samples, self.segment_samples // 2, "hann")

        def distance(reference: Floats, degraded: Floats) -> float:
            clean, other = power(stft.forward(reference)), power(stft.forward(degraded))
            floor = max(clean.max() * 10 ** (-SPECTRUM_RANGE_DB / 10), 1e-30)
            difference_db = 10 * np.log10(np.maximum(other, floor) / np.maximum(clean, floor))
            return float(np.sqrt(np.square(difference_db).mean(axis=1)).mean())

        return self._mean_of_pieces(distance, LONGEST_PIECE_S)

    @property
    def stoi(self) -> float:
        return self._intelligibility(extended=False)

    @property
    def estoi(self) -> float:
        return self._intelligibility(extended=True)

    @property
    def pesq_wb(self) -> float:
        """P.862.2 without its Corrigendum 2, like most published figures."""
        if self.rate_hz < 16000:
            raise _MissingError("wide-band PESQ needs a rate of at least 16 kHz")
        return self._pesq(16000, "wb")

    @cached_property
    def pesq_nb(self) -> float:
        return self._pesq(8000, "nb")

    @property
    def pesq_raw(self) -> float:
        """The P.862 score before the mapping of P.862.1."""
        return float((4.6607 - np.log(4 / (self.pesq_nb - 0.999) - 1)) / 1.4945)

    def _intelligibility(self, *, extended: bool) -> float:
        from pystoi import stoi

        def of_piece(reference: Floats, degraded: Floats) -> float | None:
            if len(reference) < 0.4 * self.rate_hz:
                return None
            with warnings.catch_warnings():
                # On too little speech pystoi only warns, and returns a number.
                warnings.filterwarnings("error", "Not enough STFT frames")
                try:
                    return float(stoi(reference, degraded, self.rate_hz, extended))
                except RuntimeWarning:
                    return None

        return self._mean_of_pieces(of_piece, LONGEST_PIECE_S)

    def _pesq(self, rate_hz: int, mode: str) -> float:
        try:
            import pesq
        except ImportError:
            raise _MissingError("PESQ is not installed (pip install 'sorilab[pesq]')") from None

        def of_piece(reference: Floats, degraded: Floats) -> float | None:
            clean, other = (resample(x, self.rate_hz, rate_hz) for x in (reference, degraded))
            try:
                return float(pesq.pesq(rate_hz, clean, other, mode))
            except (pesq.NoUtterancesError, pesq.BufferTooShortError):
                return None
            except (pesq.PesqError, ValueError):
                raise _MissingError("PESQ found no sound to compare with the reference") from None

        return self._mean_of_pieces(of_piece, LONGEST_PESQ_PIECE_S)

    def _mean_of_pieces(self, of_piece: Callable[[Floats, Floats], float | None], longest_s: int) -> float:
        """Averages over equal pieces, leaving out those whose reference holds too little speech."""
        values = [of_piece(*piece) for piece in self._pieces(longest_s) if piece[0].any()]
        if not (taken := [value for value in values if value is not None]):
            raise _MissingError("the reference holds too little speech")
        return float(np.mean(taken))

    def _pieces(self, longest_s: int) -> Iterator[tuple[Floats, Floats]]:
        count = frame_count(len(self.reference), longest_s * self.rate_hz)
        return zip(np.array_split(self.reference, count), np.array_split(self.degraded, count), strict=True)


def _energy(samples: Floats) -> float:
    return float(np.square(samples).sum(dtype=np.float64))


def _ratio_db(signal: float, error: float) -> float:
    if not signal:
        raise _MissingError("the sound holds nothing of the reference")
    if error < 1e-20 * signal:  # All that is left is rounding.
        raise _MissingError("the sound equals the reference, so the ratio is infinite")
    return float(10 * np.log10(signal / error))
