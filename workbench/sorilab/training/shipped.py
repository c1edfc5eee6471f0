"""The weights of the models that ship with Sorilab."""

from importlib.resources import files
from importlib.resources.abc import Traversable

import numpy as np
from numpy.typing import NDArray


def weights_file(name: str) -> Traversable:
    return files("sorilab_resources") / "weights" / f"{name}.npz"


def shipped_weights(name: str) -> dict[str, NDArray[np.float32]]:
    """The named arrays of `sorilab_resources/weights/NAME.npz`, which may be stored in half precision.

    Text, such as credits, is left out.
    """
    with weights_file(name).open("rb") as file, np.load(file) as stored:
        return {
            key: array.astype(np.float32) for key, array in stored.items() if array.dtype.kind not in "SU"
        }
