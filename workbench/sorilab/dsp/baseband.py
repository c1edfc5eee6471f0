"""The band around a carrier, as a complex signal at 4 kHz, block by block.

Two filters do it, each as a matrix product. A short one at the input's rate mixes and keeps one
sample in about 48. A sharp one at that low rate cuts the band to 1 kHz either side and lands on
4 kHz exactly, whatever the input's rate. Both are symmetric and their delay is taken out, so output
sample n stands at n / 4000 s of the input.
"""

import math
from functools import lru_cache
from typing import Final

import numpy as np
from numpy.typing import NDArray

from sorilab_projects.errors import SorilabError
from sorilab_projects.sound import to_floats

Baseband = NDArray[np.complex64]

BASEBAND_RATE_HZ: Final = 4000
HALF_BAND_HZ: Final = 1000
"""The band is flat to 900 Hz from the carrier, 6 dB down here, and 70 dB down from 1,100 Hz."""

_KAISER_BETA = 7.0
MIXING_SPAN: Final = 8  # in output samples; passes 900 Hz and stops 3,100 Hz, which would fold into the band
_BAND_REACH_S = 0.0115
# BLAS shares a larger product among threads, which on a busy computer wait for each other ten times
# longer than they work.
_ONE_THREAD = 250_000
_TILE = 32  # output samples of one product with the sharp filter
_PHASOR_ROW = 128
_CHUNK = 2000  # output samples mixed at once, so that their input stays in the processor's cache


def require_room(rate_hz: int, carrier_hz: float) -> None:
    """Refuses a carrier whose band does not fit between 0 Hz and half the sample rate."""
    if not carrier_hz >= 2 * HALF_BAND_HZ:
        raise SorilabError(
            f"A carrier of {carrier_hz:,g} Hz is too low: it must be at least {2 * HALF_BAND_HZ:,} Hz. "
            "Give it in hertz, such as 40000."
        )
    needed_hz = 2 * (carrier_hz + HALF_BAND_HZ)
    if rate_hz < needed_hz:
        raise SorilabError(
            f"A sample rate of {rate_hz:,} Hz is too low for a carrier of {carrier_hz:,.0f} Hz, "
            f"which needs at least {needed_hz:,.0f} Hz. Record at a higher rate."
        )


def phasors(turns: NDArray[np.floating]) -> Baseband:
    """exp(2πi · turns). Whole turns are dropped in double precision, so hours of them lose nothing."""
    radians = ((turns - np.rint(turns)) * (2 * np.pi)).astype(np.float32)
    unit = np.empty(radians.shape, np.complex64)
    unit.real, unit.imag = np.cos(radians), np.sin(radians)
    return unit


