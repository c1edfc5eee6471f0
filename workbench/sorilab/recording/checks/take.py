"""Checking a take while the subject is still there."""

from collections.abc import Iterable, Iterator

import numpy as np

from sorilab.dsp.baseband import require_room
from sorilab.recording.checks.channels import ChannelCheck
from sorilab.recording.checks.gaps import Gaps, clock_gaps, lost_samples
from sorilab.recording.checks.setup import Delivery, Piece, Setup
from sorilab.recording.checks.speech import SpeechCheck
from sorilab.recording.checks.ultrasound import UltrasoundCheck
from sorilab_projects.records.checks import Finding, TakeCheck
from sorilab_projects.sound import Samples, to_floats

__all__ = ["Delivery", "Setup", "check_take"]


def check_take(blocks: Iterable[Samples], setup: Setup, delivery: Delivery | None = None) -> TakeCheck:
    """Checks consecutive (samples, channels) blocks of any sizes. The result does not depend on them."""
    channels = ChannelCheck(setup)
    speech = None if setup.microphone is None else SpeechCheck(setup, setup.microphone)
    ultrasound = None
    if setup.receivers and setup.carrier_hz:
        require_room(setup.rate_hz, setup.carrier_hz)
        ultrasound = UltrasoundCheck(setup, setup.carrier_hz)

    samples = 0
    for piece in _pieces(blocks, setup.rate_hz, len(setup.names)):
        for check in (channels, speech, ultrasound):
            if check:
                check.add(piece, samples)
        samples += piece.shape[1]
    if not samples:
        return TakeCheck(findings=(Finding(flag="lost samples", message="The take holds no samples."),))

    gaps = [
        *_delivery_gaps(delivery or Delivery(), setup.rate_hz),
        *(ultrasound.gaps() if ultrasound else ()),
    ]
    findings = [*lost_samples(gaps, setup.rate_hz), *channels.findings()]
    result = TakeCheck(peaks_dbfs=channels.peaks_dbfs, gap_detectors=tuple(seen.detector for seen in gaps))
    if speech and setup.microphone not in channels.constant:
        findings += speech.findings()
        result = result.replace(**speech.levels()._asdict())
    if ultrasound:
        findings += ultrasound.findings(channels.constant)
        result = result.replace(carrier_hz=ultrasound.carrier_hz, receivers=ultrasound.receivers())
    return result.replace(findings=findings)


def _delivery_gaps(delivery: Delivery, rate_hz: int) -> Iterator[Gaps]:
    if delivery.overflows is not None:
        yield Gaps("overflow flag", 1, sorted(map(int, delivery.overflows)))
    if delivery.clock is not None and len(delivery.clock) and (seen := clock_gaps(delivery.clock, rate_hz)):
        yield seen


def _pieces(blocks: Iterable[Samples], size: int, channels: int) -> Iterator[Piece]:
    """Pieces of `size` samples, each valid until the next. The last one takes the rest too."""
    held, filled = np.empty((channels, 2 * size), np.float32), 0
    for block in blocks:
        rest = block
        while len(rest):
            taken = min(len(rest), 2 * size - filled)
            held[:, filled : filled + taken] = to_floats(rest[:taken]).T
            rest, filled = rest[taken:], filled + taken
            if filled == 2 * size:
                yield held[:, :size]
                held[:, :size], filled = held[:, size:], size
    if filled:
        yield held[:, :filled]
