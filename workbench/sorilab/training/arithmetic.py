"""For engines that use torch. Nothing that the window imports may import this."""

import torch
from torch import Tensor


def best_device() -> torch.device:
    """CUDA or MPS where there is one, else the processor."""
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def quick_arithmetic() -> torch.autocast:
    """bfloat16 on a processor with instructions for it, where it doubles the speed. Elsewhere it crawls."""
    usable = torch.backends.cpu.get_cpu_capability() == "AVX512"
    return torch.autocast(
        "cpu", torch.bfloat16, usable and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    )


def product(left: Tensor, right: Tensor) -> Tensor:
    """`left @ right` of (stacks, rows, inner) and (stacks, inner, columns). Autograd does not follow it.

    Torch gives float32 products to MKL, which uses only half of the vector width of AMD's processors.
    oneDNN uses all of it, but needs tens of microseconds to start.
    """
    large = len(left) == 1 and left.numel() * right.shape[2] > 10_000_000
    if large and left.is_cpu and left.dtype != torch.float64 and torch.backends.mkldnn.is_available():
        made: Tensor = torch.ops.mkldnn._linear_pointwise(left[0], right[0].T, None, "none", [], "")
        return made[None]
    return left @ right