def turned(band: NDArray[np.inexact], first: float, step: float) -> Baseband:
    """(samples, channels) times exp(2πi (first + step · n)) at sample n, which shifts its frequencies."""
    # The products of two short series give the long one at a fraction of the cost of its sines.
    rows, columns = np.arange(-(-len(band) // _PHASOR_ROW)), np.arange(_PHASOR_ROW).repeat(band.shape[1])
    turning = np.outer(phasors(first + step * _PHASOR_ROW * rows), phasors(step * columns))
    shifted: Baseband = turning.reshape(-1, band.shape[1])[: len(band)]
    shifted *= band
    return shifted


def _low_pass(time_s: NDArray[np.float64], cutoff_hz: float, reach_s: float) -> NDArray[np.float64]:
    """A Kaiser-windowed sinc at the given times, with unit gain along the last axis."""
    inside = np.clip(1 - (time_s / reach_s) ** 2, 0, None)
    taps = np.sinc(2 * cutoff_hz * time_s) * np.i0(_KAISER_BETA * np.sqrt(inside)) * (inside > 0)
    return np.asarray(taps / taps.sum(axis=-1, keepdims=True))


@lru_cache(maxsize=16)
def _mixing_taps(rate_hz: int) -> NDArray[np.float64]:
    centre = MIXING_SPAN * mixing_step(rate_hz) // 2
    return _low_pass(np.arange(-centre, centre) / rate_hz, 2000, centre / rate_hz)


@lru_cache(maxsize=16)
def _mixing_weights(rate_hz: int, carrier_hz: float, stored: np.dtype[np.number]) -> NDArray[np.float32]:
    """(2 · span, step): the real and then the imaginary part of the filter, moved up to the carrier."""
    taps = _mixing_taps(rate_hz) * to_floats(np.ones(1, stored))
    shifted = 2 * taps * np.exp(-2j * np.pi * carrier_hz / rate_hz * (np.arange(len(taps)) - len(taps) // 2))
    return np.stack([shifted.real, shifted.imag]).astype(np.float32).reshape(2 * MIXING_SPAN, -1)


def mixing_step(rate_hz: int) -> int:
    return rate_hz // BASEBAND_RATE_HZ


def _products(weights: NDArray[np.float32], samples: NDArray[np.number]) -> NDArray[np.float32]:
    """(parts, rows · channels): each row of `weights` times each channel of each `step` samples."""
    (parts, step), channels = weights.shape, samples.shape[1]
    stacks = -(-samples.size * parts // _ONE_THREAD)
    rows = -(-len(samples) // (stacks * step))
    floats = np.empty((stacks * rows * step, channels), np.float32)
    floats[: len(samples)], floats[len(samples) :] = samples, 0
    # Moving all channels of a sample as one item is far quicker than parting the channels.
    columns = floats.view(f"V{floats.strides[0]}").reshape(stacks, rows, step).mT
    products = np.empty((parts, stacks, rows * channels), np.float32)
    np.matmul(weights, np.ascontiguousarray(columns).view(np.float32), out=products.swapaxes(0, 1))
    return products.reshape(parts, -1)


def mix(samples: NDArray[np.number], rate_hz: int, carrier_hz: float, first: int = 0) -> Baseband:
    """The short filter alone: (samples, channels) to one complex value for each `mixing_step`.

    It passes 2 kHz either side of the carrier and rings for only 1 ms, so sudden events stay sudden.
    Output n is centred on input (n + MIXING_SPAN / 2) · step; `first` is the number of output 0 in
    a longer whole, whose phase it continues.
    """
    step, channels = mixing_step(rate_hz), samples.shape[1]
    mixed = np.empty((max(len(samples) // step - MIXING_SPAN + 1, 0), channels), np.complex64)
    weights = _mixing_weights(rate_hz, carrier_hz, samples.dtype)
    for start in range(0, len(mixed), _CHUNK):
        chunk = mixed[start : start + _CHUNK]
        rows = samples[start * step : (start + len(chunk) + MIXING_SPAN - 1) * step]
        # Each row of input meets each part of the filter once; an output is a diagonal of the products.
        products = _products(weights, rows)
        by_part, by_item = products.strides
        strides = (MIXING_SPAN * by_part, by_part + channels * by_item, by_item)
        diagonals = np.ndarray((2, MIXING_SPAN, chunk.size), np.float32, products, 0, strides)
        chunk.real, chunk.imag = diagonals.sum(axis=1).reshape(2, -1, channels)
    return turned(mixed, -carrier_hz * step / rate_hz * first, -carrier_hz * step / rate_hz)


@lru_cache(maxsize=512)
def _band_matrix(mixed_rate_hz: float, reach: int, offset: float) -> NDArray[np.float32]:
    """(tile, inputs) weights for a tile whose first output lies `offset` after input number `reach`."""
    positions = reach + offset + np.arange(_TILE) * mixed_rate_hz / BASEBAND_RATE_HZ
    inputs = np.arange(int(positions[-1]) + reach + 2)
    time_s = (inputs - positions[:, None]) / mixed_rate_hz
    return _low_pass(time_s, HALF_BAND_HZ, _BAND_REACH_S).astype(np.float32)


class Demodulator:
    """Moves a fixed frequency to 0 Hz. However the input is cut into blocks, the output is the same.

    A tone of amplitude A (full scale is 1) at `carrier_hz` + f comes out as A · exp(2πi f t), so a
    surface that approaches is at a positive frequency. The output lags the input by 13 ms, which
    suits a live display; `demodulation.basebands` also finds the carrier and follows its drift.
    """

    def __init__(self, rate_hz: int, carrier_hz: float, channels: int) -> None:
        require_room(rate_hz, carrier_hz)
        self._rate_hz, self._carrier_hz, self._channels = rate_hz, carrier_hz, channels
        self._step = mixing_step(rate_hz)
        self._reach = int(np.ceil(_BAND_REACH_S * rate_hz / self._step))
        self._unmixed: NDArray[np.number] = np.zeros((MIXING_SPAN * self._step // 2, channels), np.float32)
        self._mixed = [np.zeros((self._reach, channels), np.complex64)]
        self._samples_in = self._mixed_count = self._mixed_dropped = self._samples_out = 0

    def process(self, block: NDArray[np.number]) -> Baseband:
        """(samples, channels), all of one integer or float type, to as many as are complete."""
        self._samples_in += len(block)
        self._mix(block)
        ready = self._mixed_count - self._reach - 2
        return self._cut_band(ready * self._step * BASEBAND_RATE_HZ // self._rate_hz)

    def finish(self) -> Baseband:
        """The last samples, as if silence followed: the output then lasts as long as the input."""
        silence = (MIXING_SPAN + self._reach + 4) * self._step
        self._mix(np.zeros((silence, self._channels), self._unmixed.dtype))
        return self._cut_band(-(-self._samples_in * BASEBAND_RATE_HZ // self._rate_hz))

    def _mix(self, block: NDArray[np.number]) -> None:
        # Only the seam is joined to what was held: copying whole blocks would cost a tenth of the time.
        held = len(self._unmixed)
        skip = -(-held // self._step) * self._step - held
        seam = np.concatenate(
            [self._unmixed.astype(block.dtype), block[: skip + (MIXING_SPAN - 1) * self._step]]
        )
        for samples in (seam, block[skip:]) if len(block) > len(seam) - held else (seam,):
            self._mixed.append(mix(samples, self._rate_hz, self._carrier_hz, self._mixed_count))
            self._mixed_count += len(self._mixed[-1])
            self._unmixed = samples[len(self._mixed[-1]) * self._step :].copy()

    def _cut_band(self, stop: int) -> Baseband:
        first, stop = self._samples_out, max(stop, self._samples_out)
        # Tiles lie at fixed places in the output, so that the few matrices of a rate are made once.
        unit, stride = self._step * BASEBAND_RATE_HZ, _TILE * self._rate_hz
        period = unit // math.gcd(unit, stride)  # tiles, after which the same matrix serves again
        tiles = range(first // _TILE, -(-stop // _TILE))
        band = np.empty((len(tiles), _TILE, 2 * self._channels), np.float32)
        # What is still to come reaches only the outputs from `stop` on, so zeros can stand in for it.
        source = np.concatenate([*self._mixed, np.zeros((2 * _TILE, self._channels), np.complex64)]).view(
            np.float32
        )
        for number, tile in enumerate(tiles[:period]):
            start, offset = divmod(tile * stride, unit)
            matrix = _band_matrix(self._rate_hz / self._step, self._reach, offset / unit)
            alike, row = band[number::period], source.strides[0]
            shape = (len(alike), matrix.shape[1], source.shape[1])
            strides = (period * stride // unit * row, *source.strides)
            windows = np.ndarray(shape, np.float32, source, (start - self._mixed_dropped) * row, strides)
            np.matmul(matrix, windows, out=alike)
        needed = stop // _TILE * stride // unit
        self._mixed = [source.view(np.complex64)[needed - self._mixed_dropped : -2 * _TILE]]
        self._mixed_dropped, self._samples_out = needed, stop
        return band.view(np.complex64).reshape(-1, self._channels)[first % _TILE :][: stop - first]
