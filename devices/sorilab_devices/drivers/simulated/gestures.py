"""From words to smooth movements of the articulators, and what the larynx does meanwhile."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sorilab_devices.drivers.simulated.phones import PHONES, REST, VOWELS, Pose, Segment
from sorilab_devices.drivers.simulated.spelling import Word
from sorilab_devices.drivers.simulated.voices import Voice

Floats = NDArray[np.float64]

FRAME_RATE_HZ = 250
LEAD_S = 0.18
TAIL_S = 0.14
# How long each articulator takes over a movement: the jaw is heavy, and the tongue's tip is light.
SMOOTHING_S = Pose(jaw=0.11, front=0.11, rounding=0.15, lips=0.1, tip=0.07, curl=0.1)
SOURCE_SMOOTHING_S = 0.016


class Gestures(NamedTuple):
    """One breath of speech, a value every 4 ms. It starts and ends at rest. See `Segment` for the sources.

    Attributes:
        poses: (frames, articulators), in the order of `Pose`.
        speech: From the first sound to the last, with the silent closures between them.
    """

    poses: Floats
    voicing: Floats
    breath: Floats
    hiss: Floats
    hiss_hz: Floats
    nasal: Floats
    pitch_hz: Floats
    speech: NDArray[np.bool_]


def smoothed(track: Floats, span_s: float) -> Floats:
    reach = max(round(span_s * FRAME_RATE_HZ / 2), 1)
    window = np.hanning(2 * reach + 1)
    return np.convolve(np.pad(track, reach, "edge"), window / window.sum(), "valid")


def gestures(
    words: Sequence[Word], voice: Voice, rng: np.random.Generator, rising: bool = False, drawl: float = 1.0
) -> Gestures:
    """`rising` ends like a question. `drawl` lengthens the last vowel that many times more."""
    timed = [(Segment(LEAD_S, REST), 0.0), *_timed(words, voice, rng, drawl), (Segment(TAIL_S, REST), 0.0)]
    segments = [segment for segment, _ in timed]
    ends = np.rint(np.cumsum([segment.duration_s for segment in segments]) * FRAME_RATE_HZ).astype(int)
    lengths = np.diff(ends, prepend=0)

    def track(values: Sequence[float], span_s: float) -> Floats:
        held = np.repeat(values, lengths)
        known = np.flatnonzero(~np.isnan(held))
        return smoothed(np.interp(np.arange(len(held)), known, held[known]), span_s) if len(known) else held

    targets = zip(*(segment.pose for segment in segments), strict=True)
    poses = np.stack([track(*pair) for pair in zip(targets, SMOOTHING_S, strict=True)], axis=1)
    _, _, *sources = zip(*segments, strict=True)
    voicing, breath, hiss, hiss_hz, nasal = (track(source, SOURCE_SMOOTHING_S) for source in sources)

    sounding = np.flatnonzero(np.repeat([s.voicing + s.breath + s.hiss > 0 for s in segments], lengths))
    along = (np.arange(len(poses)) - sounding[0]) / (sounding[-1] + 1 - sounding[0])
    ending = np.clip(1 - (1 - along) * (sounding[-1] - sounding[0]) / (0.35 * FRAME_RATE_HZ), 0, 1)
    accents = track([accent for _, accent in timed], 0.22)
    wander = smoothed(rng.standard_normal(len(poses)), 0.12) * 1.5
    semitones = 0.5 - 3.5 * along.clip(0, 1) + 4.5 * accents + wander + (7 if rising else -3) * ending**2
    effort = (1 - 0.2 * along.clip(0, 1)) * (1 - 0.5 * ending**3) * (1 + 0.3 * accents)
    return Gestures(
        poses,
        voicing * effort,
        breath,
        hiss,
        np.nan_to_num(hiss_hz, nan=4000),
        nasal,
        voice.pitch_hz * 2 ** (semitones / 12),
        (along >= 0) & (along < 1),
    )


def _timed(
    words: Sequence[Word], voice: Voice, rng: np.random.Generator, drawl: float
) -> Iterator[tuple[Segment, float]]:
    """Each segment with the duration that it has here, and the strength of its pitch accent."""
    tempo = voice.tempo * rng.uniform(0.94, 1.06)
    for number, word in enumerate(words, 1):
        vowels = [place for place, name in enumerate(word.phones) if name in VOWELS] or [0]
        accent = rng.uniform(0.4, 1.0) * word.accented
        for place, name in enumerate(word.phones):
            stressed = word.accented and place == vowels[0]
            stretch = rng.uniform(0.9, 1.1) * (1.15 if stressed else 0.9) / tempo
            if number == len(words) and place >= vowels[-1]:
                stretch *= 1.45 * (drawl if place == vowels[-1] else 1)
            for segment in PHONES[name]:
                yield segment._replace(duration_s=segment.duration_s * stretch), accent * stressed
