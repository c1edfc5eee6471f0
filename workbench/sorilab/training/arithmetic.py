"""For engines that use torch. Nothing that the window imports may import this."""

import torch


def quick_arithmetic() -> torch.autocast:
    """bfloat16 on a processor with instructions for it, where it doubles the speed. Elsewhere it crawls."""
    return torch.autocast("cpu", torch.bfloat16, bool(torch.cpu.get_capabilities().get("avx512_bf16")))
