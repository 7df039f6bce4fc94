"""The interface that hides the tuning depth from clusterers and the classifier."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch
from torch import Tensor, nn

from ceil.encoding.store import Arrays, Encodings
from ceil.settings import ComputeSettings
from ceil.train.devices import pick_device, precision

Pooling = Literal["residual", "mean", "token"]


@dataclass(frozen=True)
class Noise:
    """How a training view departs from its text."""

    rate: float
    random: np.random.Generator
    #: Change words rather than drop out.
    words: bool = False


class TunableEncoder(nn.Module):
    """An encoder bound to some texts, which it addresses by row."""

    #: Texts a batch when nothing is trained.
    batch_size = 256

    def __init__(
        self,
        texts: Sequence[str],
        encodings: Encodings,
        pooling: Pooling,
        normalize: bool,
        compute: ComputeSettings,
    ) -> None:
        super().__init__()
        self.texts, self.encodings, self.compute = texts, encodings, compute
        self.pooling, self.normalize = pooling, normalize
        self.device = pick_device(compute)

    def read(self, rows: np.ndarray, noise: Noise | None) -> tuple[Tensor, Tensor]:
        """The mean final state and the read token's final state (each rows × width)."""
        raise NotImplementedError

    def forward(self, rows: np.ndarray, noise: Noise | None = None) -> tuple[Tensor, Tensor]:
        """The vectors to cluster, and the states of the read token (each rows × width)."""
        with precision(self.device, self.compute):
            mean, token = (part.float() for part in self.read(rows, noise))
        if self.pooling == "residual":
            vectors = token + self.tensor(self.encodings.mean[rows] - self.encodings.token[rows])
        else:
            vectors = mean if self.pooling == "mean" else token
        return nn.functional.normalize(vectors) if self.normalize else vectors, token

    def embed(self) -> np.ndarray:
        """Every text's vector, with no noise."""
        vectors = np.empty_like(self.encodings.mean)
        by_length = np.argsort(self.encodings.tokens.lengths, kind="stable")
        with torch.no_grad():
            for start in range(0, len(by_length), self.batch_size):
                rows = by_length[start : start + self.batch_size]
                vectors[rows] = self(rows)[0].cpu().numpy()
        return vectors

    def weights(self) -> Arrays:
        """A copy, on the CPU, of the weights that are tuned."""
        return {name: value.cpu().numpy().copy() for name, value in self.state_dict().items()}

    def load_weights(self, weights: Arrays) -> None:
        self.load_state_dict({name: torch.from_numpy(value) for name, value in weights.items()})

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def pool(self, states: Tensor, seen: Tensor, slots: np.ndarray) -> tuple[Tensor, Tensor]:
        """The mean of the seen states (rows × tokens × width), and the state at each slot."""
        mean = (states * seen[..., None]).sum(dim=1) / seen.sum(dim=1, keepdim=True)
        return mean, states[torch.arange(len(slots)), self.tensor(slots)]
