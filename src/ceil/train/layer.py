"""The post-norm layer and the masked-LM head that all the tunable families share."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from ceil.errors import CeilError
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


class Layer(nn.Module):
    def __init__(self, width: int, inner: int, heads: int, epsilon: float, activation: str) -> None:
        super().__init__()
        self.heads = heads
        self.activation = activation_named(activation)
        self.query, self.key, self.value, self.mix = (nn.Linear(width, width) for _ in range(4))
        self.expand, self.contract = nn.Linear(width, inner), nn.Linear(inner, width)
        self.mix_norm, self.norm = nn.LayerNorm(width, epsilon), nn.LayerNorm(width, epsilon)

    def every_token(self, states: Tensor, bias: Tensor) -> Tensor:
        """The usual pass. States: texts × tokens × width; bias: texts × heads × tokens × tokens."""
        query, key, value = (
            project(states).unflatten(-1, (self.heads, -1)).transpose(1, 2)
            for project in (self.query, self.key, self.value)
        )
        read = functional.scaled_dot_product_attention(query, key, value, bias.to(query.dtype))
        return self._finish(states, read.transpose(1, 2).flatten(2))

    def one_token(self, token: Tensor, states: Tensor, bias: Tensor) -> Tensor:
        """One token (texts × width) attends to `states`. Bias: texts × heads × tokens.

        With one query a head, q·(Kx) = (Kᵀq)·x and Σ a(Vx) = V(Σ ax), so the states are never
        projected. The key's bias shifts a head's scores alike, and drops out of the softmax.
        """
        keys = self.key.weight.unflatten(0, (self.heads, -1))
        values = self.value.weight.unflatten(0, (self.heads, -1))
        query = self.query(token).unflatten(-1, (self.heads, -1)) * keys.shape[1] ** -0.5
        probe = torch.einsum("bhe,hed->bhd", query, keys)
        attention = (probe @ states.transpose(1, 2) + bias).softmax(dim=-1)
        read = torch.einsum("bhd,hed->bhe", attention @ states, values)
        return self._finish(token, read.flatten(1) + self.value.bias)

    def _finish(self, before: Tensor, read: Tensor) -> Tensor:
        mixed = self.mix_norm(before + self.mix(read))
        return self.norm(mixed + self.contract(self.activation(self.expand(mixed))))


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
