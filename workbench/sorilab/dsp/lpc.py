"""Linear prediction of many frames at once.

A filter is A(z) = 1 + a1 z^-1 + ... + ap z^-p, kept as (frames, order + 1) with its leading one. A(z)
turns speech into its residual, and 1 / A(z) turns the residual back. Filter t holds during hop t, as
frame t of `framing.frames` does.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

from sorilab.dsp.framing import frames

Floats = NDArray[np.float64]

# White noise 90 dB under each frame keeps the filter of a pure tone stable despite rounding.
CONDITIONING = 1e-9
CEPSTRUM_POINTS = 128


class Prediction(NamedTuple):
    """(frames, order + 1) stable filters, and the (frames,) mean power of what they leave unpredicted."""

    filters: Floats
    residual_power: Floats


def autocorrelation(
    samples: NDArray[np.floating], window: NDArray[np.floating], hop_samples: int, order: int
) -> Floats:
    """(frames, order + 1) of each windowed frame, scaled so that lag 0 is the mean power."""
    framed = frames(np.asarray(samples, np.float64), len(window), hop_samples) * window
    lags = [np.vecdot(framed[:, lag:], framed[:, : len(window) - lag]) for lag in range(order + 1)]
    correlations: Floats = np.stack(lags, axis=1) / np.sum(np.square(window, dtype=np.float64))
    return correlations


def levinson(correlations: NDArray[np.floating]) -> Prediction:
    """Levinson-Durbin on (frames, order + 1) autocorrelations. Silence gives A(z) = 1 and no power."""
    lags = np.ascontiguousarray(correlations.T, np.float64)
    filters = np.zeros_like(lags)
    filters[0] = 1
    power = lags[0] * (1 + CONDITIONING)
    for order in range(1, len(lags)):
        missed = np.einsum("ij,ij->j", filters[:order], lags[order:0:-1])
        reflection = np.divide(-missed, power, out=np.zeros_like(power), where=np.abs(missed) < power)
        filters[1 : order + 1] += reflection * filters[order - 1 :: -1]
        power *= 1 - reflection**2
    return Prediction(np.ascontiguousarray(filters.T), power)


def cepstra(filters: NDArray[np.floating], count: int) -> Floats:
    """(frames, count) c1, c2, ... of each 1 / A(z), so that ln|1 / A| is the sum of cn cos(nω)."""
    padded = np.pad(filters, ((0, 0), (0, max(count + 1 - filters.shape[1], 0))))
    values = np.zeros((len(filters), count))
    for n in range(1, count + 1):
        earlier = (values[:, : n - 1] * padded[:, n - 1 : 0 : -1]) @ np.arange(1, n)
        values[:, n - 1] = -padded[:, n] - earlier / n
    return values


def from_cepstra(values: NDArray[np.floating], order: int) -> Prediction:
    """The filters nearest to any (frames, count) cepstra.

    Running the cepstral recursion backwards can give an unstable filter. Going through the power
    spectrum cannot, since a positive spectrum has a valid autocorrelation.
    """
    log_magnitudes = fft.rfft(np.pad(np.asarray(values, np.float64), ((0, 0), (1, 0))), CEPSTRUM_POINTS).real
    return levinson(fft.irfft(np.exp(2 * log_magnitudes))[:, : order + 1])


def envelopes_db(filters: NDArray[np.floating], frequencies: NDArray[np.floating]) -> Floats:
    """(frames, frequencies) of 20 log10 |1 / A|, at frequencies given as shares of the sample rate."""
    angles = 2 * np.pi * np.outer(np.arange(filters.shape[1]), frequencies)
    levels: Floats = -10 * np.log10((filters @ np.cos(angles)) ** 2 + (filters @ np.sin(angles)) ** 2)
    return levels


def residual(samples: NDArray[np.floating], filters: NDArray[np.floating], hop_samples: int) -> Floats:
    """(samples,) through A(z), with a filter for each hop and silence before the start."""
    order = filters.shape[1] - 1
    padded = np.pad(np.asarray(samples, np.float64), (order, len(filters) * hop_samples + 1 - len(samples)))
    pasts = sliding_window_view(padded, order + 1)[:-1].reshape(len(filters), hop_samples, order + 1)
    left: Floats = np.einsum("tnk,tk->tn", pasts, filters[:, ::-1]).ravel()[: len(samples)]
    return left


def synthesised(excitation: NDArray[np.floating], filters: NDArray[np.floating], hop_samples: int) -> Floats:
    """(samples,) through 1 / A(z): the exact inverse of `residual`."""
    from scipy.linalg.blas import dtbsv

    if not len(excitation):
        return np.zeros(0)
    # The recursion is a banded triangular system, which BLAS solves in one pass.
    band = np.repeat(filters[:, ::-1], hop_samples, axis=0)[: len(excitation)].T
    samples: Floats = dtbsv(len(band) - 1, band, excitation, trans=1)
    return samples
