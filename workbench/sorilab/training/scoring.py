"""Scoring sound files against their clean references."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

from sorilab.corpus.lookup import normal
from sorilab.dsp.alignment import delay_samples, shifted
from sorilab.exchange.mono import Mono, read_mono
from sorilab.exchange.sound_files import sound_files_in
from sorilab.progress import SILENT, Progress
from sorilab.training.measures import chosen_measures, measure
from sorilab.training.threads import one_thread
from sorilab.wording import SIMULATED_FIGURES, listed
from sorilab_projects import SorilabError

LONGEST_S = 2 * 3600
# The delay is found on this much sound from the reference's first activity.
ALIGNING_S = 60


class FileScores(NamedTuple):
    """One file's measures by key, why any is missing, and how late it ran; None if that is not found."""

    name: str
    values: dict[str, float]
    missing: dict[str, str]
    delay_ms: float | None = None
    simulated: bool = False


class Scored(NamedTuple):
    """Each file's scores. A missing measure is counted, and never enters a mean."""

    files: list[FileScores]

    @property
    def counts(self) -> dict[str, int]:
        """By measure key, how many files have it."""
        return dict(Counter(key for file in self.files for key in file.values))

    @property
    def means(self) -> dict[str, float]:
        return {
            key: fmean(file.values[key] for file in self.files if key in file.values) for key in self.counts
        }

    @property
    def notes(self) -> list[str]:
        reasons: dict[str, tuple[dict[str, None], dict[str, None]]] = defaultdict(lambda: ({}, {}))
        for file in self.files:
            for key, why in file.missing.items():
                reasons[why][0][key] = reasons[why][1][file.name] = None
        notes = [
            f"Missing for {listed(names, 3)}, because {why}: {', '.join(keys)}."
            for why, (keys, names) in reasons.items()
        ]
        if late := [f"{file.name} ({file.delay_ms:g} ms)" for file in self.files if file.delay_ms]:
            notes.append(f"A delay was taken out of {listed(late, 3)}.")
        if adrift := [file.name for file in self.files if file.delay_ms is None and file.values]:
            notes.append(f"No delay could be found for {listed(adrift, 3)}. Is it the same utterance?")
        return notes + [SIMULATED_FIGURES] * any(file.simulated for file in self.files)


@one_thread()
def score(
    reference: str | Path, degraded: str | Path, *, measures: Sequence[str] = (), progress: Progress = SILENT
) -> Scored:
    """Scores a file, or each file of a folder against the reference with its stem.

    The degraded sound is mixed to mono and brought to the reference's rate, and a constant delay is
    taken out. In a folder, a file that cannot be scored has all its measures missing.
    """
    keys = chosen_measures(measures or None)
    reference, degraded = Path(reference), Path(degraded)
    if not (reference.is_dir() or degraded.is_dir()):
        return Scored([_score_pair(reference, degraded, keys)])
    for path in (reference, degraded):
        if not path.is_dir():
            raise SorilabError(f"Give two files or two folders: {path} is not a folder.")
    references: dict[str, list[Path]] = {}
    for path in sound_files_in(reference):
        references.setdefault(_stem(path), []).append(path)
    paths = sound_files_in(degraded)
    if not any(_stem(path) in references for path in paths):
        raise SorilabError(f"No sound file in {degraded} has the name of one in {reference}.")
    rows = []
    for path in progress.each(paths, "Scoring"):
        matches = references.get(_stem(path), [])
        if len(matches) > 1:
            matches = [
                one
                for one in matches
                if one.parent.relative_to(reference) == path.parent.relative_to(degraded)
            ]
        try:
            if len(matches) != 1:
                raise SorilabError("no single reference has its name")
            rows.append(_score_pair(matches[0], path, keys))
        except SorilabError as error:
            rows.append(FileScores(path.stem, {}, dict.fromkeys(keys, str(error).rstrip("."))))
    return Scored(rows)


def _stem(path: Path) -> str:
    return normal(path.stem).casefold()


def _score_pair(reference: Path, degraded: Path, keys: Sequence[str]) -> FileScores:
    (clean, rate_hz, simulated), heard = _read(reference), _read(degraded)
    other = heard.at(rate_hz)
    start = (
        int(np.argmax(np.abs(clean) > 0.1 * np.abs(clean).max())) if len(clean) > ALIGNING_S * rate_hz else 0
    )
    span = slice(start, start + ALIGNING_S * rate_hz)
    delay = delay_samples(clean[span], other[span], rate_hz) if len(other[span]) else None
    scores = measure(clean, shifted(other, delay or 0, len(clean)), rate_hz, keys)
    delay_ms = None if delay is None else 1000 * delay / rate_hz
    return FileScores(degraded.stem, *scores, delay_ms, simulated or heard.simulated)


def _read(path: Path) -> Mono:
    return read_mono(path, LONGEST_S, "is past the limit of two hours for scoring. Cut it into pieces.")
