"""Vector quantisation by the Linde-Buzo-Gray algorithm."""

import numpy as np
from numpy.typing import NDArray

SPLIT_SHARE = 0.05
SETTLED_SHARE = 1e-3
MOST_PASSES = 30
BLOCK_VECTORS = 8192


def nearest(vectors: NDArray[np.floating], codebook: NDArray[np.floating]) -> NDArray[np.intp]:
    """(vectors,) the row of the codebook that is nearest to each, by Euclidean distance."""
    halves = np.vecdot(codebook, codebook) / 2
    blocks = np.split(vectors, range(BLOCK_VECTORS, len(vectors), BLOCK_VECTORS))
    return np.concatenate([(halves - block @ codebook.T).argmin(axis=1) for block in blocks])


def lbg(vectors: NDArray[np.floating], size: int) -> NDArray[np.float64]:
    """A (size, values) codebook for one or more (vectors, values). No chance is involved.

    It grows from the mean by splitting the cells with the most error, so `size` need not be a power
    of two. With fewer distinct vectors than `size`, some rows are never the nearest.
    """
    points = np.asarray(vectors, np.float64)
    codebook, errors = _settled(points, points[:1])
    while len(codebook) < size:
        worst = np.argsort(-errors.sum(axis=1), kind="stable")[: size - len(codebook)]
        steps = SPLIT_SHARE * np.sqrt(errors[worst])
        split = np.concatenate([codebook, codebook[worst] + steps])
        split[worst] -= steps
        codebook, errors = _settled(points, split, final=len(split) == size)
    return codebook


def _settled(
    points: NDArray[np.float64], codebook: NDArray[np.float64], *, final: bool = True
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Lloyd's passes, and each cell's squared error in each value as a share of all points."""
    columns = np.ascontiguousarray(points.T)
    energy, last = float(np.vdot(points, points)), np.inf

    def sums(values: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.stack([np.bincount(cells, column, len(codebook)) for column in values], axis=1)

    for _ in range(MOST_PASSES if final else MOST_PASSES // 3):
        cells = nearest(points, codebook)
        counts = np.bincount(cells, minlength=len(codebook))[:, None]
        codebook = np.where(counts > 0, sums(columns) / np.maximum(counts, 1), codebook)
        error = energy - float(np.sum(counts * codebook**2))
        if last - error <= SETTLED_SHARE * abs(error):
            break
        last = error
    return codebook, np.maximum(sums(columns**2) - counts * codebook**2, 0) / len(points)
