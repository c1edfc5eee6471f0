"""The open data that the built-in models are trained on, and the files that they ship in.

Its folder holds `speech/train/SPEAKER/*.flac`, and `noise/index.tsv` with the columns `file` and `terms`.
"""

import csv
from pathlib import Path

import numpy as np
import soundfile

from sorilab.training.contract import Arrays
from sorilab.training.data import Clip, Data, MemoryClip, Noise, Side, Sound


def read_clip(path: Path) -> Clip:
    sound = Sound(*soundfile.read(path, dtype="float32"))
    return MemoryClip(name=path.stem, speaker=path.parent.name, sound=sound)


def speakers_in(folder: Path) -> list[list[Clip]]:
    """The clips of each speaker's folder."""
    return [list(map(read_clip, sorted(one.glob("*.flac")))) for one in sorted(folder.glob("*/"))]


def open_speech(data: Path, held_back_every: int) -> Data:
    """The training speech. Of the speakers who have one utterance, one in `held_back_every` validates."""
    speakers = speakers_in(data / "speech" / "train")
    held_back = [clips[0] for clips in speakers if len(clips) == 1][::held_back_every]
    training = [clip for clips in speakers for clip in clips if clip not in held_back]
    return Data(Side(tuple(training)), Side(tuple(held_back)))


def open_noises(data: Path, side: str = "train") -> tuple[Noise, ...]:
    """The noises under `noise/SIDE` whose terms are open, each named by its path there."""
    with (data / "noise" / "index.tsv").open(encoding="utf-8", newline="") as index:
        rows = list(csv.DictReader(index, delimiter="\t"))
    names = [row["file"] for row in rows if row["terms"] == "open" and row["file"].startswith(f"{side}/")]
    return tuple(Noise(name, (read_clip(data / "noise" / name),)) for name in names)


def save_weights(weights: Arrays, path: Path) -> None:
    """In half precision, as `shipped_weights` reads them."""
    halved = {name: weight.astype(np.float16) for name, weight in weights.items()}
    np.savez_compressed(path, allow_pickle=False, **halved)
