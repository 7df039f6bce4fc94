"""The device, and the gradient loop that clustering and classification share."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.optim.adam import adam

from ceil.base import runtime
from ceil.base.errors import CeilError, CeilWarning
from ceil.base.runtime import track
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


class Adam:
    """Torch's fused Adam step, without `torch.optim.Adam`: that class imports the compiler,
    which takes as long as a whole training job on cached states."""

    def __init__(self, parameters: Iterable[Tensor], rate: float) -> None:
        self.parameters, self.rate = list(parameters), rate
        self.state = [
            (torch.zeros_like(p), torch.zeros_like(p), torch.zeros((), device=p.device))
            for p in self.parameters
        ]

    @torch.no_grad()
    def step(self) -> None:
        live = [
            (parameter, parameter.grad.contiguous(), *state)
            for parameter, state in zip(self.parameters, self.state, strict=True)
            if parameter.grad is not None
        ]
        if not live:
            return
        parameters, gradients, means, squares, steps = map(list, zip(*live, strict=True))
        adam(
            *(parameters, gradients, means, squares, [], steps),
            fused=True,
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            lr=self.rate,
            weight_decay=0.0,
            eps=1e-8,
            maximize=False,
        )
        for parameter in parameters:
            parameter.grad = None


@contextmanager
def seeded(
    seed: int, device: torch.device, deterministic: bool = False
) -> Iterator[np.random.Generator]:
    """Seed torch for the block alone, and yield a NumPy generator with the same seed."""
    with ExitStack() as stack:
        # `torch.manual_seed` would also reseed every GPU that the caller uses for other work.
        stack.callback(torch.set_rng_state, torch.get_rng_state())
        torch.default_generator.manual_seed(seed)
        if device.type != "cpu":
            module = torch.get_device_module(device)
            stack.callback(module.set_rng_state, module.get_rng_state())
            module.manual_seed(seed)
        if deterministic and device.type == "cuda":
            stack.callback(
                torch.use_deterministic_algorithms,
                torch.are_deterministic_algorithms_enabled(),
                warn_only=torch.is_deterministic_algorithms_warn_only_enabled(),
            )
            torch.use_deterministic_algorithms(True)
        yield np.random.default_rng(seed)


def shuffled_batches(
    rows: np.ndarray, size: int, steps: int, passes: int, random: np.random.Generator
) -> list[np.ndarray]:
    """Up to `steps` batches, from up to `passes` passes over the shuffled rows."""
    size = min(size, len(rows))
    batches: list[np.ndarray] = []
    for _ in range(min(passes, -(-steps // (len(rows) // size)))):
        batches += list(random.permutation(rows)[: len(rows) // size * size].reshape(-1, size))
    return batches[:steps]


def descend(
    loss_of: Callable[[np.ndarray], Tensor],
    batches: Sequence[np.ndarray],
    optimizers: Sequence[Adam],
    stage: str,
    after: Callable[[int], None] = lambda step: None,
) -> None:
    """Take one step for each batch of rows, and call `after` with its number from 1."""
    for step, rows in enumerate(track(batches, "Training"), start=1):
        loss = loss_of(rows)
        if not loss.isfinite():
            raise CeilError(
                f"Training diverged at step {step}: the loss is {loss.item()}. "
                f"Lower {stage}.learning_rate."
            )
        loss.backward()
        for optimizer in optimizers:
            optimizer.step()
        after(step)
