"""Kills each kind of writer at random moments, 1,000 times in all, and fills the disk under each (as root).

A round that loses confirmed work, or leaves a project that `check` faults, stops the run with its traceback.
"""

import tempfile
from pathlib import Path

import numpy as np

from tests import faults

KILLS, FULL_DISKS = 1000, 5


def kills():
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as scratch, faults.small_disk(Path(scratch, "disk")) as mounted:
        faults.prepare(Path(scratch))
        for kind in faults.WRITERS:
            writer, landed, confirmed = kind(Path(scratch)), 0, 0
            while landed < round(KILLS * kind.share_of_kills):
                pieces, mid_work = faults.kill(writer, Path(scratch, "project"), rng)
                landed, confirmed = landed + mid_work, confirmed + pieces
            fills = [faults.fill(writer, Path(scratch, "disk"), rng) for _ in range(FULL_DISKS * mounted)]
            yield {
                "Writer": kind.__name__,
                "Kills": landed,
                "Full disks": len(fills),
                "Confirmed pieces, all found again": f"{pieces:,}"
                if (pieces := confirmed + sum(fills))
                else "",
            }
