"""The device, and the gradient loop that clustering and classification share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor
from torch.optim.adam import adam

from ceil.errors import CeilError
from ceil.runtime import track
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
def seeded(seed: int, device: torch.device) -> Iterator[np.random.Generator]:
    """Seed torch for the block alone, and yield a NumPy generator with the same seed."""
    with torch.random.fork_rng(devices=[device] if device.type == "cuda" else []):
        torch.manual_seed(seed)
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
