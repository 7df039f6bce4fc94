"""An encoder at one point of the loop. Torch is imported only when it has to run."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ceil.encoding.store import Arrays, Encodings
from ceil.neighbours import unit
from ceil.runtime import fixed_threads
from ceil.settings import ComputeSettings

if TYPE_CHECKING:
    from ceil.train.tunable import Pooling, TunableEncoder


@dataclass(frozen=True)
class EncoderState:
    texts: Sequence[str]
    encodings: Encodings
    #: The tuned weights; empty for the pretrained encoder.
    weights: Arrays
    iteration: int
    #: `encoder.vector` and `encoder.normalize`.
    vector: str
    normalize: bool
    compute: ComputeSettings

    @property
    def pooling(self) -> "Pooling":
        if self.vector == "residual":
            return "residual"
        return "token" if self.iteration else "mean"

    def open(self) -> "TunableEncoder":
        """A new trainable encoder with these weights, at the depth that the encodings are for."""
        from ceil.train.cached import StreamEncoder, TopEncoder

        kind: type[TunableEncoder]
        if self.encodings.spec.depth == "all":
            from ceil.train.whole import WholeEncoder

            kind = WholeEncoder
        else:
            kind = StreamEncoder if self.encodings.spec.depth == "stream" else TopEncoder
        encoder = kind(self.texts, self.encodings, self.pooling, self.normalize, self.compute)
        if self.weights:
            encoder.load_weights(self.weights)
        return encoder

    def embed(self) -> np.ndarray:
        """The texts' vectors (texts × width)."""
        if not self.weights:
            frozen = self.encodings.token if self.pooling == "token" else self.encodings.mean
            return unit(frozen) if self.normalize else frozen
        encoder = self.open()
        with fixed_threads(self.compute.threads):
            return encoder.embed()
