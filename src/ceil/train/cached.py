"""Tuning on cached states: the single-token stream, and whole top layers."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ceil.train.layer import Layer
from ceil.train.tunable import Noise, TunableEncoder


class _CachedEncoder(TunableEncoder):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        weights = self.encodings.model_part("layers")
        inner, width = weights["0.expand.weight"].shape
        with torch.random.fork_rng(devices=[]):  # Random starts are overwritten: leave no trace.
            self.layers: Any = nn.ModuleList(
                Layer(width, inner, **self.encodings.about["shape"])
                for _ in range(self.encodings.spec.layers)
            )
        self.load_weights({f"layers.{name}": value for name, value in weights.items()})
        self.to(self.device)
        position = self.encodings.model_part("position")
        self.position = self.tensor(position["bias"]) if position else None

    def visible(self, rows: np.ndarray, noise: Noise | None) -> tuple[np.ndarray, Tensor]:
        """Positions in the cache (rows × tokens), and which of them attention may see."""
        positions, seen = self.encodings.tokens.positions(rows)
        if noise:
            seen &= noise.random.random(seen.shape) >= noise.rate
            seen[np.arange(len(rows)), self.encodings.tokens.slots[rows]] = True
        return positions, self.tensor(seen)

    def states(self, layer: int, positions: np.ndarray) -> Tensor:
        return self.tensor(np.asarray(self.encodings.states[layer]).take(positions, axis=0)).float()


class StreamEncoder(_CachedEncoder):
    """Only the read token goes through the tuned layers; all others keep their frozen states."""

    def read(self, rows: np.ndarray, noise: Noise | None) -> tuple[Tensor, Tensor]:
        positions, seen = self.visible(rows, noise)
        slots = self.encodings.tokens.slots[rows]
        bias = seen.float().log()[:, None]
        if self.position is not None:
            bias = bias + self.position[:, self.tensor(slots), : seen.shape[1]].transpose(0, 1)
        token = self.states(0, positions[np.arange(len(rows)), slots])
        for index, layer in enumerate(self.layers):
            token = layer.one_token(token, self.states(index, positions), bias)
        return self.tensor(self.encodings.mean[rows]), token


class TopEncoder(_CachedEncoder):
    """Every token goes through the tuned layers."""

    def read(self, rows: np.ndarray, noise: Noise | None) -> tuple[Tensor, Tensor]:
        positions, seen = self.visible(rows, noise)
        bias = seen.float().log()[:, None, None]
        if self.position is not None:
            bias = bias + self.position[:, : seen.shape[1], : seen.shape[1]]
        states = self.states(0, positions)
        for layer in self.layers:
            states = layer.every_token(states, bias)
        return self.pool(states, seen, self.encodings.tokens.slots[rows])
