"""What the checks found in a take. It is stored with the take, so that it can be judged years later."""

from typing import Literal

from sorilab_projects.records.base import Frozen

Flag = Literal[
    "clipping",
    "too quiet",
    "cut-off speech",
    "low SNR",
    "carrier missing",
    "carrier weak",
    "carrier off frequency",
    "dead channel",
    "duplicated channel",
    "lost samples",
]
Detector = Literal["overflow flag", "clock", "carrier phase", "digital silence"]


class Finding(Frozen):
    """One thing that is wrong with a take.

    Attributes:
        flag: The kind of fault.
        message: What was measured, and what to do about it.
        sample: Where it first shows, for a fault that has a place.
    """

    flag: Flag
    message: str
    sample: int | None = None


class GapDetector(Frozen):
    """A way of noticing lost samples that ran on a take, and how well it could see there.

    Attributes:
        name: `overflow flag`, `clock`, `carrier phase` or `digital silence`.
        smallest_gap_samples: The shortest gap that it would have shown.
        blind_gap_samples: The shortest gap that is so nearly whole cycles of the carrier that its
            phase does not show it. Longer gaps of whole cycles are hidden too.
        gaps: How many it found.
    """

    name: Detector
    smallest_gap_samples: int
    blind_gap_samples: int | None = None
    gaps: int = 0


class ReceiverLevel(Frozen):
    """The carrier as one ultrasonic receiver heard it.

    Attributes:
        name: The channel's name.
        level_dbfs: The median level of the carrier with its echoes; a full-scale sine is 0. None
            where the receiver heard no carrier.
        over_noise_db: That level over the noise within 2 kHz of the carrier.
    """

    name: str
    level_dbfs: float | None = None
    over_noise_db: float | None = None


class TakeCheck(Frozen):
    """The result of checking one take. A figure that could not be measured is None.

    Attributes:
        findings: What is wrong. Empty when the take is sound.
        peaks_dbfs: Each channel's largest sample.
        speech_dbov: The microphone's level while there is speech, from 100 Hz to 8 kHz; a full-scale
            sine is -3.
        noise_dbov: Its level in the pauses.
        carrier_hz: The carrier's measured frequency, by the interface's clock.
        receivers: The carrier at each receiver.
        gap_detectors: The detectors of lost samples that ran.
    """

    findings: tuple[Finding, ...] = ()
    peaks_dbfs: tuple[float, ...] = ()
    speech_dbov: float | None = None
    noise_dbov: float | None = None
    carrier_hz: float | None = None
    receivers: tuple[ReceiverLevel, ...] = ()
    gap_detectors: tuple[GapDetector, ...] = ()

    @property
    def flags(self) -> tuple[str, ...]:
        """Each kind of fault once."""
        return tuple(dict.fromkeys(finding.flag for finding in self.findings))

    @property
    def snr_db(self) -> float | None:
        if self.speech_dbov is None or self.noise_dbov is None:
            return None
        return self.speech_dbov - self.noise_dbov
