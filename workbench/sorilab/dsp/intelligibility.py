"""STOI (Taal et al., 2011) and ESTOI (Jensen and Taal, 2016), which share one analysis.

The values equal pystoi's, which takes a second to import and loops over frames in Python.
"""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from sorilab.dsp.resampling import resample

Floats = NDArray[np.float64]

RATE_HZ = 10_000
HOP_SAMPLES = 128
FFT_SIZE = 512
WINDOW = np.hanning(2 * HOP_SAMPLES + 2)[1:-1]
# 15 third-octave bands from 150 Hz, as bins.
EDGES = np.rint(150 * 2 ** ((np.arange(16) - 0.5) / 3) * FFT_SIZE / RATE_HZ).astype(int)
SEGMENT_FRAMES = 30
SPEECH_RANGE_DB = 40
LOWEST_SDR_DB = -15
MOST_PHASES = 1000
TINY = np.finfo(float).eps


def intelligibility(
    clean: NDArray[np.floating], degraded: NDArray[np.floating], rate_hz: int
) -> tuple[float, float] | None:
    """STOI and ESTOI of aligned (samples,), or None for less speech than one segment of 384 ms."""
    if len(clean) * RATE_HZ <= SEGMENT_FRAMES * HOP_SAMPLES * rate_hz:
        return None
    framed = _windowed(_at_own_rate(np.stack([clean, degraded]).astype(float), rate_hz))
    energies = np.square(framed[0]).sum(axis=1)
    speech = framed[:, energies > energies.max() * 10 ** (-SPEECH_RANGE_DB / 10)]
    if speech.shape[1] <= SEGMENT_FRAMES:
        return None
    x, y = sliding_window_view(_band_envelopes(speech), SEGMENT_FRAMES, axis=1)  # (segments, bands, frames)
    limited = np.minimum(y * (_norm(x, 2) / _norm(y, 2)), x * (1 + 10 ** (-LOWEST_SDR_DB / 20)))
    shapes = _standardised(x, 2)
    stoi = np.vdot(shapes, _standardised(limited, 2)) / (len(x) * (len(EDGES) - 1))
    estoi = np.vdot(_standardised(shapes, 1), _standardised(_standardised(y, 2), 1)) / (
        len(x) * SEGMENT_FRAMES
    )
    return float(stoi), float(estoi)


def _at_own_rate(sounds: Floats, rate_hz: int) -> Floats:
    """Through the filter of the authors' code, a 60 dB Kaiser window, which the third decimal depends on."""
    up, down = (rate // math.gcd(RATE_HZ, rate_hz) for rate in (RATE_HZ, rate_hz))
    if up == down or up > MOST_PHASES:
        return np.stack([resample(sound, rate_hz, RATE_HZ) for sound in sounds]).astype(float)
    half = math.ceil(52 * 20 * max(up, down) / 28.714)
    taps = np.sinc(np.arange(-half, half + 1) / max(up, down)) * np.kaiser(2 * half + 1, 0.1102 * 51.3)
    # Each block of input, with its neighbours' edges, gives a block of output by one matrix.
    reach, periods = half // up + 1, 2 * half // (up * down) + 1
    lags = np.arange(periods * up) * down - np.arange(-reach, periods * down + reach)[:, None] * up
    matrix = np.pad(up * taps / taps.sum(), 1).take(lags + half + 1, mode="clip")
    padded = np.pad(sounds, ((0, 0), (reach, reach + periods * down)))
    blocks = sliding_window_view(padded, len(matrix), axis=1)[:, :: periods * down]
    made: Floats = (np.ascontiguousarray(blocks) @ matrix).reshape(len(sounds), -1)
    return made[:, : -(-sounds.shape[1] * up // down)]


def _windowed(sounds: Floats) -> Floats:
    """(sounds, frames, samples). As in the authors' code, no frame reaches the last sample."""
    return sliding_window_view(sounds[:, :-1], len(WINDOW), axis=1)[:, ::HOP_SAMPLES] * WINDOW


def _band_envelopes(frames: Floats) -> Floats:
    """(sounds, frames, bands) of the sound that these frames make when they are joined again."""
    joined = np.pad(frames[..., :HOP_SAMPLES], ((0, 0), (0, 1), (0, 0)))
    joined[:, 1:] += frames[..., HOP_SAMPLES:]
    spectra = np.fft.rfft(_windowed(joined.reshape(len(frames), -1)), FFT_SIZE)[..., : EDGES[-1]]
    envelopes: Floats = np.sqrt(np.add.reduceat(spectra.real**2 + spectra.imag**2, EDGES[:-1], axis=2))
    return envelopes


def _norm(values: Floats, axis: int) -> Floats:
    squares = np.einsum("sbf,sbf->sb" if axis == 2 else "sbf,sbf->sf", values, values)
    return np.expand_dims(np.sqrt(squares) + TINY, axis)


def _standardised(values: Floats, axis: int) -> Floats:
    centred: Floats = values - values.mean(axis=axis, keepdims=True)
    centred /= _norm(centred, axis)
    return centred
