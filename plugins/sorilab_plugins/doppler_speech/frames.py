"""The frames of a side's takes, and the examples that training draws from them."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sorilab_plugins.doppler_speech.representation import Floats, Moments, Representation
from sorilab_plugins.doppler_speech.spool import Spool

Places = NDArray[np.int64]
"""(examples, 2): the number of a take's speech, and the frame before which the example ends."""


class Frames:
    """Takes' Doppler frames and their speech frames. Speech number n goes with take n modulo the takes."""

    def __init__(self, representation: Representation, doppler: Spool, speech: Spool) -> None:
        self.representation, self.doppler, self.speech = representation, doppler, speech

    @cached_property
    def moments(self) -> tuple[Moments, Moments]:
        """Of the Doppler frames, and of the speech frames."""
        doppler, speech = (
            Moments.over(one[n] for n in range(len(one))) for one in (self.doppler, self.speech)
        )
        return doppler, speech

    def places(self, rng: np.random.Generator) -> Places:
        """Examples that score every frame about once, in a random order."""
        stride, found = self.representation.scored, []
        for number, length in enumerate(self.speech.lengths):
            ends = np.arange(rng.integers(stride) + 1, length + stride, stride).clip(
                min(stride, length), length
            )
            found.append(np.column_stack([np.full(len(ends), number), ends]))
        return rng.permutation(np.concatenate(found))

    def examples(self, places: Places) -> tuple[Floats, Floats]:
        """(examples, span, receivers, values) of Doppler, and (examples, scored, bins) of speech."""
        span, scored, ends = self.representation.span, self.representation.scored, places.tolist()
        return (
            np.stack(
                [self.doppler.rows(number % len(self.doppler), end - span, end) for number, end in ends]
            ),
            np.stack([self.speech.rows(number, end - scored, end) for number, end in ends]),
        )

    def mismatched(self, texts: Sequence[str], rng: np.random.Generator) -> "Frames":
        """Each take with the speech of another sentence.

        That speech starts at a random frame, or the pauses at both ends of every take would still match.
        """
        speech, others_exist = Spool(), len(set(texts)) > 1
        for number, length in enumerate(self.speech.lengths):
            other = number
            while others_exist and texts[other % len(texts)] == texts[number % len(texts)]:
                other = int(rng.integers(len(self.speech)))
            wrong = self.speech[other]
            speech.append(wrong.take(rng.integers(len(wrong)) + np.arange(length), axis=0, mode="wrap"))
        return Frames(self.representation, self.doppler, speech)
