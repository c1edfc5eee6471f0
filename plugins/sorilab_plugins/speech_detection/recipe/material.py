"""Reading the open recordings that the built-in weights are fitted on."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from sorilab.exchange.labels.rttm import read_rttm
from sorilab.labelling.tiers import FRAMES_PER_S, runs
from sorilab.training.rebuilding import open_noises, read_clip, speakers_in
from sorilab_plugins.speech_detection.features import FRAME_SAMPLES, RATE_HZ
from sorilab_plugins.speech_detection.recipe.scenes import Material, Utterance
from sorilab_plugins.speech_detection.recipe.truth import Mask, sounding
from sorilab_plugins.speech_detection.silero import Floats, Weights


def training_material(data: Path, weights: Weights) -> Material:
    meetings = sorted((data / "vad/ami").glob("trn*.flac"))
    return Material(
        speakers(data / "speech/train", weights) + talkers(meetings, weights),
        [*noise_kinds(data), room_sounds(meetings)],
    )


def speakers(folder: Path, weights: Weights) -> list[list[Utterance]]:
    """The clean utterances of each speaker's folder, labelled by rule."""
    voices = ([clip.voice(RATE_HZ) for clip in clips] for clips in speakers_in(folder))
    return [[Utterance(samples, sounding(samples, weights)) for samples in voice] for voice in voices]


def noise_kinds(data: Path) -> list[list[Floats]]:
    """The open training noises, by their folder."""
    kinds = defaultdict(list)
    for name, [clip] in open_noises(data):
        kinds[Path(name).parent].append(clip.voice(RATE_HZ))
    return list(kinds.values())


def meeting(path: Path) -> tuple[Floats, Mask]:
    """A meeting's sound, and the frames that lie in a speaker's turn by the RTTM file beside it."""
    samples = read_clip(path).voice(RATE_HZ)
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
