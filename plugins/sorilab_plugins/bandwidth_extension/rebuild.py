"""Trains the built-in model again: `python -m sorilab_plugins.bandwidth_extension.rebuild DATA OUT.npz`."""

from pathlib import Path

import cyclopts
import torch

from sorilab.cli.output import terminal_progress
from sorilab.training.contract import Run
from sorilab.training.rebuilding import open_speech, save_weights
from sorilab_plugins.bandwidth_extension.network_training import train_network
from sorilab_plugins.bandwidth_extension.settings import FROM_SCRATCH

HELD_BACK_EVERY = 12


def rebuild(data: Path, output: Path) -> None:
    """Trains on one thread.

    Parameters
    ----------
    data
        Holds speech/train/SPEAKER/*.flac.
    output
        The weights, as an .npz file.
    """
    torch.set_num_threads(1)
    with terminal_progress("Training the bandwidth extender") as progress:
        trained = train_network(FROM_SCRATCH, open_speech(data, HELD_BACK_EVERY), Run(progress=progress))
    save_weights(trained.weights, output)
    _, updates, lsds_db = trained.figures[0].curves[1]
    print(f"Validation LSD: {lsds_db.min():.2f} dB, after {updates[lsds_db.argmin()]:.0f} updates")


if __name__ == "__main__":
    cyclopts.run(rebuild)
