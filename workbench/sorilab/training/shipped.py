"""The weights of the models that ship with Sorilab."""

from importlib.resources import files

import numpy as np
from numpy.typing import NDArray


def shipped_weights(name: str) -> dict[str, NDArray[np.float32]]:
    """The named arrays of `sorilab_resources/weights/NAME.npz`, which may be stored in half precision."""
    with (files("sorilab_resources") / "weights" / f"{name}.npz").open("rb") as file, np.load(file) as stored:
        return {key: stored[key].astype(np.float32) for key in stored}
