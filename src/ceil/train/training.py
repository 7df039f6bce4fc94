"""The gradient loop that clustering and classification share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

import numpy as np
import torch
from torch import Tensor
from torch.optim.adam import adam

from ceil.base.errors import CeilError
from ceil.base.runtime import track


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
