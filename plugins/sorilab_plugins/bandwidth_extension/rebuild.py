"""Trains the built-in model again: `python -m sorilab_plugins.bandwidth_extension.rebuild SPEECH OUT.npz`."""

from pathlib import Path

import cyclopts
import numpy as np
import soundfile
import torch

from sorilab.training.contract import Run
from sorilab.training.data import Clip, Data, MemoryClip, Side, Sound
from sorilab_plugins.bandwidth_extension.network_training import train_network
from sorilab_plugins.bandwidth_extension.settings import FROM_SCRATCH

HELD_BACK_EVERY = 6


def speakers_in(folder: Path) -> list[list[Clip]]:
    """The clips of each speaker's folder."""
    return [
        [
            MemoryClip(name=path.stem, speaker=one.name, sound=Sound(*soundfile.read(path, dtype="float32")))
            for path in sorted(one.glob("*.flac"))
        ]
        for one in sorted(folder.glob("*/"))
    ]


def open_data(folder: Path) -> Data:
    """Every sixth speaker who has one utterance validates."""
    speakers = speakers_in(folder)
    held_back = [clips[0] for clips in speakers if len(clips) == 1][::HELD_BACK_EVERY]
    training = [clip for clips in speakers for clip in clips if clip not in held_back]
    return Data(Side(tuple(training)), Side(tuple(held_back)))


def rebuild(speech: Path, output: Path) -> None:
    """Trains on one thread.

    Parameters
    ----------
    speech
        Holds SPEAKER/*.flac.
    output
        The weights, as an .npz file.
    """
    torch.set_num_threads(1)
    trained = train_network(FROM_SCRATCH, open_data(speech), Run())
    halved = {name: weight.astype(np.float16) for name, weight in trained.weights.items()}
    np.savez_compressed(output, allow_pickle=False, **halved)
    print(f"Validation LSD: {trained.scores['validation_lsd_db']:.2f} dB")


if __name__ == "__main__":
    cyclopts.run(rebuild)
