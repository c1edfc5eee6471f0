"""What a test of a given size can show, before anyone has sat it."""

import math

ALPHA = 0.05
POWER = 0.8
# Standard deviations on a five-point scale, as shares of its span. Only these blur a comparison: a
# listener's own leniency and a sentence's own difficulty are the same for both systems, and cancel.
LISTENER_BY_SYSTEM = SENTENCE_BY_SYSTEM = 0.2 / 4
RESIDUAL = 0.6 / 4


def detectable_difference(
    listeners: int,
    sentences: int,
    scale_span: float = 4.0,
    votes_per_system: float | None = None,
    comparisons: int = 1,
) -> float:
    """The difference between two systems, in scale points, that the test finds four times in five.

    `votes_per_system` is less than listeners × sentences in a Latin square. With several
    `comparisons`, this is for the pair that Holm's correction treats most strictly. The answer is
    infinite where nothing can be shown.
    """
    from scipy.special import stdtrit  # the window imports this module, and starts without scipy

    votes = listeners * sentences if votes_per_system is None else votes_per_system
    if listeners < 2 or sentences < 2 or votes < 2:
        return math.inf
    rest = 2 * RESIDUAL**2 / votes
    over_listeners = 2 * LISTENER_BY_SYSTEM**2 / listeners + rest
    over_sentences = 2 * SENTENCE_BY_SYSTEM**2 / sentences + rest
    variance = over_listeners + over_sentences - rest
    freedom = variance**2 / (
        over_listeners**2 / (listeners - 1) + over_sentences**2 / (sentences - 1) + rest**2 / (votes - 1)
    )
    critical = stdtrit(freedom, 1 - ALPHA / (2 * max(comparisons, 1)))
    return float(scale_span * (critical + stdtrit(freedom, POWER)) * math.sqrt(variance))
