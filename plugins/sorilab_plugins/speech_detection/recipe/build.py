"""Rebuilds the built-in weights: `python -m sorilab_plugins.speech_detection.recipe.build DATA`.

DATA holds `speech/train/SPEAKER/*.flac`, `noise/index.tsv` with its files, and `vad/ami/trn*.flac` with
their RTTM files. Nothing else in it is read.
"""

import argparse
from pathlib import Path

import numpy as np
import torch

from sorilab.cli.output import terminal_progress
from sorilab.progress import Progress
from sorilab_plugins.speech_detection.engine import CREDITS, WEIGHTS_FILE
from sorilab_plugins.speech_detection.fitting import Lesson, Schedule, fit
from sorilab_plugins.speech_detection.recipe import material
from sorilab_plugins.speech_detection.recipe.scenes import scene
from sorilab_plugins.speech_detection.recipe.silero_weights import silero_weights
from sorilab_plugins.speech_detection.refiner import untrained
from sorilab_plugins.speech_detection.silero import Floats, Weights

SCENES = 8000
SCHEDULE = Schedule(steps=2000, learning_rate=3e-3)
"""Two passes over the scenes. With six, the refiner learnt them by heart: add scenes before steps."""
CREDITS_FILE = "speech_detector.txt"


def build(data: Path, scenes: int, schedule: Schedule, progress: Progress) -> dict[str, Floats]:
    weights = silero_weights()
    stock = material.training_material(data, weights)
    lessons = [
        Lesson.of(*scene(stock, np.random.default_rng([0, index])), weights)
        for index in progress.part(0, 0.2).each(range(scenes), "Simulating recordings")
    ]
    rng = np.random.default_rng(0)
    return fit(weights | untrained(rng), lessons, schedule, rng, progress.part(0.2, 1))


def save(weights: Weights, path: Path) -> None:
    """Named arrays in half precision, with the credits that must travel with them."""
    credits = Path(str(WEIGHTS_FILE)).with_name(CREDITS_FILE).read_text(encoding="utf-8")
    arrays = {name: array.astype(np.float16) for name, array in weights.items()}
    np.savez_compressed(path, allow_pickle=False, **arrays, **{CREDITS: np.array(credits)})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--output", type=Path, default=Path(str(WEIGHTS_FILE)))
    parser.add_argument("--scenes", type=int, default=SCENES)
    parser.add_argument("--steps", type=int, default=SCHEDULE.steps)
    given = parser.parse_args()
    torch.set_float32_matmul_precision("medium")  # half as fast again where the processor has bfloat16
    with terminal_progress("Building the speech detector") as progress:
        save(build(given.data, given.scenes, SCHEDULE._replace(steps=given.steps), progress), given.output)


if __name__ == "__main__":
    main()
