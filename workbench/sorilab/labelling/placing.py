"""Between a label file's tracks, in seconds, and a recording's tiers, in samples and frames."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from sorilab.exchange.labels.tracks import TIMIT_RATE_HZ, Mark, Span, Track
from sorilab.labelling.tiers import FRAMES_PER_S, NON_SPEECH, SPEECH, STATES, Tier, runs, whole_frames
from sorilab.wording import counted, duration
from sorilab_projects import SorilabError
from sorilab_projects.records.labels import SPEECH_TIER, Label
from sorilab_projects.records.recordings import Recording

LONGEST_S = 10_000_000
SPEECH_WORDS = (SPEECH, "sounding", "1", "음성")
NON_SPEECH_WORDS = (
    *(NON_SPEECH, "nonspeech", "non_speech", "non speech", "no speech", "0", "비음성", "무음", "묵음"),
    *("silence", "silent", "sil", "<sil>", "!sil", "[sil]", "silb", "sile", "sp", "{sp}", "{sl}", "<eps>"),
    *("pause", "pau", "<p:>", "<p>", "h#", "#", "_", "<nib>", "{ns}", "{br}"),
    *("noise", "<noise>", "[noise]", "music", "breath"),
)
"""What aligners, corpora and people call time without speech. Case does not matter."""
_FULL_CONTEXT = re.compile(r"(?:[^\s^-]+\^)?[^\s-]+-(?P<phone>[^\s+]+)\+\S+")


def track_of(tier: Tier, rate_hz: int) -> Track:
    units = tier.units_per_s(rate_hz)
    marks = [Mark(start / units, stop / units, text) for start, stop, text in tier.labels]
    return Track(tier.name, marks, tier.kind == "point")


def in_seconds(track: Track, recording: Recording, notes: list[str]) -> Track:
    """The track in seconds. Times that no recording can have are refused."""
    rate_hz = 1 if track.unit == "seconds" else recording.rate_hz
    if track.unit == "TIMIT samples" and rate_hz != TIMIT_RATE_HZ:
        # Corpora at other rates borrow the format, and TIMIT itself is often resampled.
        last = max((mark.end for mark in track.marks), default=0)
        if not 0.75 * recording.samples <= last <= 1.01 * recording.samples:
            rate_hz = TIMIT_RATE_HZ
        notes.append(f"The times are read as samples at {rate_hz:,} Hz.")
    marks = [Mark(start / rate_hz, end / rate_hz, _storable(text)) for start, end, text in track.marks]
    if wild := [time for mark in marks for time in mark[:2] if not abs(time) <= LONGEST_S]:
        raise SorilabError(
            f"“{track.name}” has the time {wild[0]:g} s, which no recording has. Check its unit."
        )
    return replace(track, name=_storable(track.name), marks=marks, unit="seconds")


def without_fillers(track: Track) -> Track:
    """A TextGrid's blank intervals are gaps, not labels. Two in a row stay, to hold their boundary."""
    blank = [False, *(not track.points and not mark.text.strip() for mark in track.marks), False]
    kept = [mark for at, mark in enumerate(track.marks) if not blank[at + 1] or blank[at] or blank[at + 2]]
    return replace(track, marks=kept)


def free_tier(track: Track, name: str, recording: Recording, notes: list[str]) -> Tier:
    """Every mark at its nearest samples, with a note on those that overlap or lie outside the sound."""
    rate_hz = recording.rate_hz
    labels = (Label(round(start * rate_hz), round(end * rate_hz), text) for start, end, text in track.marks)
    tier = Tier.of(name, "point" if track.points else "interval", labels)
    overlapping = tier.starts[1:] < np.maximum.accumulate(tier.stops)[:-1]
    for unusual, how in (
        (overlapping, "overlapping an earlier one"),
        (tier.starts < 0, "starting before the sound"),
        (tier.stops > recording.samples + 1, f"past the end of the sound ({duration(recording.duration_s)})"),
    ):
        if unusual.any():
            notes.append(f"“{name}” keeps {counted(int(unusual.sum()), 'label')} {how}.")
    return tier


