"""Trains the built-in model again: `python -m sorilab_plugins.speech_detection.rebuild DATA OUTPUT.npz`."""

from pathlib import Path

import cyclopts
import numpy as np
import torch

from sorilab.cli.output import terminal_progress
from sorilab.training.rebuilding import save_weights
from sorilab_plugins.speech_detection.fitting import Lesson, Schedule, fit
from sorilab_plugins.speech_detection.recipe.material import training_material
from sorilab_plugins.speech_detection.recipe.scenes import scene
from sorilab_plugins.speech_detection.recipe.silero_weights import silero_weights
from sorilab_plugins.speech_detection.refiner import untrained

BATCH, LEARNING_RATE = 16, 3e-3
STEPS_A_SCENE = 0.25
"""Two passes over the scenes. With six, the refiner learnt them by heart."""


def rebuild(data: Path, output: Path, scenes: int = 12_000) -> None:
    """Trains on one thread.

    Parameters
    ----------
    data
        Holds speech/train/SPEAKER/*.flac, noise/index.tsv with its files, and vad/ami/trn*.{flac,rttm}.
    output
        The weights, as an .npz file.
    scenes
        Simulated recordings to learn from. Each takes 0.4 MB of memory.
    """
    torch.set_num_threads(1)
    weights, rng = silero_weights(), np.random.default_rng(0)
    material = training_material(data, weights)
    schedule = Schedule(round(STEPS_A_SCENE * scenes), LEARNING_RATE, BATCH)
    with terminal_progress("Building the speech detector") as progress:
        lessons = [
            Lesson.of(*scene(material, np.random.default_rng([0, index])), weights)
            for index in progress.part(0, 0.7).each(range(scenes), "Simulating recordings")
        ]
        save_weights(fit(weights | untrained(rng), lessons, schedule, rng, progress.part(0.7, 1)), output)


if __name__ == "__main__":
    cyclopts.run(rebuild)
