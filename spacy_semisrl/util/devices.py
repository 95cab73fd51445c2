"""What a device of torch can do. This imports torch, so only code that needs it imports this."""

import torch


def has_fast_bfloat16(device: torch.device) -> bool:
    """Return whether the device supports bfloat16 in hardware."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
