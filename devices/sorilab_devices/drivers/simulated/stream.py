"""The simulated rig as a running device."""

import numpy as np

from sorilab_devices.contract import Block, Request
from sorilab_devices.drivers.simulated.faults import parse_faults
from sorilab_devices.drivers.simulated.inputs import INPUTS, Inputs, gain
from sorilab_devices.drivers.simulated.options import SimulatedOptions
from sorilab_devices.drivers.simulated.talker import Talker
from sorilab_devices.drivers.simulated.voices import VOICES
from sorilab_devices.pacing import PacedStream, block_samples
from sorilab_projects.errors import SorilabError

RATES_HZ = range(8_000, 384_001)
LOSS_AFTER_S = 0.5
JITTER_S = 1e-4


class SimulatedStream(PacedStream):
    """Its clock is its own, so a busy computer delays the samples but makes no fault."""

    reports_overflow = True

    def __init__(self, request: Request, options: SimulatedOptions) -> None:
        super().__init__(options.speed)
        if request.rate_hz not in RATES_HZ or not 0 < request.inputs <= INPUTS:
            raise SorilabError(
                f"The simulated rig has {INPUTS} inputs at {RATES_HZ[0]} to {RATES_HZ[-1]} Hz, "
                f"not {request.inputs} at {request.rate_hz} Hz."
            )
        if request.carrier_hz and request.carrier_hz >= request.rate_hz / 2:
            raise SorilabError(
                f"A carrier of {request.carrier_hz:g} Hz needs a sample rate over twice that, "
                f"not {request.rate_hz} Hz."
            )
        self._faults, self._every = parse_faults(options.faults), options.every
        subject_rng, rig_rng, self._clock_rng = np.random.default_rng(options.seed).spawn(3)
        self.talker = Talker(
            VOICES[options.voice], request.rate_hz, block_samples(request.rate_hz), subject_rng
        )
        self._inputs = Inputs(request, self._faults, options.head_mm, rig_rng)
        self._takes = 0
        self._cued_s = 0.0
        self._striking: dict[str, float] = {}

    def cue(self, text: str | None) -> None:
        self._takes += text is not None
        strikes = text is not None and self._takes % self._every == 0
        self._striking, self._cued_s = dict(self._faults) if strikes else {}, self._inputs.time_s
        louder_db = self._striking.get("clipping", 0) - self._striking.get("quiet", 0)
        self.talker.cue(text, gain(louder_db), runs_on="cut-off" in self._striking)

    def cover(self, receiver: int | None) -> None:
        self._inputs.covered = receiver

    def close(self) -> None:
        """There is nothing to release."""

    def next_block(self) -> Block | None:
        since_s = self._inputs.time_s - self._cued_s
        if since_s >= self._striking.get("unplug", np.inf):
            raise SorilabError("'simulated' has stopped: the fault 'unplug' has pulled its cable.")
        if since_s >= self._striking.get("hang", np.inf):
            return None
        due: dict[str, float] = self._striking if since_s >= LOSS_AFTER_S else {}
        overflow = int(due.pop("overflow", 0))
        lost = overflow + int(due.pop("gap", 0))
        while True:
            moment = self.talker.next_moment()
            samples = self._inputs.samples(moment)[lost:]
            if len(samples):
                break
            lost -= len(moment.sound)
        if zeros := int(due.pop("dropout", 0)):
            samples[:zeros] = 0
            due["dropout"] = max(zeros - len(samples), 0)
        clock_s = self._inputs.time_s + self._clock_rng.uniform(0, JITTER_S)
        return Block(samples, clock_s, bool(overflow), moment.speech[lost:])
