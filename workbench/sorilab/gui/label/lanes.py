"""The canvas's horizontal bands: which there are, where they lie, and how time maps to pixels."""

from dataclasses import dataclass
from typing import Literal, TypeVar

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from sorilab.gui.label.viewport import Viewport
from sorilab.labelling.open_take import OpenTake
from sorilab.labelling.tiers import Tier

LaneKind = Literal["overview", "waveform", "spectrogram", "doppler", "probability", "opinion", "tier", "axis"]
Times = TypeVar("Times", float, NDArray[np.floating])

GUTTER, MARGIN, GAP = 112, 8, 3
OVERVIEW_HEIGHT, PROBABILITY_HEIGHT, AXIS_HEIGHT = 34, 46, 22
SPEECH_HEIGHT, TIER_HEIGHT, ROW_HEIGHT = 46, 30, 18
# The signals share the height that is left, in these proportions.
SIGNAL_SHARES: dict[LaneKind, int] = {"waveform": 3, "spectrogram": 5, "doppler": 3}
LEAST_SHARE_HEIGHT = 18


@dataclass(frozen=True)
class Lane:
    """A band whose `area` shows `view`. Tier and opinion lanes have their tier."""

    kind: LaneKind
    title: str
    area: QRectF
    view: Viewport
    tier: Tier | None = None

    def x(self, sample: Times) -> Times:
        return self.area.left() + (sample - self.view.start) * (self.area.width() / self.view.span)

    def sample(self, x: Times) -> Times:
        return self.view.start + (x - self.area.left()) * (self.view.span / self.area.width())

    def unit(self, tier: Tier) -> float:
        """Samples in one time unit of a tier."""
        return self.view.rate_hz / tier.units_per_s(self.view.rate_hz)

    def between(self, start: float, stop: float) -> QRectF:
        """The part of the area from one sample to another. Qt cannot draw far outside the widget."""
        left, right = (min(max(self.x(end), -GUTTER), self.area.right() + GUTTER) for end in (start, stop))
        return QRectF(left, self.area.top(), right - left, self.area.height())


def lay_out(
    take: OpenTake, view: Viewport, doppler_title: str, width: int, height: int
) -> tuple[list[Lane], int]:
    """The lanes from the top down, and the least height that they need."""
    bands: list[tuple[LaneKind, str, int, Tier | None]] = [
        ("overview", "Whole take", OVERVIEW_HEIGHT, None),
        ("waveform", "Waveform", 0, None),
    ]
    if take.recording.columns("microphone"):
        bands.append(("spectrogram", "Spectrogram", 0, None))
    if doppler_title:
        bands.append(("doppler", doppler_title, 0, None))
    if take.probability is not None:
        bands.append(("probability", "Detector", PROBABILITY_HEIGHT, None))
    for number, opinion in enumerate(take.opinions, 1):
        bands.append(("opinion", f"{number}  {opinion.labeller}", TIER_HEIGHT, opinion.tier))
    for tier in take.tiers:
        tall = SPEECH_HEIGHT if tier.kind == "speech" else max(TIER_HEIGHT, tier.row_count * ROW_HEIGHT)
        bands.append(("tier", tier.name, tall, tier))
    bands.append(
        ("axis", "Time (s)" if view.samples < 60 * view.rate_hz else "Time (min:s)", AXIS_HEIGHT, None)
    )

    fixed = sum(band[2] + GAP for band in bands) + 2 * MARGIN
    shares = sum(SIGNAL_SHARES.get(band[0], 0) for band in bands)
    share_height = max((height - fixed) / shares, LEAST_SHARE_HEIGHT)
    lanes, top = [], MARGIN
    for kind, title, tall, shown in bands:
        area = QRectF(
            GUTTER, top, max(width - GUTTER - MARGIN, 1), tall or int(SIGNAL_SHARES[kind] * share_height)
        )
        whole = kind == "overview"
        lanes.append(Lane(kind, title, area, view.showing(0, view.samples) if whole else view, shown))
        top += int(area.height()) + GAP + (MARGIN if whole else 0)
    return lanes, fixed + shares * LEAST_SHARE_HEIGHT


def tint(colour: str, opacity: float) -> QColor:
    tinted = QColor(colour)
    tinted.setAlphaF(opacity)
    return tinted


def paint_columns(painter: QPainter, area: QRectF, shares: NDArray[np.float64], colour: QColor) -> None:
    """Fills each pixel column of an area with its share, from 0 to 1, of a colour."""
    if shares.any():
        pixels = np.empty((len(shares), 4), np.uint8)
        pixels[:, :3] = colour.red(), colour.green(), colour.blue()
        pixels[:, 3] = np.rint(np.clip(shares, 0, 1) * colour.alpha())
        painter.drawImage(area, QImage(pixels.data, len(shares), 1, QImage.Format.Format_RGBA8888).copy())