def is_speech_track(track: Track) -> bool:
    """Whether a track is a speech tier as it stands: by its name and words, or, with no name, its words."""
    texts = {mark.text.strip().casefold() for mark in track.marks} - {""}
    if track.points:
        return False
    if track.named:
        return track.name.strip().casefold() == SPEECH_TIER and texts <= {*SPEECH_WORDS, *NON_SPEECH_WORDS}
    return bool(texts) and {text.replace("-", "").replace("_", "") for text in texts} <= {SPEECH, "nonspeech"}


def speech_from(
    tracks: Sequence[Track],
    recording: Recording,
    non_speech: Collection[str],
    silence_s: Span | None,
    notes: list[str],
) -> Tier:
    """The speech tier that these tracks imply: speech wherever any has a label that is no non-speech word.

    Within `silence_s`, time without a label is non-speech and neighbours of one state are joined. With
    None it stays unlabelled, and every boundary is kept.
    """
    count = whole_frames(recording.samples, recording.rate_hz)
    quiet = {word.strip().casefold() for word in non_speech}
    labels = [
        Label(round(start * FRAMES_PER_S), round(end * FRAMES_PER_S), _state(text, quiet))
        for track in tracks
        for start, end, text in track.marks
    ]
    frames = np.full(count, -1, np.int8)
    if silence_s:
        frames[max(round(silence_s[0] * FRAMES_PER_S), 0) : max(round(silence_s[1] * FRAMES_PER_S), 0)] = 0
    for value in (0, 1):
        for start, stop, state in labels:
            if state == STATES[value]:
                frames[max(start, 0) : max(stop, 0)] = value
    cuts = {time for start, stop, _ in runs(frames) for time in (start, stop)}
    if not silence_s:
        cuts |= {time for label in labels for time in label[:2] if 0 < time < count}
    pieces = [Mark(start, stop, STATES[int(frames[start])]) for start, stop in pairwise(sorted(cuts))]
    kept = without_fillers(Track(SPEECH_TIER, pieces)).marks
    times = np.array([mark[:2] for track in tracks for mark in track.marks]) * FRAMES_PER_S
    if not np.allclose(times, times.round(), rtol=0, atol=1e-4):
        notes.append("The speech tier's boundaries are moved to the nearest 10 ms.")
    if unlabelled := int((frames < 0).sum()):
        notes.append(f"{unlabelled / FRAMES_PER_S:.2f} s of the speech tier stay unlabelled.")
    return Tier(
        SPEECH_TIER, "speech", tuple(Label(int(start), int(stop), text) for start, stop, text in kept)
    )


def speech_losses(track: Track, recording: Recording) -> list[str]:
    """What of a track the speech tier cannot hold, in phrases like `2 labels outside the sound`."""
    marks = sorted(mark for mark in track.marks if mark.text.strip())
    starts, ends = (np.round(np.array([mark[side] for mark in marks]) * FRAMES_PER_S) for side in (0, 1))
    last = whole_frames(recording.samples, recording.rate_hz) + 1  # a label may end with the sound
    faults = {
        "outside the sound": (starts < 0) | (ends > last),
        "overlapping another": starts[1:] < np.maximum.accumulate(ends)[:-1],
        "shorter than a frame": starts == ends,
    }
    return [f"{counted(int(found.sum()), 'label')} {how}" for how, found in faults.items() if found.any()]


def silent_words(tracks: Sequence[Track], non_speech: Collection[str]) -> list[str]:
    """Which of the tracks' texts count as non-speech, to show that no spoken word is among them."""
    quiet = {word.strip().casefold() for word in non_speech}
    return sorted({_word(mark.text) for track in tracks for mark in track.marks} & quiet)


def _storable(text: str) -> str:
    """HDF5 text ends at a zero, and fixed-width exports leave some."""
    return text.replace("\0", "")


def _state(text: str, quiet: set[str]) -> str:
    return "" if not text.strip() else NON_SPEECH if _word(text) in quiet else SPEECH


def _word(text: str) -> str:
    """The text without case or, of a triphone or full-context label like `x^x-sil+hh=iy`, its own phone."""
    context = _FULL_CONTEXT.fullmatch(text.strip())
    return (context["phone"] if context else text.strip()).casefold()
