"""The models that ship with Sorilab: their weights, and the recordings that they were trained on."""

from collections.abc import Iterable
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from sorilab.training.splits import fingerprints
from sorilab_projects.records.models import Training
from sorilab_projects.records.recordings import Recording


def shipped_weights(name: str) -> dict[str, NDArray[np.float32]]:
    """The named arrays of `sorilab_resources/weights/NAME.npz`, which may be stored in half precision."""
    with (files("sorilab_resources") / "weights" / f"{name}.npz").open("rb") as file, np.load(file) as stored:
        return {key: array.astype(np.float32) for key, array in stored.items()}


def rests_on_built_in(training: Training) -> bool:
    """Whether a run began from shipped weights, which a method's setting `from_built_in` asks for."""
    return bool(training.settings.get("from_built_in"))


def heard_by_built_in(recordings: Iterable[Recording]) -> list[Recording]:
    """Those whose very samples went into the shipped weights, as a copy of LibriSpeech may have."""
    lines = (
        (files("sorilab_resources") / "weights" / "trained_on.txt").read_text(encoding="utf-8").splitlines()
    )
    heard = set(lines)
    return [recording for recording in recordings if not heard.isdisjoint(fingerprints([recording], ()))]
