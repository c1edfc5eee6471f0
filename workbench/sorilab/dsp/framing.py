"""Cutting sound into overlapping frames on the label grid, and adding frames back into sound."""

from typing import TypeVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Sample = TypeVar("Sample", bound=np.generic)


def frame_count(samples: int, hop_samples: int) -> int:
    """How many hops cover the samples. A last, partial hop counts."""
    return -(-samples // hop_samples)


def frames(samples: NDArray[Sample], window_samples: int, hop_samples: int) -> NDArray[Sample]:
    """A read-only (frames, window_samples) view of (samples,), with zeros beyond both ends.

    Frame t is centred on hop t, which holds samples t * hop to (t + 1) * hop. With a 10 ms hop,
    frame t therefore describes frame t of the speech tier.
    """
    count = frame_count(len(samples), hop_samples)
    padded = np.pad(samples, (_lead(window_samples, hop_samples), window_samples))
    return sliding_window_view(padded, window_samples)[::hop_samples][:count]


def overlap_add(framed: NDArray[Sample], hop_samples: int, length: int) -> NDArray[Sample]:
    """Adds (frames, window_samples) up into (length,), each frame where `frames` took it from."""
    count, window_samples = framed.shape
    pieces = frame_count(window_samples, hop_samples)
    hops = np.zeros((count + pieces, hop_samples), framed.dtype)
    for piece in range(pieces):
        part = framed[:, piece * hop_samples : (piece + 1) * hop_samples]
        hops[piece : piece + count, : part.shape[1]] += part
    lead = _lead(window_samples, hop_samples)
    return hops.ravel()[lead : lead + length]


def _lead(window_samples: int, hop_samples: int) -> int:
    if not 0 < hop_samples <= window_samples:
        raise ValueError(f"A hop of {hop_samples} samples does not fit a window of {window_samples}.")
    return (window_samples - hop_samples) // 2
