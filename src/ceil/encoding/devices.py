"""Which device torch runs on, and in what precision. Importing this imports torch."""

import os
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from ceil.base import runtime
from ceil.base.errors import CeilError, CeilWarning
from ceil.base.settings import ComputeSettings

#: All but cuDNN's, which builds a plan for each new shape. Our batches rarely share one.
_ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def pick_device(settings: ComputeSettings) -> torch.device:
    """`auto` is CUDA where that works, and else the CPU. ceil is untested on Apple's GPU."""
    asked = settings.device
    if asked in {"auto", "cuda"} and not (fault := _cuda_fault()):
        return torch.device("cuda")
    if asked == "auto":
        hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in {"", "-1"}
        if not hidden and (torch.cuda.is_available() or runtime.has_nvidia()):
            warnings.warn(
                f"This machine has an NVIDIA driver, but {fault}, so ceil runs on the CPU. "
                "Install a build of torch for this GPU, or set the device to cpu.",
                CeilWarning,
                stacklevel=1,  # One place, so that it is shown once.
            )
        return torch.device("cpu")
    if asked == "cpu" or (asked == "mps" and torch.backends.mps.is_available()):
        return torch.device(asked)
    reason = fault if asked == "cuda" else "torch finds none on this machine"
    raise CeilError(f"The device is set to {asked}, but {reason}. Choose from: auto, cpu.")


@cache
def _cuda_fault() -> str:
    """Why CUDA cannot be used, or nothing. torch also lists GPUs that it has no kernels for."""
    if not torch.cuda.is_available():
        return f"torch {torch.__version__} finds no GPU that it can use"
    try:
        torch.ones(1, device="cuda").add(1).item()
    except RuntimeError as error:
        return f"torch cannot use the GPU ({str(error).strip().splitlines()[0]})"
    return ""


@contextmanager
def precision(
    device: torch.device, settings: ComputeSettings, *, on_cpu: bool = False
) -> Iterator[None]:
    """Mixed precision on CUDA, and with `on_cpu` on a processor that multiplies in bfloat16.

    Bfloat16 keeps float32's range, so losses need no scaling.
    """
    with ExitStack() as stack:
        if device.type == "cuda":
            stack.enter_context(sdpa_kernel(_ATTENTION))
            able = torch.cuda.is_bf16_supported(including_emulation=False)
        else:
            able = on_cpu and device.type == "cpu" and _cpu_has_bfloat16()
        mixed = settings.mixed_precision and able
        stack.enter_context(torch.autocast(device.type if mixed else "cpu", torch.bfloat16, mixed))
        yield


def _cpu_has_bfloat16() -> bool:
    """Without these instructions torch emulates bfloat16, which is slower than float32."""
    found = torch.cpu.get_capabilities()
    return bool(found.get("avx512_bf16") or found.get("amx_bf16"))
