"""How the learning rate changes over a run.

A run is as far on as its steps or its time budget say, whichever is further. So a short budget gives a
finished small run, not an interrupted large one.
"""

WARM_UP_STEPS = 30


def rate_share(step: int, done: float, decay_share: float = 0.7) -> float:
    """The share of its peak that the rate has in step 0, 1, …, when the share `done` of the run is over.

    It rises over the first steps, holds, and falls to zero over the last `decay_share` of the run.
    """
    return min((step + 1) / WARM_UP_STEPS, 1, max(1 - done, 0) / decay_share)
