"""Where tensors live, and at what precision the encoder runs."""

import torch

from ceil.errors import CeilError
from ceil.settings import ComputeSettings


def pick_device(settings: ComputeSettings) -> torch.device:
    present = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    choices = [name for name, there in present.items() if there]
    if settings.device == "auto":
        return torch.device(choices[0])
    if settings.device not in choices:
        raise CeilError(
            f"The device is set to {settings.device}, but torch finds none on this machine. "
            f"Choose from: auto, {', '.join(choices)}."
        )
    return torch.device(settings.device)


def precision(device: torch.device, settings: ComputeSettings) -> torch.autocast:
    """Mixed precision on CUDA. Bfloat16 keeps float32's range, so losses need no scaling."""
    mixed = (
        settings.mixed_precision
        and device.type == "cuda"
        and torch.cuda.is_bf16_supported(including_emulation=False)
    )
    return torch.autocast("cuda" if mixed else "cpu", torch.bfloat16, enabled=mixed)
