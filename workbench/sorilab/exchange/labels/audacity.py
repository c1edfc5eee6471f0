"""Audacity's label track: start, end and text, separated by tabs."""

from pathlib import Path

from sorilab.exchange.labels.rows import timed_marks
from sorilab.exchange.labels.tracks import LabelFile, Labelled, Track, all_points
from sorilab.exchange.text import read_text
from sorilab.wording import counted

USUAL_NAME = "labels"
_SPECTRAL_LINE = "\\"


def read_audacity(path: Path) -> LabelFile:
    lines = [(at, line.strip()) for at, line in enumerate(read_text(path).split("\n"), 1) if line.strip()]
    separator = "\t" if any("\t" in line for _, line in lines) else None  # typed by hand, it has spaces
    rows = [(at, line.split(separator, 2)) for at, line in lines if not line.startswith(_SPECTRAL_LINE)]
    notes: list[str] = []
    marks = timed_marks(path, rows, notes)
    if spectral := len(lines) - len(rows):
        notes.append(f"The frequency ranges of {counted(spectral, 'label')} are not kept, only their times.")
    return LabelFile([Track(USUAL_NAME, marks, all_points(marks), named=False)], notes=notes)


def write_audacity(path: Path, labelled: Labelled) -> list[str]:
    """The one track. Nine decimals keep every sample, where Audacity's own six would not at 768 kHz."""
    (track,) = labelled.tracks
    texts = [" ".join(mark.text.replace("\t", " ").splitlines()) for mark in track.marks]
    lines = (f"{m.start:.9f}\t{m.end:.9f}\t{text}\n" for m, text in zip(track.marks, texts, strict=True))
    path.write_text("".join(lines), encoding="utf-8")
    if changed := sum(mark.text != text for mark, text in zip(track.marks, texts, strict=True)):
        return [f"Line breaks and tabs became spaces in {counted(changed, 'label')} of “{track.name}”."]
    return []
