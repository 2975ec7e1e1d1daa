"""Training on CUDA where there is one, and on the CPU if that fails."""

from collections.abc import Callable
from typing import TypeVar

import torch

from bigolens.inference.engine import CUDA_ERRORS, choose_device, cuda_failure

T = TypeVar("T")


def on_best_device(wanted: str, job: Callable[[torch.device], T], warn: Callable[[str], None]) -> T:
    """`job` builds its own network, since after some of CUDA's errors nothing can be copied back."""
    device = choose_device(wanted, warn)
    if device.type == "cuda":
        try:
            return job(device)
        except CUDA_ERRORS as error:
            warn(f"{cuda_failure(error)} Training goes on with the CPU.")
    return job(torch.device("cpu"))


def has_native_bf16(device: torch.device) -> bool:
    """Emulated, it is slower than fp32."""
    return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
