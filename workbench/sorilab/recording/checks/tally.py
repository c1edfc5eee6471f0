"""Statistics of any number of levels, in fixed memory."""

import numpy as np
from numpy.typing import ArrayLike

from sorilab.dsp.levels import FLOOR_DB

_CEILING_DB = 20.0
_STEP_DB = 0.05
_LEVELS_DB = np.arange(FLOOR_DB, _CEILING_DB, _STEP_DB)


class Tally:
    """A histogram of levels in decibels."""

    def __init__(self) -> None:
        self._counts = np.zeros(len(_LEVELS_DB), np.int64)

    def add(self, levels_db: ArrayLike) -> None:
        bins = np.rint((np.ravel(levels_db) - FLOOR_DB) / _STEP_DB).astype(int)
        np.add.at(self._counts, bins.clip(0, len(_LEVELS_DB) - 1), 1)

    def count(self, low_db: float = -np.inf, high_db: float = np.inf) -> int:
        return int(self._counts[self._between(low_db, high_db)].sum())

    def quantile_db(self, share: float) -> float:
        """The level that this share of all are at or under; the floor while there are none."""
        return float(_LEVELS_DB[np.searchsorted(self._counts.cumsum(), share * self.count())])

    def mean_power(self, low_db: float = -np.inf, high_db: float = np.inf) -> float:
        """Of the levels from `low_db` up to `high_db`; 0 where there are none."""
        span = self._between(low_db, high_db)
        return float(self._counts[span] @ 10 ** (_LEVELS_DB[span] / 10)) / max(self.count(low_db, high_db), 1)

    def _between(self, low_db: float, high_db: float) -> slice:
        return slice(*np.searchsorted(_LEVELS_DB, [low_db, high_db]))
