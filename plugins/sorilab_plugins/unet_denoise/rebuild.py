"""Trains the built-in model again: `python -m sorilab_plugins.unet_denoise.rebuild DATA OUTPUT.npz`."""

import csv
from pathlib import Path

import cyclopts
import numpy as np
import soundfile
import torch

from sorilab.progress import Point, Progress, Step
from sorilab.training.contract import Arrays, Run
from sorilab.training.data import Clip, Data, MemoryClip, Noise, Side, Sound
from sorilab_plugins.unet_denoise.engine import new_network
from sorilab_plugins.unet_denoise.settings import FROM_SCRATCH
from sorilab_plugins.unet_denoise.training import Training

HELD_BACK_EVERY = 14
VALIDATION_NOISES = (Noise("white"), Noise("pink"), Noise("babble"))


def open_data(folder: Path) -> Data:
    """Every 14th speaker who has one utterance validates. Only training noise marked open is read."""
    speakers = [sorted(path.glob("*.flac")) for path in sorted((folder / "speech" / "train").glob("*/"))]
    held_back = [paths for paths in speakers if len(paths) == 1][::HELD_BACK_EVERY]
    with (folder / "noise" / "index.tsv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    names = [row["file"] for row in rows if row["terms"] == "open" and row["file"].startswith("train/")]
    return Data(
        Side(
            tuple(_clip(path) for paths in speakers if paths not in held_back for path in paths),
            tuple(Noise(name, (_clip(folder / "noise" / name),)) for name in names),
        ),
        Side(tuple(_clip(paths[0]) for paths in held_back), VALIDATION_NOISES),
    )


def rebuild(data: Path, output: Path) -> None:
    """Trains on one thread. Run it again after an interruption, and it goes on from its checkpoint.

    Parameters
    ----------
    data
        Holds speech/train/SPEAKER/*.flac, and noise/index.tsv with the columns `file` and `terms`.
    output
        The weights, as an .npz file.
    """
    torch.set_num_threads(1)
    checkpoint, partial = output.with_suffix(".checkpoint.npz"), output.with_suffix(".partial.npz")

    def keep(state: Arrays) -> None:
        np.savez(partial, allow_pickle=False, **state)
        partial.replace(checkpoint)

    resumed = dict(np.load(checkpoint)) if checkpoint.exists() else None
    run = Run(progress=Progress(_print_point), checkpoint=keep, resumed=resumed)
    training = Training(new_network(FROM_SCRATCH, run.seed), FROM_SCRATCH, open_data(data), run)
    training.finish()
    halved = {name: weight.astype(np.float16) for name, weight in training.best_weights.items()}
    np.savez_compressed(output, allow_pickle=False, **halved)
    checkpoint.unlink()


def _clip(path: Path) -> Clip:
    sound = Sound(*soundfile.read(path, dtype="float32"))
    return MemoryClip(name=path.stem, speaker=path.parent.name, sound=sound)


def _print_point(update: Step | Point) -> None:
    if isinstance(update, Point):
        print(f"{update.curve} {update.y:.4f} at {update.x:.0f}", flush=True)


if __name__ == "__main__":
    cyclopts.run(rebuild)
