"""Reading the open recordings that the built-in weights are fitted on."""

import csv
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import soundfile

from sorilab.exchange.labels.rttm import read_rttm
from sorilab.labelling.tiers import FRAMES_PER_S, runs
from sorilab_plugins.speech_detection.features import FRAME_SAMPLES
from sorilab_plugins.speech_detection.recipe.scenes import Material, Utterance
from sorilab_plugins.speech_detection.recipe.truth import Mask, sounding
from sorilab_plugins.speech_detection.silero import Floats, Weights


def training_material(data: Path, weights: Weights) -> Material:
    meetings = sorted((data / "vad/ami").glob("trn*.flac"))
    return Material(
        speakers(data / "speech/train", weights) + talkers(meetings, weights),
        [*open_noises(data / "noise", "train"), room_sounds(meetings)],
    )


def read(path: Path) -> Floats:
    samples: Floats = soundfile.read(path, dtype="float32")[0]
    return samples


def speakers(folder: Path, weights: Weights) -> list[list[Utterance]]:
    """The clean 16 kHz utterances of each speaker's folder, labelled by rule."""
    voices = (
        [read(path) for path in sorted(speaker.glob("*.flac"))] for speaker in sorted(folder.glob("*/"))
    )
    return [[Utterance(samples, sounding(samples, weights)) for samples in voice] for voice in voices]


def open_noises(folder: Path, side: str) -> list[list[Floats]]:
    """By kind, the noises under `side` whose terms in `index.tsv` are open."""
    kinds = defaultdict(list)
    with (folder / "index.tsv").open(encoding="utf-8", newline="") as index:
        for row in csv.DictReader(index, delimiter="\t"):
            if row["terms"] == "open" and row["file"].startswith(side):
                kinds[Path(row["file"]).parent].append(read(folder / row["file"]))
    return list(kinds.values())


def meeting(path: Path) -> tuple[Floats, Mask]:
    """A meeting's sound, and the frames that lie in a speaker's turn by the RTTM file beside it."""
    samples = read(path)
    turns = np.zeros(len(samples) // FRAME_SAMPLES, bool)
    for start_s, end_s, _ in read_rttm(path.with_suffix(".rttm")).tracks[0].marks:
        turns[round(start_s * FRAMES_PER_S) : round(end_s * FRAMES_PER_S)] = True
    return samples, turns


def talkers(paths: Iterable[Path], weights: Weights) -> list[list[Utterance]]:
    """Spontaneous speech, with its drawls and fillers, from the meetings that are mostly talk.

    Turns include pauses, so the rule labels these too, and the turns only veto.
    """
    pieces = (
        Utterance(samples, sounding(samples, weights) & spoken)
        for whole, turns in map(meeting, paths)
        for samples, spoken in zip(
            np.split(whole[: len(turns) * FRAME_SAMPLES], 3), np.split(turns, 3), strict=True
        )
    )
    return [[piece] for piece in pieces if piece.sounding.mean() > 0.4]


def room_sounds(paths: Iterable[Path]) -> list[Floats]:
    """What meetings sound like between turns: real chairs, pens and breaths, a second or more at a time."""
    return [
        samples[(start + 10) * FRAME_SAMPLES : (stop - 10) * FRAME_SAMPLES]
        for samples, turns in map(meeting, paths)
        for start, stop, spoken in runs(turns)
        if not spoken and stop - start > 120
    ]
