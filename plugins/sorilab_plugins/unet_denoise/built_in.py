"""The weights that ship as the model `denoise`."""

from importlib.resources import files

import numpy as np

from sorilab.training.contract import Arrays

WEIGHTS_FILE = files("sorilab_resources") / "weights" / "denoise.npz"


def built_in_weights() -> Arrays:
    with WEIGHTS_FILE.open("rb") as file, np.load(file) as stored:
        return {name: stored[name].astype(np.float32) for name in stored}
