"""For engines that use torch. Nothing that the window imports may import this."""

import torch


def best_device() -> torch.device:
    """CUDA or MPS where there is one, else the processor."""
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def quick_arithmetic() -> torch.autocast:
    """bfloat16 on a processor with instructions for it, where it doubles the speed. Elsewhere it crawls."""
    usable = torch.backends.cpu.get_cpu_capability() == "AVX512"
    return torch.autocast(
        "cpu", torch.bfloat16, usable and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    )
