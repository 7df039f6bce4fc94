"""From texts to vectors. Start at `embed.py`.

`folder` finds a model's files, `pipeline` reads how its makers pool its token states, `tokens` and
`checkpoint` read its tokenizer and weights, and `onnx_layers` runs them. Only `devices` and
`torch_models` import torch, so the others import those two late.
"""

import hashlib
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

# Or importing ONNX Runtime starts a thread that reports to its makers, and aborts forked processes.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

#: From token ids (texts × tokens) to the last few hidden states (each texts × tokens × width).
Layers = Callable[[np.ndarray], list[np.ndarray]]


@dataclass(frozen=True)
class Embeddings:
    #: Texts × width, not scaled.
    vectors: np.ndarray
    #: The model's commit, and a hash of its weights.
    revision: str
    fingerprint: str
    #: How many texts were cut, and to how many tokens.
    n_cut: int
    max_length: int
    #: How many of the texts the encoder can tell apart.
    n_distinct: int
    english_only: bool
    model: str = "the encoder"

    def facts(self) -> dict[str, Any]:
        """All but the vectors."""
        return {name: value for name, value in vars(self).items() if name != "vectors"}


def fingerprint_of(weights: Iterable[np.ndarray]) -> str:
    """A short hash of some of a model's weights, whatever type they are stored in."""
    joined = b"".join(np.asarray(part, np.float32).tobytes() for part in weights)
    return hashlib.sha256(joined).hexdigest()[:16]
