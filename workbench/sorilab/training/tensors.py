"""For engines that use torch: networks and optimisers as the arrays of models and checkpoints."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from threading import Lock
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from sorilab.training.contract import Arrays
from sorilab_projects import SorilabError

# Torch has one generator for the process, and a cluster's worker may train in several threads.
_SEEDING = Lock()


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """What is built inside has the same weights every time, and leaves torch's generator as it was."""
    with _SEEDING, torch.random.fork_rng(devices=()):
        torch.manual_seed(seed)
        yield


def arrays_of(tensors: Mapping[str, Tensor]) -> dict[str, NDArray[Any]]:
    """Copies, which further training leaves as they are."""
    return {name: np.array(tensor.detach().cpu().numpy()) for name, tensor in tensors.items()}


def weights_of(network: nn.Module) -> dict[str, NDArray[Any]]:
    return arrays_of(dict(network.named_parameters()))


def load_weights(network: nn.Module, weights: Arrays) -> None:
    shapes = {name: tuple(weight.shape) for name, weight in network.named_parameters()}
    if shapes != {name: array.shape for name, array in weights.items()}:
        raise SorilabError(
            "Those weights are of another network. Choose the settings that they were trained with."
        )
    network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})


def optimiser_arrays(optimiser: torch.optim.Optimizer) -> Arrays:
    """On the processor these share the optimiser's memory, so store them before its next step."""
    states = optimiser.state_dict()["state"].items()
    return {f"{index}.{name}": one.cpu().numpy() for index, state in states for name, one in state.items()}


def load_optimiser(optimiser: torch.optim.Optimizer, arrays: Arrays) -> None:
    states: dict[int, dict[str, Tensor]] = defaultdict(dict)
    for key, array in arrays.items():
        index, name = key.split(".")
        states[int(index)][name] = torch.tensor(array)
    optimiser.load_state_dict(optimiser.state_dict() | {"state": states})
