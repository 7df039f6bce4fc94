"""The post-norm layer and the masked-LM head that all the tunable families share."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ceil.base.errors import CeilError
from ceil.train.encodings import Encodings

ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "gelu": functional.gelu,
    "gelu_new": partial(functional.gelu, approximate="tanh"),
    "relu": functional.relu,
}


def activation_named(name: str) -> Callable[[Tensor], Tensor]:
    if name not in ACTIVATIONS:
        raise CeilError(
            f"The model's activation is {name}. Choose a model with one of: "
            f"{', '.join(ACTIVATIONS)}."
        )
    return ACTIVATIONS[name]


class Dropout(NamedTuple):
    """The rates on the attention weights, on what attention adds, and on what the MLP adds."""

    attention: float = 0
    mix: float = 0
    contract: float = 0


class Packing:
    """Between a padded batch (texts × tokens × width) and its seen tokens, end to end."""

    def __init__(self, seen: np.ndarray, device: torch.device) -> None:
        self._shape, self._full = seen.shape, seen.all()
        self._places = torch.from_numpy(np.flatnonzero(seen)).to(device)

    def pack(self, padded: Tensor) -> Tensor:
        tokens = padded.flatten(0, 1)
        return tokens if self._full else tokens.index_select(0, self._places)

    def pad(self, packed: Tensor) -> Tensor:
        if self._full:
            return packed.unflatten(0, self._shape)
        padded = packed.new_zeros(math.prod(self._shape), packed.shape[1])
        return padded.index_copy_(0, self._places, packed).unflatten(0, self._shape)


class Layer(nn.Module):
    def __init__(self, parts: Iterable[Any], shape: dict[str, Any], dropout: Dropout) -> None:
        super().__init__()
        self.heads, self.dropout = shape["heads"], dropout
        self.activation = activation_named(shape["activation"])
        self.query, self.key, self.value, self.mix, self.mix_norm, *rest = parts
        self.expand, self.contract, self.norm = rest

    @classmethod
    def blank(
        cls, width: int, inner: int, shape: dict[str, Any], linear: type[nn.Linear] = nn.Linear
    ) -> "Layer":
        """A layer with no dropout, for weights that are yet to be loaded."""
        norm = partial(nn.LayerNorm, width, shape["epsilon"])
        attention = [linear(width, width) for _ in range(4)]
        feed = linear(width, inner), linear(inner, width)
        return cls([*attention, norm(), *feed, norm()], shape, Dropout())

    def every_token(self, states: Tensor, packing: Packing, bias: Tensor) -> Tensor:
        """The usual pass on packed states. Bias: texts × heads × tokens × tokens.

        Only attention sees padding. The weight products, which are most of the work, do not.
        """
        query, key, value = (
            packing.pad(projection(states)).unflatten(-1, (self.heads, -1)).transpose(1, 2)
            for projection in (self.query, self.key, self.value)
        )
        bias = bias.to(query.dtype)
        if query.is_cpu:  # On short texts, torch's fused attention takes twice as long there.
            read = self._attention(query @ key.mT * key.shape[-1] ** -0.5 + bias) @ value
        else:
            rate = self.dropout.attention * self.training
            read = functional.scaled_dot_product_attention(query, key, value, bias, rate)
        return self._finish(states, packing.pack(read.transpose(1, 2).flatten(2)))

    def one_token(
        self, token: Tensor, groups: Iterable[tuple[Tensor, Tensor]], group_size: int
    ) -> Tensor:
        """One token (texts × width) attends to its text's states.

        Each group holds the next few texts' padded states, and their bias (texts × heads × tokens).

        With one query a head, q·(Kx) = (Kᵀq)·x and Σ a(Vx) = V(Σ ax), so the states are never
        projected. The key's bias shifts a head's scores alike, and drops out of the softmax.
        """
        keys = self.key.weight.unflatten(0, (self.heads, -1))
        values = self.value.weight.unflatten(0, (self.heads, -1))
        query = self.query(token).unflatten(-1, (self.heads, -1)) * keys.shape[1] ** -0.5
        probe = torch.einsum("bhe,hed->bhd", query, keys)
        sums = [
            self._attention(own @ states.mT + bias) @ states
            for own, (states, bias) in zip(probe.split(group_size), groups, strict=True)
        ]
        read = torch.einsum("bhd,hed->bhe", torch.cat(sums), values)
        return self._finish(token, read.flatten(1) + self.value.bias)

    def _attention(self, scores: Tensor) -> Tensor:
        return functional.dropout(scores.softmax(dim=-1), self.dropout.attention, self.training)

    def _finish(self, before: Tensor, read: Tensor) -> Tensor:
        drop = partial(functional.dropout, training=self.training)
        mixed = self.mix_norm(before + drop(self.mix(read), self.dropout.mix))
        added = self.contract(self.activation(self.expand(mixed)))
        return self.norm(mixed + drop(added, self.dropout.contract))


class Head:
    """Token scores at the mask are `transform(state) @ words.T + bias`. It is never tuned."""

    def __init__(self, encodings: Encodings, device: torch.device) -> None:
        self._shape = encodings.about["shape"]
        self._parts = {
            name: torch.from_numpy(value).to(device)
            for name, value in encodings.model_part("head").items()
        }
        #: One float16 row for each vocabulary token.
        self.words = self._parts["words.weight"]
        self.bias = self._parts.get("words.bias", torch.zeros(len(self.words), device=device))

    def transform(self, states: Tensor) -> Tensor:
        """The checkpoint's masked-LM transform, or nothing where it has none."""
        parts = self._parts
        if "dense.weight" not in parts:
            return states
        dense = functional.linear(states, parts["dense.weight"], parts["dense.bias"])
        return functional.layer_norm(
            activation_named(self._shape["activation"])(dense),
            dense.shape[-1:],
            parts["norm.weight"],
            parts["norm.bias"],
            self._shape["epsilon"],
        )
