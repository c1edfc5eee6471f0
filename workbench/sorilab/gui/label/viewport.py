"""The stretch of a recording that is in view, and the marks on its time axis."""

import math
from dataclasses import dataclass, replace

FEWEST_SAMPLES = 16
CLOCK_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400)


@dataclass(frozen=True)
class Viewport:
    """`start` and `stop` are samples, with fractions so that zooming stays on the pointer."""

    samples: int
    rate_hz: int
    start: float
    stop: float

    @property
    def span(self) -> float:
        return self.stop - self.start

    def showing(self, start: float, stop: float) -> "Viewport":
        """As near to this stretch as the sound allows, keeping its length first."""
        whole = max(self.samples, 1)
        span = min(max(stop - start, FEWEST_SAMPLES), whole)
        first = min(max((start + stop - span) / 2, 0), whole - span)
        return replace(self, start=first, stop=first + span)

    def panned(self, samples: float) -> "Viewport":
        return self.showing(self.start + samples, self.stop + samples)

    def zoomed(self, factor: float, about: float) -> "Viewport":
        """`factor` times as close, with the sample `about` staying where it is on the screen."""
        factor = min(factor, self.span / FEWEST_SAMPLES)
        return self.showing(about - (about - self.start) / factor, about + (self.stop - about) / factor)

    def revealing(self, start: float, stop: float) -> "Viewport":
        """The same zoom, moved only if the stretch is out of sight."""
        if self.start <= start and stop <= self.stop:
            return self
        return self.panned((start + stop - self.start - self.stop) / 2)

    def ticks(self, most: int) -> list[tuple[float, str]]:
        """At most about `most` round times, as (sample, text)."""
        step_s = round_step(self.span / self.rate_hz / max(most, 1))
        if step_s > 1:
            step_s = next((step for step in CLOCK_STEPS_S if step >= step_s), step_s)
        decimals = max(-math.floor(math.log10(step_s)), 0)
        step = step_s * self.rate_hz
        numbers = range(math.ceil(self.start / step), math.floor(self.stop / step) + 1)
        return [(number * step, self.clock(number * step, decimals)) for number in numbers]

    def clock(self, sample: float, decimals: int = 3) -> str:
        """`2.50` in a take of under a minute, else `12:02.50` or `1:12:02.50`."""
        minutes, seconds = divmod(round(sample / self.rate_hz, decimals), 60)
        if self.samples < 60 * self.rate_hz:
            return f"{60 * minutes + seconds:.{decimals}f}"
        text = f"{seconds:0{decimals + 3 if decimals else 2}.{decimals}f}"
        hours, minutes = divmod(int(minutes), 60)
        return f"{hours}:{minutes:02}:{text}" if hours else f"{minutes}:{text}"


def round_step(least: float) -> float:
    """The smallest of 1, 2 or 5 times a power of ten that is at least `least`."""
    decade = 10.0 ** math.floor(math.log10(least))
    return next(factor * decade for factor in (1, 2, 5, 10) if factor * decade >= least)
