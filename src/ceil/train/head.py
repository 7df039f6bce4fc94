"""Scores vocabulary tokens at the mask. The head itself is never tuned."""

import torch
from torch import Tensor
from torch.nn import functional

from ceil.encoding.store import Encodings
from ceil.train.layer import activation_named


class Head:
    """Token scores are `transform(state) @ words.T + bias`."""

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
