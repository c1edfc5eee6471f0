"""Trains the built-in model again: `python -m sorilab_plugins.unet_denoise.rebuild DATA OUTPUT.npz`."""

from pathlib import Path

import cyclopts
import numpy as np
import torch

from sorilab.dsp.noises import BUILT_IN_NOISES
from sorilab.exchange.replacing import replacing
from sorilab.progress import Point, Progress, Step
from sorilab.training.contract import Arrays, Run
from sorilab.training.data import Data, Noise, Side
from sorilab.training.rebuilding import open_noises, open_speech, save_weights
from sorilab_plugins.unet_denoise.engine import Denoiser
from sorilab_plugins.unet_denoise.settings import FROM_SCRATCH

HELD_BACK_EVERY = 14


def open_data(folder: Path) -> Data:
    train, validation = open_speech(folder, HELD_BACK_EVERY)
    return Data(
        Side(train.speech, open_noises(folder)), Side(validation.speech, tuple(map(Noise, BUILT_IN_NOISES)))
    )


def rebuild(data: Path, output: Path, *, minutes: float | None = None) -> None:
    """Trains on one thread. Run it again after an interruption, and it goes on from its checkpoint.

    Parameters
    ----------
    data
        Holds speech/train/SPEAKER/*.flac, and noise/index.tsv with the columns `file` and `terms`.
    output
        The weights, as an .npz file.
    minutes
        A time budget, for a trial.
    """
    torch.set_num_threads(1)
    sides, checkpoint = open_data(data), output.with_suffix(".checkpoint.npz")

    def keep(state: Arrays) -> None:
        with replacing(checkpoint) as partial, partial.open("wb") as file:
            np.savez(file, allow_pickle=False, **state)

    resumed = dict(np.load(checkpoint)) if checkpoint.exists() else None
    run = Run(
        progress=Progress(_print_point), budget_s=minutes and 60 * minutes, checkpoint=keep, resumed=resumed
    )
    save_weights(Denoiser.train(FROM_SCRATCH, sides, run).weights, output)
    checkpoint.unlink(missing_ok=True)


def _print_point(update: Step | Point) -> None:
    if isinstance(update, Point):
        print(f"{update.curve} {update.y:.4f} at {update.x:.0f}", flush=True)


if __name__ == "__main__":
    cyclopts.run(rebuild)
