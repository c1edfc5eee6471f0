"""NIST's RTTM: who speaks when, perhaps in several recordings."""

from collections import Counter, defaultdict
from pathlib import Path

from sorilab.exchange.labels.rows import number, untimed, words
from sorilab.exchange.labels.tracks import LabelFile, Labelled, Mark, Track, checked
from sorilab.wording import counted

USUAL_NAME = "speakers"
_NOTHING = "<NA>"
_TIER_NAMES = {"SPEAKER": USUAL_NAME, "LEXEME": "words"}
_UNTIMED_TYPES = ("SPKR-INFO",)


def read_rttm(path: Path) -> LabelFile:
    """One tier for each type of line. A turn's text is its speaker, and turns may overlap."""
    marks: dict[tuple[str, str], list[Mark]] = defaultdict(list)
    passed: Counter[str] = Counter()
    for at, cells in words(path, 10):
        kind, recording, _, start, duration, word, subtype, speaker = [*cells, *[_NOTHING] * 7][:8]
        kind, start_s = kind.upper(), number(start)
        duration_s = 0.0 if duration == _NOTHING and kind != "SPEAKER" else number(duration)
        if kind.startswith((";", "#")) or kind in _UNTIMED_TYPES:
            passed[kind] += 1
        elif start_s is None or duration_s is None:
            raise untimed(path, at, cells, "an RTTM type, file, channel, start and duration of")
        else:
            texts = [speaker] if kind == "SPEAKER" else [word, subtype]
            text = next((text for text in texts if text != _NOTHING), kind.lower())
            mark = Mark(start_s, round(start_s + duration_s, 9), text)
            marks[recording, kind].append(checked(mark, path, f"line {at}"))
    tracks = [
        Track(
            _TIER_NAMES.get(kind, kind.lower()),
            found,
            named=False,
            recording=recording,
            gaps_are_silence=kind == "SPEAKER",
        )
        for (recording, kind), found in marks.items()
    ]
    notes = [
        f"{counted(passed[kind], kind + ' line')} hold no times." for kind in _UNTIMED_TYPES if passed[kind]
    ]
    return LabelFile(tracks, notes=notes)


def write_rttm(path: Path, labelled: Labelled) -> list[str]:
    """The one track's labels as turns, each label's text as its speaker."""
    (track,) = labelled.tracks
    recording = _one_word(labelled.name)
    lines = (
        f"SPEAKER {recording} 1 {start:.6f} {end - start:.6f} <NA> <NA> {_one_word(text)} <NA> <NA>\n"
        for start, end, text in track.marks
    )
    path.write_text("".join(lines), encoding="utf-8")
    if changed := sum(mark.text != _one_word(mark.text) for mark in track.marks):
        return [f"RTTM allows one word: {counted(changed, 'label')} of “{track.name}” are changed to fit."]
    return []


def _one_word(text: str) -> str:
    return "_".join(text.split()) or _NOTHING
