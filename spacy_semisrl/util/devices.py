"""How torch runs here. Every module that uses torch imports this one, and no other module does."""

import os

import torch

# torch's threads do not survive a fork, and a child process that waits for them hangs. That is how
# `nlp.pipe(n_process=2)` starts on Linux.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


def has_fast_bfloat16(device: torch.device) -> bool:
    """Return whether the device supports bfloat16 in hardware."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
