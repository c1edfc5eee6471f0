"""A simulated take at once, with no recorder and no waiting."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sorilab_devices.contract import Block, Request
from sorilab_devices.drivers.simulated.options import SimulatedOptions
from sorilab_devices.drivers.simulated.stream import SimulatedStream
from sorilab_devices.drivers.simulated.voices import VoiceName
from sorilab_projects.errors import SorilabError

PRE_ROLL_S = 0.5
POST_ROLL_S = 0.4
LABELS_A_SECOND = 100


@dataclass(frozen=True)
class SimulatedTake:
    """What the recorder would have got from the simulated rig.

    Attributes:
        samples: (samples, inputs), left-justified. Input 0 is the microphone, the rest are receivers.
        speech: (samples,): where the subject speaks.
        clock: (blocks, 2): the samples delivered so far, and the time in seconds.
        overflows: The samples before which the device said that it lost some.
    """

    rate_hz: int
    samples: NDArray[np.int32]
    speech: NDArray[np.bool_]
    clock: NDArray[np.float64]
    overflows: tuple[int, ...]

    @property
    def speech_frames(self) -> NDArray[np.int8]:
        """The true label of each whole 10 ms, taken at its middle: 1 for speech, 0 for none."""
        frames = np.arange(len(self.speech) * LABELS_A_SECOND // self.rate_hz)
        return self.speech[(2 * frames + 1) * self.rate_hz // (2 * LABELS_A_SECOND)].astype(np.int8)


def simulate_take(
    text: str,
    voice: VoiceName = "ara",
    seed: int = 0,
    faults: str | Sequence[str] = (),
    rate_hz: int = 192_000,
    inputs: int = 5,
    carrier_hz: float | None = 40_000,
    seconds: float | None = None,
) -> SimulatedTake:
    """`text` read once, between pre-roll and post-roll. `seconds` ends it that long after the cue.

    Empty text is free talk, which needs `seconds`. With one input there is no carrier.
    """
    if not text and seconds is None:
        raise SorilabError("Free talk has no end of its own. Give a text, or the seconds.")
    options = SimulatedOptions(
        voice=voice, seed=seed, faults=faults if isinstance(faults, str) else ",".join(faults)
    )
    stream = SimulatedStream(Request(rate_hz, inputs, carrier_hz if inputs > 1 else None), options)
    blocks: list[Block] = []

    def run(duration_s: float) -> None:
        left = duration_s * rate_hz
        while left > 0:
            if (block := stream.next_block()) is None:
                raise SorilabError("The simulated rig has hung, so the take cannot end.")
            blocks.append(block)
            left -= len(block.samples)

    run(PRE_ROLL_S)
    stream.cue(text)
    while seconds is None and stream.talker.reading:
        run(1 / rate_hz)
    run(POST_ROLL_S if seconds is None else seconds)
    ends = np.cumsum([len(block.samples) for block in blocks])
    return SimulatedTake(
        rate_hz,
        np.concatenate([block.samples for block in blocks]),
        np.concatenate([block.speech for block in blocks if block.speech is not None]),
        np.column_stack([ends, [block.clock_s for block in blocks]]),
        tuple(
            int(end) - len(block.samples) for end, block in zip(ends, blocks, strict=True) if block.overflow
        ),
    )
