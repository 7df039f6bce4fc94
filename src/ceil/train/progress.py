"""Training that is cut off, and goes on from its last save as if it had not been."""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor

from ceil.base.files import whole_file
from ceil.train.training import Adam

_saving: ContextVar[tuple[Path, float] | None] = ContextVar("saving", default=None)


@contextmanager
def saving_to(folder: Path, seconds: float) -> Iterator[None]:
    """In the block, training saves itself this often. The folder must serve one run alone."""
    token = _saving.set((folder, seconds))
    try:
        yield
    finally:
        _saving.reset(token)


class Progress:
    """Counts the steps of one training, and starts from those that were saved under its `name`.

    A save has the weights, Adam's averages and the random generators. All that comes before the
    first step follows from the seed, and is made again.
    """

    def __init__(self, name: str, optimizers: Sequence[Adam], random: np.random.Generator) -> None:
        self.steps, self._random, self._saved_at = 0, random, time.monotonic()
        self._tensors = [
            tensor
            for optimizer in optimizers
            for parameter, averages in zip(optimizer.parameters, optimizer.state, strict=True)
            for tensor in (parameter, *averages)
        ]
        device = self._tensors[0].device
        self._generators = {"cpu": torch}
        if device.type != "cpu":
            self._generators[device.type] = torch.get_device_module(device)
        saving = _saving.get()
        folder, self._seconds = saving if saving else (None, 0.0)
        self._path = folder and folder / f"training-{name}.safetensors"
        if self._path and self._path.exists():
            self._restore(self._path)

    def count_step(self) -> None:
        self.steps += 1
        if self._path and time.monotonic() - self._saved_at >= self._seconds:
            self._save(self._path)
            self._saved_at = time.monotonic()

    def _save(self, path: Path) -> None:
        tensors: dict[str, Tensor] = {
            str(index): tensor.detach().contiguous() for index, tensor in enumerate(self._tensors)
        }
        tensors |= {kind: module.get_rng_state() for kind, module in self._generators.items()}
        about = {"steps": str(self.steps), "random": json.dumps(self._random.bit_generator.state)}
        with whole_file(path) as draft:
            save_file(tensors, draft, about)

    @torch.no_grad()
    def _restore(self, path: Path) -> None:
        with safe_open(path, "pt") as saved:
            for index, tensor in enumerate(self._tensors):
                tensor.copy_(saved.get_tensor(str(index)))
            # A run may go on with another kind of device.
            for kind in self._generators.keys() & set(saved.keys()):
                self._generators[kind].set_rng_state(saved.get_tensor(kind))
            self._random.bit_generator.state = json.loads(saved.metadata()["random"])
            self.steps = int(saved.metadata()["steps"])
