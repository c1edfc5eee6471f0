"""Whole numbers of given widths in bits, packed into bytes with the highest bit first."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sorilab_plugins.long_term_prediction.front_end import Indexes

WIDEST = 16


def packed(fields: Iterable[tuple[ArrayLike, ArrayLike]]) -> bytes:
    """Each field is an array of values, and their widths in a shape that broadcasts to it."""
    pieces = []
    for values, widths in fields:
        words = np.ascontiguousarray(values, ">u2")
        bits = np.unpackbits(words.view(np.uint8)).reshape(*words.shape, WIDEST)
        pieces.append(bits[_kept(words.shape, widths)])
    return np.packbits(np.concatenate(pieces)).tobytes()


class Reader:
    """Reads back the fields of `packed`, one after another."""

    def __init__(self, content: bytes) -> None:
        self._bits = np.unpackbits(np.frombuffer(content, np.uint8))

    @property
    def bits_left(self) -> int:
        return len(self._bits)

    def read(self, shape: tuple[int, ...], widths: ArrayLike) -> Indexes:
        """Raises `EOFError`, before it takes any memory, if the bits run out."""
        spread = np.broadcast_to(widths, shape)
        if spread.size > len(self._bits) or (count := int(spread.sum())) > len(self._bits):
            raise EOFError
        bits = np.zeros((*shape, WIDEST), np.uint8)
        bits[_kept(shape, widths)], self._bits = np.split(self._bits, [count])
        return np.packbits(bits).view(">u2").reshape(shape).astype(np.intp)


def _kept(shape: tuple[int, ...], widths: ArrayLike) -> NDArray[np.bool_]:
    return np.broadcast_to(np.arange(WIDEST, 0, -1) <= np.asarray(widths)[..., None], (*shape, WIDEST))
